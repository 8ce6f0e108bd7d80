import runpy
import sys
from types import SimpleNamespace

import pytest
from robots.bench import SHEET

from robomem.evaluation.sheets import Sheet
from robomem.robots import terminal
from robomem.robots.keyboard import Operator
from robomem.robots.marks import Marks


def test_an_operator_marks_a_trial_from_a_windows_console(monkeypatch):
    pressed = []
    console = SimpleNamespace(kbhit=lambda: bool(pressed), getwch=lambda: pressed.pop(0))
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setitem(sys.modules, "msvcrt", console)
        single_keys = runpy.run_path(terminal.__file__)["single_keys"]
    marks = Marks(Sheet.model_validate(SHEET), 0)
    with single_keys() as keys:
        operator = Operator(keys)
        pressed += "\r"  # a stray Enter, before the prompt
        with monkeypatch.context() as waiting:
            waiting.setattr("time.sleep", lambda seconds: pressed.extend("\r a\x00A\r"))
            operator.prepare(marks)
        operator.watch(marks, "Running")
        assert (marks.done, marks.tallies, marks.outcome) == ([0], {"spills": 1}, "failed")
        pressed += "\x03"
        with pytest.raises(KeyboardInterrupt):
            keys.read(wait=False)
