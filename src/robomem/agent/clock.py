"""Real time, and the threads that keep a slow part from holding up a control loop."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from queue import SimpleQueue
from typing import Any


class Clock:
    """Real time, as an object that a test can replace."""

    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))

    def is_done_within(self, work: Future[Any], seconds: float) -> bool:
        return bool(wait([work], seconds).done)


class PartThread:
    """Makes a part's calls in turn. Unlike a pool's thread, a hung one does not delay the exit."""

    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        answer: Future[Any] = Future()
        self._calls.put((answer, partial(function, *arguments)))
        return answer

    def close(self) -> None:
        self._calls.put(None)

    def _work(self) -> None:
        for answer, call in iter(self._calls.get, None):
            try:
                answer.set_result(call())
            except BaseException as error:
                answer.set_exception(error)
