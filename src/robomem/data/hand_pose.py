"""Telling whether an episode's states hold hand poses. Joint angles can be as many numbers."""

import re
from collections.abc import Sequence

from robomem.core.errors import InputError
from robomem.core.robot_spec import RobotSpec, robot_with
from robomem.data.episode import Episode

_UNTELLING = re.compile(r"(observation)?(state|action|dim|s|a)?\d*")  # such as state_3
_JOINT = re.compile(r"joint|motor|servo|shoulder|elbow|waist|forearm|qpos|\b[jq] ?\d")
_POSITION = re.compile(r"\b([xyz]|p[xyz]|ee|eef|tcp|hand|effector|cartesian)\b")
_OTHER_ROTATION = re.compile(r"roll|pitch|yaw|euler|rpy|quat|\b(q[wxyz]|r?w)\b")
_FINGER = re.compile(r"grip|finger")


def robot_of(episode: Episode) -> RobotSpec | None:
    """The robot that tells where the hands' positions are in the state, if there are any.

    It is known by the state's size, unless the numbers' names say that they are something else.
    """
    robot, names = robot_with(episode.states.shape[1]), _words(episode.state_names)
    named = (name for arm in (robot.arms if robot else ()) for name in names[arm.position])
    return robot if all(map(_is_position, named)) else None


def check_hand_poses(episode: Episode, purpose: str) -> None:
    """Raise unless each arm's state is a position, a rotation vector and two finger positions."""
    robot, names = robot_of(episode), _words(episode.state_names)
    if robot and all(
        all(map(_is_rotation, names[arm.rotation])) and all(map(_FINGER.search, names[arm.fingers]))
        for arm in robot.arms
    ):
        return
    found = describe(episode.state_names, episode.states.shape[1])
    raise InputError(
        f"{purpose} needs each hand's position, rotation vector and two finger positions, and the "
        f"state of {episode.name} is {found}. LeRobot's formats hold any state as it is."
    )


def names_joints(names: Sequence[str]) -> bool:
    return any(_JOINT.search(name) and not _FINGER.search(name) for name in _words(names))


def describe(names: Sequence[str], width: int) -> str:
    """Words for a message about a state or an action."""
    if not _words(names):
        return f"{width} numbers"
    return f"{'joints: ' if names_joints(names) else ''}{', '.join(names)}"


def _words(names: Sequence[str]) -> list[str]:
    """The names in lower case with spaces between words, or none if they only count."""
    words = [" ".join(re.findall(r"[a-z\d]+", name.lower())) for name in names]
    return [] if all(_UNTELLING.fullmatch(name.replace(" ", "")) for name in words) else words


def _is_position(name: str) -> bool:
    return bool(_POSITION.search(name)) and not _JOINT.search(name)


def _is_rotation(name: str) -> bool:
    return not (_JOINT.search(name) or _OTHER_ROTATION.search(name))
