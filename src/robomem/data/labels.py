"""Subtask labels that are kept apart from their dataset, so that it never changes.

A folder with a `labels.json` opens as a dataset: the source that the file names, with its labels.
"""

import os
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.core.json_files import JsonFile
from robomem.data.episode import Episode
from robomem.memory.subtask_rules import Segment

if TYPE_CHECKING:
    from robomem.data.dataset import Dataset

LABELS_FILE = "labels.json"


class EpisodeLabels(JsonFile):
    """The segments of the episode with this task and seed. They cover it from step 0, in order."""

    task: str
    seed: int
    segments: list[Segment] = Field(min_length=1)
    by: Literal["person", "model"]
    confidence: float | None = None
    actions_crc32: int = 0  # tells its episode from another that has since taken its number

    def misfit(self, episode: Episode) -> str | None:
        """Why these are not that episode's labels, as the end of a sentence about their file."""
        advice = "The dataset has changed, so label it again, into a new folder."
        if (count := self.segments[-1].stop) != len(episode):
            return f"labels {count} steps of {episode.name}, which has {len(episode)}. {advice}"
        if self.actions_crc32 not in (0, actions_crc32(episode)):
            return f"was made when {episode.name} had other actions. {advice}"
        return None

    @model_validator(mode="after")
    def _covers_each_step_once(self) -> Self:
        end = 0
        for label, start, stop in self.segments:
            if not end == start < stop:
                raise ValueError(
                    f"the segment {label!r} runs from step {start} to {stop}, but it must start "
                    f"at {end} and last at least one step"
                )
            end = stop
        return self


class Labels(JsonFile):
    """`source` is relative to this file's folder, and `options` are for `open_dataset`."""

    format: Literal[1] = 1
    source: str
    options: dict[str, Any] = Field(default={})
    episodes: list[EpisodeLabels]

    @cached_property
    def by_episode(self) -> dict[tuple[str, int], EpisodeLabels]:
        return {(labels.task, labels.seed): labels for labels in self.episodes}

    @model_validator(mode="after")
    def _labels_each_episode_once(self) -> Self:
        for labels in self.episodes:
            if self.by_episode[labels.task, labels.seed] is not labels:
                raise ValueError(f"task {labels.task}, seed {labels.seed} is labelled twice")
        return self


def actions_crc32(episode: Episode) -> int:
    return zlib.crc32(episode.actions.tobytes())


def read_labels(folder: Path) -> Labels:
    return Labels.read(folder / LABELS_FILE)


def save_labels(folder: Path, dataset: "Dataset", episodes: Iterable[EpisodeLabels]) -> None:
    """Write labels for some of a dataset's episodes. The others keep their own."""
    source, here = dataset.root.resolve(), folder.resolve()
    if here.is_relative_to(source):
        raise InputError(f"{folder} is inside {dataset.root}, which labelling never changes.")
    # On Windows no relative path leads to another drive.
    path = Path(os.path.relpath(source, here)) if source.drive == here.drive else source
    options = {key: one for key, one in dataset.options.items() if key not in ("split", "detail")}
    labels = Labels(source=path.as_posix(), options=options, episodes=list(episodes))
    write_json(folder / LABELS_FILE, labels.model_dump(mode="json"))
