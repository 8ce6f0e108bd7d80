"""Run jobs in worker processes, outliving any job that raises, hangs or crashes."""

import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_double
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any

import cloudpickle

from robomem.core.errors import InputError, RobomemError
from robomem.jobs.worker import Job, JobFailure, Part, Result, Setup, outcomes, serve

WATCHDOG_SECONDS = 300.0
_CLOSING_SECONDS = 10.0
_POLL_SECONDS = 0.2
_ONE_THREAD = {"LP_NUM_THREADS": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_SPAWN = multiprocessing.get_context("spawn")


def run_jobs(
    setup: Setup[Job, Result],
    jobs: Iterable[Job],
    workers: int,
    watchdog: float = WATCHDOG_SECONDS,
) -> Generator[tuple[Job, Result | JobFailure], None, None]:
    """Yield each job with its result, in the order they finish. Jobs start in the order given.

    `setup` is a picklable callable whose context manager yields the function that does one job.
    If it fails, so does the whole call, with a RobomemError. A job that goes `watchdog` seconds
    without finishing or calling `heartbeat` is killed. Closing the generator kills the workers.
    """
    if workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    waiting, packed = deque(jobs), _pack(setup)
    pool: list[_Worker] = []
    try:
        while waiting or any(worker.job for worker in pool):
            busy = sum(bool(worker.job) for worker in pool)
            while len(pool) < min(workers, busy + len(waiting)):
                with _inherited_by_workers():
                    pool.append(_Worker(packed))
            wait([worker.channel for worker in pool], _POLL_SECONDS)
            for worker in pool.copy():
                finished = worker.collect(watchdog)
                if worker.channel.closed:
                    pool.remove(worker)
                elif waiting and worker.ready and not worker.job:
                    worker.begin(waiting.popleft())
                if finished:
                    yield finished
        _dismiss([worker for worker in pool if worker.ready])
    finally:
        for worker in pool:
            worker.kill()


def run_jobs_here(
    setup: Setup[Job, Result], jobs: Iterable[Job], workers: int, watchdog: float
) -> Generator[tuple[Job, Result | JobFailure], None, None]:
    """`run_jobs` in this process, one job at a time and with no watchdog."""
    with setup() as work:
        for job in jobs:
            for outcome in outcomes(work, job):
                yield job, outcome


class SingleWorker:
    """A pool of one, for a caller that hands out the jobs itself."""

    def __init__(self, setup: Setup[Any, Any], watchdog: float) -> None:
        self._setup, self._watchdog = _pack(setup), watchdog
        self._worker: _Worker | None = None

    def do(self, job: Any) -> Any:
        """After a `Part`, call it again with the same job."""
        if self._worker is None or self._worker.channel.closed:
            with _inherited_by_workers():
                self._worker = _Worker(self._setup)
        worker = self._worker
        while True:
            if worker.ready and not worker.job:
                worker.begin(job)
            wait([worker.channel], _POLL_SECONDS)
            if finished := worker.collect(self._watchdog):
                return finished[1]

    def close(self) -> None:
        if self._worker and not self._worker.channel.closed:
            _dismiss([self._worker])
            self._worker.kill()


class _Worker:
    """The parent's handle on one process."""

    def __init__(self, setup: bytes) -> None:
        self.ready = False
        self.job: tuple[Any, ...] = ()  # a 1-tuple while busy, so that any value can be a job
        self.channel, their_channel = _SPAWN.Pipe()
        self._last_words, their_last_words = _SPAWN.Pipe(duplex=False)
        self._last_beat = _SPAWN.RawValue(c_double)
        self.process = _SPAWN.Process(
            target=serve, args=(setup, their_channel, their_last_words, self._last_beat)
        )
        with their_channel, their_last_words:
            self.process.start()

    def begin(self, job: Any) -> None:
        self.job = (job,)
        self._last_beat.value = time.monotonic()
        with suppress(ConnectionError):  # `collect` reports the death
            self.channel.send(self.job)

    def collect(self, watchdog: float) -> tuple[Any, Any] | None:
        """Return the job and its result if it has ended, in whatever way, or its next part."""
        message = self._receive(watchdog)
        if not message:
            return None
        if not self.ready:
            if failure := message[0]:
                raise RobomemError(f"{failure.reason}\n{failure.traceback}".strip())
            self.ready = True
        if isinstance(message[0], Part):
            return self.job[0], message[0]
        job, self.job = self.job, ()
        if isinstance(message[0], JobFailure) and message[0].spoils_worker:
            self.kill()
        return (job[0], message[0]) if job else None

    def kill(self) -> None:
        if self.channel.closed:
            return
        self.process.kill()
        assert self.process.pid is not None
        with suppress(ProcessLookupError, PermissionError):  # its group is already empty
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        self.channel.close()
        self._last_words.close()

    def _receive(self, watchdog: float) -> tuple[Any, ...]:
        alive = self.process.is_alive()
        try:
            if self.channel.poll():
                return (self.channel.recv(),)
        except (EOFError, OSError):
            self.process.join(_CLOSING_SECONDS)
            alive = False
        if not alive:
            code = self.process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            return (self._bury(f"The worker process died ({cause})."),)
        if self.job and time.monotonic() - self._last_beat.value > watchdog:
            self.process.terminate()  # makes it write down where it was stuck
            self.process.join(1)
            return (self._bury(f"No progress for {watchdog:g} s, so the watchdog ended it."),)
        return ()

    def _bury(self, reason: str) -> JobFailure:
        stack = os.read(self._last_words.fileno(), 1 << 16) if self._last_words.poll() else b""
        self.kill()
        return JobFailure(reason, stack.decode(errors="replace"))


def _pack(setup: Setup[Any, Any]) -> bytes:
    """With cloudpickle, which can carry a class that a script or a notebook defines."""
    try:
        return cloudpickle.dumps(setup)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"An object cannot be copied to a worker process ({error}). Give its class, or leave "
            "out `workers` to run it in this process."
        ) from error


def _dismiss(pool: list[_Worker]) -> None:
    """Give workers time to leave their `setup` block."""
    for worker in pool:
        with suppress(ConnectionError):
            worker.channel.send(())
    deadline = time.monotonic() + _CLOSING_SECONDS
    for worker in pool:
        worker.process.join(max(0.0, deadline - time.monotonic()))


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    """Limit threads and hold back Ctrl-C. A worker imports too much to do either in time."""
    resource_tracker.ensure_running()  # starting it later would unblock Ctrl-C
    added = {name: value for name, value in _ONE_THREAD.items() if name not in os.environ}
    os.environ.update(added)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    # Or each worker would run the user's script again, up to its own call for workers.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in added:
            del os.environ[name]
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
