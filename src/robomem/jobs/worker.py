"""What runs inside a worker process."""

import faulthandler
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from ctypes import c_double
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, TypeAlias, TypeVar

import cloudpickle

from robomem.core.errors import RobomemError, StopRun

Job = TypeVar("Job")
Result = TypeVar("Result")

# Entered once in each worker. It yields the function that does one job, and may keep state.
Setup: TypeAlias = Callable[[], AbstractContextManager[Callable[[Job], Result]]]

_last_beat = c_double()


@dataclass(frozen=True)
class JobFailure:
    """Stands in for the result of a job that raised, hung or lost its worker."""

    reason: str
    traceback: str = ""
    stops_run: bool = False
    spoils_worker: bool = False  # out of memory, it may hold half-made objects

    @classmethod
    def from_exception(cls, error: BaseException) -> "JobFailure":
        name = "" if isinstance(error, RobomemError) else f"{type(error).__name__}: "
        lines = "".join(traceback.format_exception(error))
        return cls(
            f"{name}{error}", lines, isinstance(error, StopRun), isinstance(error, MemoryError)
        )


@dataclass(frozen=True)
class Part:
    """What a job that is a generator yields. Each is passed on at once, and None follows."""

    value: Any


def outcomes(work: Callable[[Job], Any], job: Job) -> Iterator[Any]:
    """A job's parts, if it has any, and then its result or its failure."""
    try:
        result = work(job)
        if isinstance(result, Generator):
            result = yield from result
    except Exception as error:
        result = JobFailure.from_exception(error)
    yield result


def heartbeat() -> None:
    """Tell the watchdog that the job is moving. It is cheap, and harmless outside a worker."""
    _last_beat.value = time.monotonic()


def serve(
    packed_setup: bytes, channel: Connection, last_words: Connection, last_beat: c_double
) -> None:
    """Send None once set up, then answer each job in a 1-tuple until an empty tuple arrives."""
    global _last_beat
    _last_beat = last_beat
    # In a group of its own, the worker misses the terminal's Ctrl-C, and its children die with it.
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    faulthandler.enable(last_words.fileno(), all_threads=False)
    faulthandler.register(signal.SIGTERM, last_words.fileno(), all_threads=False, chain=True)

    with ExitStack() as stack:
        try:
            work = stack.enter_context(cloudpickle.loads(packed_setup)())
        except RobomemError as error:
            channel.send(JobFailure(str(error)))
            return
        except Exception:
            channel.send(JobFailure(f"A worker could not start.\n{traceback.format_exc()}"))
            return
        with suppress(EOFError, ConnectionError):  # the parent was killed
            channel.send(None)
            while message := channel.recv():
                try:
                    for outcome in outcomes(work, *message):
                        channel.send(outcome)
                except Exception as error:  # such as a result that cannot be pickled
                    channel.send(JobFailure.from_exception(error))


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.killpg(0, signal.SIGKILL)
