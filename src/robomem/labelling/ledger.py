"""Which episode has which labels, and who made them. Every change is saved at once."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Literal, get_args

from robomem.core.chat import printable
from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.core.json_files import JsonFile
from robomem.data.dataset import Dataset
from robomem.data.episode import step_labels
from robomem.data.formats import source_of
from robomem.data.labels import LABELS_FILE, EpisodeLabels, actions_crc32, read_labels, save_labels
from robomem.jobs.folder import locked
from robomem.memory.subtask_rules import Segment, find_segments

# In the order in which the page lists them. "dataset" is for the source's own labels.
Status = Literal["draft", "unlabelled", "model", "person", "dataset"]
_DRAFTS_FILE = "drafts.json"
_LONGEST_NAME = 300


class _Drafts(JsonFile):
    """Edits that have not been confirmed. Nothing learns from them."""

    format: Literal[1] = 1
    episodes: list[EpisodeLabels]


@dataclass(frozen=True)
class Entry:
    task: str
    seed: int
    group: str  # labels are carried over within one
    steps: int
    actions_crc32: int
    own: Sequence[Segment]  # the source's labels, with "" where it has none

    @property
    def key(self) -> tuple[str, int]:
        return self.task, self.seed

    def labels(
        self,
        segments: list[Segment],
        by: Literal["person", "model"],
        confidence: float | None = None,
    ) -> EpisodeLabels:
        return EpisodeLabels(
            task=self.task,
            seed=self.seed,
            segments=segments,
            by=by,
            confidence=confidence,
            actions_crc32=self.actions_crc32,
        )


def claimed(folder: Path, dataset: Dataset) -> AbstractContextManager[None]:
    """Lock `folder`, which must be new, empty, or hold labels for this dataset."""
    if folder.resolve().is_relative_to(dataset.root.resolve()):
        raise InputError(f"{folder} is inside {dataset.root}, which labelling never changes.")
    if (folder / LABELS_FILE).is_file():
        if (source := source_of(folder)).resolve() != dataset.root.resolve():
            raise InputError(f"{folder} holds the labels of {source}. Choose another --out.")
    elif folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder} holds other files. Give --out a new or empty folder.")
    return locked(folder)


class Ledger:
    """Episodes go by their index. Any thread may call it."""

    def __init__(
        self,
        dataset: Dataset,
        indices: Sequence[int],
        folder: Path,
        earlier: Sequence[EpisodeLabels],
        relabel: bool,
        across_tasks: bool,
    ) -> None:
        """`earlier` are labels from another folder, which those of `folder` replace."""
        self._dataset, self._folder, self._lock = dataset, folder, threading.RLock()
        saved = read_labels(folder).episodes if self._has(LABELS_FILE) else []
        self._saved = {(one.task, one.seed): one for one in [*earlier, *saved]}
        drafts = _Drafts.read(folder / _DRAFTS_FILE).episodes if self._has(_DRAFTS_FILE) else []
        self._drafts = {(one.task, one.seed): one for one in drafts}
        self.entries: dict[int, Entry] = {}
        seen = set()
        for index in indices:
            episode = dataset.episode(index)
            if (key := (episode.task, episode.seed)) in seen:
                raise InputError(f"{dataset.root} has two episodes of {episode.name}.")
            seen.add(key)
            for labels in filter(None, [self._saved.get(key), self._drafts.get(key)]):
                if misfit := labels.misfit(episode):
                    raise InputError(f"{folder} {misfit}")
            own = [Segment("", 0, len(episode))] if relabel else episode.segments
            group = "" if across_tasks else episode.task
            self.entries[index] = Entry(*key, group, len(episode), actions_crc32(episode), own)
        self.groups = list(dict.fromkeys(entry.group for entry in self.entries.values()))
        save_labels(folder, dataset, self._saved.values())

    def status(self, index: int, with_drafts: bool = True) -> Status:
        entry = self.entries[index]
        if with_drafts and entry.key in self._drafts:
            return "draft"
        if saved := self._saved.get(entry.key):
            return saved.by
        return "dataset" if all(one.label for one in entry.own) else "unlabelled"

    def confidence(self, index: int) -> float | None:
        saved = self._saved.get(self.entries[index].key)
        return saved.confidence if saved else None

    def segments(self, index: int, with_drafts: bool = True) -> Sequence[Segment]:
        entry = self.entries[index]
        found = (with_drafts and self._drafts.get(entry.key)) or self._saved.get(entry.key)
        return found.segments if found else entry.own

    def members(self, group: str) -> list[int]:
        return [index for index, entry in self.entries.items() if entry.group == group]

    def examples(self, indices: Iterable[int]) -> dict[int, Sequence[Segment]]:
        """The segments of those episodes that a person confirmed, or that the source labels."""
        with self._lock:
            chosen = (at for at in indices if self.status(at, False) in ("person", "dataset"))
            return {index: self.segments(index, with_drafts=False) for index in chosen}

    def names(self, indices: Iterable[int]) -> list[str]:
        """The subtasks of the examples among those episodes."""
        examples = self.examples(indices).values()
        return list(dict.fromkeys(one.label for segments in examples for one in segments))

    def queue(self) -> list[int]:
        """Every episode, with those first that most need a person."""
        with self._lock:
            shown = Counter(self.entries[index].group for index in self.examples(self.entries))

            def need(index: int) -> tuple[int, float]:
                status, group = self.status(index), self.entries[index].group
                within = shown[group] if status == "unlabelled" else self.confidence(index) or 0
                return get_args(Status).index(status), within

            return sorted(self.entries, key=need)

    def mark(self, index: int, marks: Mapping[int, str], is_draft: bool = False) -> None:
        """Save a person's labels. `marks` names the subtask that begins at each of some steps."""
        if index not in self.entries:
            raise InputError(f"Episode {index!r} is not among those that are being labelled.")
        entry = self.entries[index]
        labels = entry.labels(_segments_of(marks, index, entry.steps, is_draft), "person")
        with self._lock:
            if is_draft:
                self._drafts[entry.key] = labels
            else:
                self._saved[entry.key] = labels
                save_labels(self._folder, self._dataset, self._saved.values())
                self._drafts.pop(entry.key, None)
            drafts = _Drafts(episodes=list(self._drafts.values()))
            write_json(self._folder / _DRAFTS_FILE, drafts.model_dump(mode="json"))

    def record(self, guesses: Iterable[tuple[int, Sequence[str], float]]) -> None:
        """Save the model's work: an episode's index, each step's label and the confidence.

        Where the source labels part of an episode, that part stays.
        """
        with self._lock:
            for index, labels, confidence in guesses:
                entry = self.entries[index]
                if self.status(index, with_drafts=False) != "person":
                    pairs = zip(step_labels(entry.own), labels, strict=False)
                    segments = find_segments([own or guessed for own, guessed in pairs])
                    self._saved[entry.key] = entry.labels(segments, "model", round(confidence, 3))
            save_labels(self._folder, self._dataset, self._saved.values())

    def _has(self, file: str) -> bool:
        return (self._folder / file).exists()


def _segments_of(marks: Mapping[int, str], index: int, steps: int, is_draft: bool) -> list[Segment]:
    problem = f"The marks of episode {index}"
    if not isinstance(marks, Mapping) or 0 not in marks:
        raise InputError(f"{problem} must map steps to subtasks, from step 0: {{0: 'pick', ...}}.")
    for step, name in marks.items():
        if not isinstance(step, Integral) or not 0 <= step < steps:
            raise InputError(f"{problem} must be at steps 0 to {steps - 1}, not {step!r}.")
        if not isinstance(name, str) or len(name) > _LONGEST_NAME:
            raise InputError(f"{problem} must be texts of at most {_LONGEST_NAME} characters.")
        if not (is_draft or printable(name)):
            raise InputError(f"{problem} leave the subtask at step {step} without a name.")
    bounds = pairwise([*sorted(map(int, marks)), steps])
    return [Segment(printable(marks[start]), start, stop) for start, stop in bounds]
