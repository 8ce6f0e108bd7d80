"""What the commands that read a dataset share."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from robomem.core.errors import InputError
from robomem.core.files import read_yaml
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.formats import open_dataset
from robomem.data.keyframes import PhysicalRule, SubtaskRule


@dataclass(frozen=True)
class SourceOptions:
    """Which episodes of the source to take, and how to read them."""

    tasks: str | None = None
    """Task ids, such as 4,7. By default, all."""
    episodes: int | None = None
    """The most episodes to take of each task. By default, all."""
    skip_bad: bool = False
    """Name the episodes that cannot be read, and go on without them."""
    rename: str | None = None
    """New names for LeRobot columns, such as qpos=observation.state,command=action."""
    tolerance: float | None = None
    """The most seconds between a LeRobot row's timestamp and its frame. By default, 0.001."""
    instruction: str | None = None
    """The instruction of every episode, for HDF5 files that lack it."""
    instructions: Path | None = None
    """A YAML or JSON file with an instruction for each task id, in place of --instruction."""

    def open(self, source: Path, **options: Any) -> tuple[Dataset, list[int]]:
        """Return the dataset and the chosen episodes. `options` go to `open_dataset`."""
        own: dict[str, Any] = {"rename": self.renames(), "tolerance": self.tolerance}
        dataset = open_dataset(source, instructions=self._instructions(), **own | options)
        return dataset, dataset.select(split_names("--tasks", self.tasks), self.episodes)

    def renames(self) -> dict[str, str] | None:
        pairs: dict[str, str] = {}
        for part in split_names("--rename", self.rename):
            old, _, new = map(str.strip, part.partition("="))
            if not old or not new or old in pairs:
                raise InputError(f"--rename takes OLD=NEW once for each column, not {part!r}.")
            pairs[old] = new
        return pairs or None

    def _instructions(self) -> str | dict[str, str] | None:
        if self.instructions is None:
            return self.instruction
        if self.instruction is not None:
            raise InputError("Give --instruction or --instructions, not both.")
        by_task = read_yaml(self.instructions)
        if not by_task or not isinstance(by_task, dict):
            raise InputError(f"{self.instructions} should have lines such as `4: Put it away.`")
        return by_task


@dataclass(frozen=True)
class PhysicalOptions:
    """RoboMemArena's keyframe rule: gripper changes, pauses and sharp turns of the hand."""

    min_speed: float | None = None
    """The hand pauses below this speed, in metres a second. By default, 0.01."""
    max_turn: float | None = None
    """A turn is sharp above this angle between two steps, in radians. By default, 0.8."""
    thinning: float | None = None
    """Keyframes at most this many seconds apart become one. By default 0.25; 0 keeps them all."""
    position_columns: tuple[int, int, int] | None = None
    """Where the state holds the hand's x, y and z. In an 8-number state, 0 1 2."""
    gripper_column: int | None = None
    """Where the action holds the gripper command. By default, last."""
    gripper_threshold: float | None = None
    """The gripper command changes when it crosses this value. By default, 0.5."""

    def rule(self) -> PhysicalRule:
        return PhysicalRule(**given(asdict(self)))


ALL_EPISODES, NO_PHYSICAL_OPTIONS = SourceOptions(), PhysicalOptions()


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def split_names(option: str, text: str | None) -> list[str]:
    names = [name.strip() for name in (text or "").split(",") if name.strip()]
    if text and not names:
        raise InputError(f"{option} is empty. Leave it out, or give names with commas between.")
    return names


def warn_of_idle_rules(path: Path | None, dataset: Dataset, indices: Sequence[int]) -> None:
    """Rules match labels to the letter, so a stray space would lose keyframes unnoticed."""
    rules = SubtaskRule.read(path).rules.rules
    idle, example = list(rules), ""
    for index in indices:
        with suppress(DamagedDataError):  # which is reported later, with all the others
            labels = sorted(set(dataset.episode(index).subtasks) - {""})
            example = example or next(iter(labels), "")
            idle = [each for each in idle if not any(map(each.matches, labels))]
        # The built-in file covers every task, so one of its rules in use is enough.
        if not idle or (path is None and len(idle) < len(rules)):
            return
    for each in idle if example else ():
        print(
            f"warning: the keyframe rule {each.pattern or each.exact or each.label!r} matches no "
            f"label. Labels here are like {example!r}; give a --rules file for them.",
            file=sys.stderr,
        )
