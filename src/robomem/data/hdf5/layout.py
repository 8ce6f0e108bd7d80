"""The names that RoboMemArena gives its folders, files and arrays."""

import re
from collections.abc import Sequence
from pathlib import Path

from robomem.core.errors import InputError
from robomem.core.robot_spec import PANDA
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.hand_pose import check_hand_poses, describe, names_joints

CAMERA_ARRAYS = {"scene": "obs/agentview_rgb", "wrist": "obs/eye_in_hand_rgb"}
(_ARM,) = PANDA.arms
STATE_ARRAYS = {
    "obs/ee_states": slice(_ARM.position.start, _ARM.rotation.stop),
    "obs/ee_pos": _ARM.position,
    "obs/ee_ori": _ARM.rotation,
    "obs/gripper_states": _ARM.fingers,
}
JOINTS = "obs/joint_states"
TIMES = "timestamps"  # our own, for steps that are not 1 / fps apart
# Some of the published names lack the order.
SEGMENT_NAME = re.compile(
    r"(?P<primitive>.+?)(?:_(?P<order>\d+))?_seed(?P<seed>\d+)_task(?P<task>[^.]+)\.hdf5"
)
NAME_FORM = "<primitive>_<order>_seed<seed>_task<id>.hdf5"
_TASK_FOLDER = re.compile(r"[^_]+_(?P<title>.+)_dataset")
_CATEGORY_FOLDER = re.compile(r"Multi-(?:Object_)?(?P<category>.+)")
_MAX_NAME_BYTES = 80


def segment_path(episode: Episode, order: int, subtask: str) -> Path:
    task = _file_words(episode.task, "-")
    category = _file_words(episode.category or "other", "_").capitalize()
    stem = f"{task}_{_file_words(episode.title or episode.instruction, '_')}"
    name = f"{_file_words(subtask, '_')}_{order}_seed{episode.seed}_task{task}.hdf5"
    return Path(f"Multi-{category}", f"{stem}_dataset", "subtask_data", name)


def named_views(dataset: Dataset, cameras: Sequence[str]) -> dict[str, str]:
    """Map each view of RoboMemArena's formats to a camera. Further cameras keep their names.

    Other names do not say which camera is the scene's and which the wrist's, so those must be given
    first, in that order.
    """
    chosen = [dataset.camera(name) for name in cameras or dataset.cameras]
    if set(CAMERA_ARRAYS) <= set(chosen):
        chosen = [*CAMERA_ARRAYS, *(name for name in chosen if name not in CAMERA_ARRAYS)]
    elif len(cameras) < len(CAMERA_ARRAYS) or CAMERA_ARRAYS.keys() & chosen[len(CAMERA_ARRAYS) :]:
        raise InputError(
            "RoboMemArena's formats hold a scene camera and a wrist camera. Name them, in that "
            f"order, with --cameras. Choose from: {', '.join(dataset.cameras) or 'none'}."
        )
    return dict(zip([*CAMERA_ARRAYS, *chosen[len(CAMERA_ARRAYS) :]], chosen, strict=True))


def check_one_arm(episode: Episode) -> None:
    """Raise unless its states and actions mean what RoboMemArena's formats say that they do."""
    widths = episode.states.shape[1], episode.actions.shape[1]
    if widths != (PANDA.state_size, PANDA.action_size):
        raise InputError(
            f"RoboMemArena's formats hold states of {PANDA.state_size} numbers and actions of "
            f"{PANDA.action_size}, but {episode.name} has {widths[0]} and {widths[1]}."
        )
    check_hand_poses(episode, "RoboMemArena's layout")
    if names_joints(episode.action_names):
        raise InputError(
            "An action in RoboMemArena's layout moves the hand, and those of "
            f"{episode.name} are {describe(episode.action_names, widths[1])}."
        )


def title_and_category(segment: Path) -> tuple[str, str]:
    """What the folders above a segment say of its task; "" where they say nothing."""
    task_folder = segment.absolute().parent.parent
    title = _TASK_FOLDER.fullmatch(task_folder.name)
    category = _CATEGORY_FOLDER.fullmatch(task_folder.parent.name)
    return (
        title["title"].replace("_", " ") if title else "",
        category["category"].lower() if category else "",
    )


def _file_words(text: str, separator: str) -> str:
    words = separator.join(re.findall(r"[^\W_]+", text.lower()))
    return words.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "unlabelled"
