"""Playing many episodes in step, so that one call of a policy answers them all."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from robomem.agent.parts.batched_policy import BatchMember, act_together
from robomem.agent.process_state import GlobalGenerators
from robomem.core.conventions import Observation
from robomem.core.errors import StopRun
from robomem.jobs.worker import Job, JobFailure, Part, heartbeat

Result = TypeVar("Result")
# It yields an observation, is sent the policy's answer, and at last returns its result.
Playing: TypeAlias = Generator[Observation, Any, Result]


@dataclass
class Slot(Generic[Job, Result]):
    """A place in the batch, which plays one episode after another."""

    member: BatchMember
    play: Callable[[Job], Playing[Result]]


class _Episode(Generic[Job, Result]):
    """It keeps its own state of the global generators, so that it draws what it would alone."""

    question: Observation

    def __init__(self, slot: Slot[Job, Result], job: Job) -> None:
        self.slot, self.job, self.playing = slot, job, slot.play(job)
        self._generators = GlobalGenerators.save()

    def resume(self, answer: Any = None, error: Exception | None = None) -> Part | None:
        """Play on to the next question, or to the end."""
        self._generators.restore()
        try:
            self.question = self.playing.throw(error) if error else self.playing.send(answer)
        except StopIteration as end:
            return Part((self.job, end.value))
        self._generators = GlobalGenerators.save()
        return None


class BatchPlayer(Generic[Job, Result]):
    """A worker's function. It begins its jobs in order, and yields each with its result."""

    def __init__(self, slots: Sequence[Slot[Job, Result]]) -> None:
        self._slots, self._has_warned = slots, False

    def __call__(self, jobs: Sequence[Job]) -> Iterator[Part]:
        waiting, free = deque(jobs), list(reversed(self._slots))
        asking: list[_Episode[Job, Result]] = []
        while waiting or asking:
            answers: list[Any] = [None]
            error: Exception | None = None
            if waiting and free:
                due = [_Episode(free.pop(), waiting.popleft())]
            else:
                due, asking = asking, []
                try:
                    answers = self._ask(due)
                except (StopRun, MemoryError):
                    raise
                except Exception as raised:
                    error = raised
            if error and len(due) > 1:
                # Whose fault it was is unknown, and the call may have half changed every state.
                _tell_of_retry(len(due), JobFailure.from_exception(error))
                for episode in due:
                    episode.playing.close()
                    free.append(episode.slot)
                for episode in due:
                    yield from self([episode.job])
                continue
            for episode, answer in zip(due, answers, strict=True):
                if ended := episode.resume(answer, error):
                    free.append(episode.slot)
                    yield ended
                else:
                    asking.append(episode)

    def _ask(self, due: Sequence[_Episode[Job, Result]]) -> list[Any]:
        heartbeat()
        before = GlobalGenerators.save()
        answers = act_together([one.slot.member for one in due], [one.question for one in due])
        if not self._has_warned and before != GlobalGenerators.save():
            self._has_warned = True
            print(
                "Warning: act_batch draws from a global random generator, so results depend on "
                "--batch. Seed a generator for each episode from its state['seed'].",
                file=sys.stderr,
            )
        heartbeat()
        return answers


def run_in_batches(
    run: Callable[[list[tuple[Job, ...]]], Generator[tuple[Any, Any], None, None]],
    jobs: Sequence[Job],
    workers: int,
    size: int,
) -> Generator[tuple[Job, Any], None, None]:
    """Share `jobs` among workers that each have a `BatchPlayer`, and yield as `run_jobs` does.

    When a worker hangs or dies, the jobs that it had begun run again alone, so that only the one at
    fault fails.
    """
    waiting, ended = list(jobs), set[Job]()
    suspects: list[Job] = []
    while waiting or suspects:
        shares = [tuple(waiting[first::workers]) for first in range(min(workers, len(waiting)))]
        groups, waiting, suspects = [(one,) for one in suspects] + shares, [], []
        with closing(run(groups)) as outcomes:
            for group, outcome in outcomes:
                if isinstance(outcome, Part):
                    ended.add(outcome.value[0])
                    yield outcome.value
                elif isinstance(outcome, JobFailure):
                    left = [job for job in group if job not in ended]
                    if left and (outcome.stops_run or len(group) == 1):
                        yield left[0], outcome
                    elif left:
                        _tell_of_retry(len(left[:size]), outcome)
                        suspects += left[:size]
                        waiting += left[size:]


def _tell_of_retry(count: int, failure: JobFailure) -> None:
    print(
        f"A batch of {count} episodes failed, so each is played again alone: {failure.reason}",
        file=sys.stderr,
    )
