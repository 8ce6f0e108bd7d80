"""Real time, as an object that a test can replace."""

import time


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))
