"""The options of the functions that read a dataset."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, PositiveFloat

from robomem.api.options import Tasks
from robomem.core.errors import InputError
from robomem.core.files import read_yaml
from robomem.core.options import Count, Flag, Options
from robomem.data.dataset import DamagedDataError, Dataset
from robomem.data.formats import open_dataset
from robomem.data.keyframes import SubtaskRule
from robomem.data.name_lists import split_names


def _read_renames(renames: Any) -> Any:
    if not isinstance(renames, str):
        return renames
    pairs: dict[str, str] = {}
    for part in split_names(renames) or [renames]:
        old, _, new = map(str.strip, part.partition("="))
        if not old or not new or old in pairs:
            raise InputError(f"--rename takes OLD=NEW once for each column, not {part!r}.")
        pairs[old] = new
    return pairs


_Renames = Annotated[dict[str, str], BeforeValidator(_read_renames), Flag("OLD=NEW", join=",".join)]


class SourceOptions(Options):
    """Which episodes of a dataset to take, and how to read them."""

    source: Annotated[Any, Flag("DATASET", is_positional=True)]
    """A robomem store, a LeRobot dataset, a folder of RoboMemArena HDF5 files, or a folder of
    labels. In Python, also a dataset that is open."""
    tasks: Tasks = None
    """Task ids, such as `4,7`. By default, all."""
    episodes: Count | None = None
    """The most episodes to take of each task. By default, all."""
    skip_bad: bool = False
    """Name the episodes that cannot be read, and go on without them."""
    rename: _Renames | None = None
    """New names for LeRobot columns, such as `qpos=observation.state,command=action`."""
    tolerance: Annotated[PositiveFloat, Flag("SECONDS")] | None = None
    """The most seconds between a LeRobot row's timestamp and its frame. By default, 0.001."""
    instruction: str | None = None
    """The instruction of every episode, for HDF5 files that lack it."""
    instructions: Annotated[Any, Flag("FILE")] = None
    """A YAML or JSON file with an instruction for each task id, in place of `instruction`."""

    def open(self, **options: Any) -> tuple[Dataset, list[int]]:
        """Return the dataset and the chosen episodes. `options` go to `open_dataset`."""
        own: dict[str, Any] = {"rename": self.rename, "tolerance": self.tolerance}
        dataset = open_dataset(self.source, instructions=self._instructions(), **own | options)
        return dataset, dataset.select(self.tasks or [], self.episodes)

    def _instructions(self) -> str | dict[str, str] | None:
        if (by_task := self.instructions) is None:
            return self.instruction
        if self.instruction is not None:
            raise InputError("Give --instruction or --instructions, not both.")
        if isinstance(by_task, str | PathLike):
            by_task = read_yaml(Path(by_task).expanduser(), is_prose=True)
        if not by_task or not isinstance(by_task, dict):
            raise InputError(f"{self.instructions} should have lines such as `4: Put it away.`")
        return by_task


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
        warnings.warn(
            f"The keyframe rule {each.pattern or each.exact or each.label!r} matches no label. "
            f"Labels here are like {example!r}; give a --rules file for them.",
            stacklevel=2,
        )
