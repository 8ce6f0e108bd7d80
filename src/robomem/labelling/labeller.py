"""The model at work on a dataset: reading its pictures once, and labelling groups of episodes."""

import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from robomem.core.errors import InputError, RobomemError
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset, reading
from robomem.data.episode import step_labels
from robomem.data.formats import open_dataset
from robomem.jobs.pool import WATCHDOG_SECONDS, run_jobs, run_jobs_here
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure
from robomem.labelling import features
from robomem.labelling.ledger import Ledger
from robomem.labelling.model import Example, carry_over

_CACHE_FOLDER = "features-1"  # numbered anew whenever `features.pictures_of` changes


class Labeller:
    """It has its own copy of the dataset, so that it can work in a thread beside the page."""

    def __init__(self, dataset: Dataset, folder: Path, workers: int, skip_bad: bool) -> None:
        self._dataset = open_dataset(dataset, features.IMAGE_SIZE)
        self._cache, self._workers, self._skip_bad = folder / _CACHE_FOLDER, workers, skip_bad
        self._files: dict[int, Path] = {}  # of the episodes that have been read
        self._embedded: dict[int, features.Rows] = {}

    def read(self, indices: Sequence[int]) -> Generator[int, None, None]:
        """Describe the pictures that the cache lacks. Yields how many episodes are left to do."""
        files = {at: self._cache / f"{self._dataset.fingerprint(at)}.npy" for at in indices}
        missing = [(index, file) for index, file in files.items() if not file.exists()]
        runner = run_jobs_here if self._workers == 1 else run_jobs
        setup, total = partial(_describer, self._dataset), len(files)
        with closing(runner(setup, missing, self._workers, WATCHDOG_SECONDS)) as done:
            counted = enumerate(track(done, "Reading pictures", total, total - len(missing)), 1)
            for count, ((index, _), failure) in counted:
                if isinstance(failure, JobFailure):
                    problem = f"The pictures of episode {index} cannot be read. {failure.reason}"
                    if not self._skip_bad:
                        raise RobomemError(f"{problem} Give --skip-bad to go on without it.")
                    warnings.warn(problem, stacklevel=1)
                    del files[index]
                yield len(missing) - count
        self._files = files

    def update(self, ledger: Ledger, group: str) -> None:
        """Label anew each episode of the group that is not an example."""
        members = [index for index in ledger.members(group) if index in self._files]
        examples = ledger.examples(members)
        if not examples or not (others := [index for index in members if index not in examples]):
            return
        if members[0] not in self._embedded:
            self._embedded.update(zip(members, self._embed(members), strict=True))
        rows, stride = self._embedded, features.stride_of(self._dataset.fps)
        known = [Example(rows[at], step_labels(own)[::stride]) for at, own in examples.items()]
        guesses = carry_over(known, [rows[index] for index in others])
        ledger.record(
            (index, [label for label in labels for _ in range(stride)], float(certainty.mean()))
            for index, (labels, certainty) in zip(others, guesses, strict=True)
        )

    def _embed(self, group: Sequence[int]) -> list[features.Rows]:
        recordings = []
        for index in group:
            with reading(self._files[index], ValueError, EOFError):
                pictures = np.load(self._files[index], allow_pickle=False)
            episode = self._dataset.episode(index)
            recordings.append(features.recording_of(episode, self._dataset.fps, pictures))
        if len({one.numbers.shape[1] for one in recordings}) > 1:
            raise InputError("Labels cannot be carried between robots with different states.")
        return features.embed(recordings)


@contextmanager
def _describer(dataset: Dataset) -> Iterator[Callable[[tuple[int, Path]], None]]:
    def describe(job: tuple[int, Path]) -> None:
        index, file = job
        with atomic_path(file) as scratch:
            np.save(scratch, features.pictures_of(dataset, index))

    with closing(dataset):
        yield describe
