"""Single key presses from a terminal, without Enter or echo. Ctrl-C still interrupts."""

import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

ENTER = "\n"


class Keys(Protocol):
    def read(self, wait: bool) -> str:
        """The next key, or "" if none has been pressed and `wait` is false.

        Raises:
            KeyboardInterrupt: The terminal has closed.
        """

    def flush(self) -> None:
        """Drop the keys that have not been read."""


if sys.platform == "win32":
    import msvcrt

    _POLL_SECONDS = 0.02
    _SPECIAL_KEYS = ("\x00", "\xe0")  # an arrow or a function key, whose second half is a letter

    class _ConsoleKeys:
        def read(self, wait: bool) -> str:
            while wait and not msvcrt.kbhit():  # `getwch` would wait too, but swallow Ctrl-C
                time.sleep(_POLL_SECONDS)
            key = msvcrt.getwch() if msvcrt.kbhit() else ""
            if key == "\x03":
                raise KeyboardInterrupt
            if key in _SPECIAL_KEYS:
                msvcrt.getwch()
            return ENTER if key == "\r" else key

        def flush(self) -> None:
            while self.read(wait=False):
                pass

    @contextmanager
    def single_keys() -> Iterator[Keys]:
        yield _ConsoleKeys()

else:

    class _PosixKeys:
        def __init__(self, terminal: int) -> None:
            self._terminal = terminal

        def read(self, wait: bool) -> str:
            if not select.select([self._terminal], [], [], None if wait else 0)[0]:
                return ""
            key = os.read(self._terminal, 1).decode("latin-1")
            if not key:
                raise KeyboardInterrupt
            if key == "\x1b":  # an arrow or a function key, which ends in a letter
                self.flush()
            return key

        def flush(self) -> None:
            import termios

            termios.tcflush(self._terminal, termios.TCIFLUSH)

    @contextmanager
    def single_keys() -> Iterator[Keys]:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        saved = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)
        try:
            yield _PosixKeys(terminal)
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, saved)
