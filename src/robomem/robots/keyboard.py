"""An operator who marks a trial from the keyboard."""

from copy import deepcopy

from rich.console import Console

from robomem.evaluation.sheets import TALLY_KEYS
from robomem.robots.marks import Marks
from robomem.robots.terminal import ENTER, Keys

_QUIT = "q"
_HELP = "space: next stage  1-9: that stage  u: undo  n: next request  Enter: stop  q: quit"


class Operator:
    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._console = Console(markup=False, emoji=False, highlight=False)

    def prepare(self, marks: Marks) -> None:
        self._history: list[Marks] = []
        self._status, trial = "", marks.trial
        self._keys.flush()  # a stray Enter must not start the robot
        self._console.rule(f"{marks.sheet.title}, trial {marks.number}")
        for heading, lines in (
            ("Set up", trial.setup),
            ("Requests", trial.prompts),
            ("Stages", [f"{number}. {stage}" for number, stage in enumerate(trial.stages, 1)]),
            ("Tallies", [f"{key}: {tally}" for key, tally in _tallies_by_key(marks).items()]),
        ):
            if lines:
                self._console.print(heading, *lines, sep="\n  ")
        self._console.print(_HELP)
        self._console.print("Stand clear, then press Enter to start the robot.", style="bold")
        while self._key(wait=True) != ENTER:
            pass

    def watch(self, marks: Marks, status: str) -> None:
        if status != self._status:
            self._status = status
            self._console.print(f"  {status}", style="dim")
        while not marks.outcome and (key := self._key(wait=False)):
            if key == ENTER:
                marks.end("failed", "The operator ended the trial.")
            else:
                self._mark(marks, key)

    def review(self, marks: Marks) -> None:
        self._keys.flush()
        self._show(marks)
        self._console.print("The robot is held. Correct the marks; Enter saves them.", style="bold")
        while (key := self._key(wait=True)) != ENTER:
            self._mark(marks, key)
        if not marks.missed:
            marks.end("success", "")

    def _mark(self, marks: Marks, key: str) -> None:
        before, tallies = deepcopy(marks), _tallies_by_key(marks)
        if key == "u" and self._history:
            last = self._history.pop()
            marks.done, marks.tallies, marks.request = last.done, last.tallies, last.request
            self._show(marks)
            return
        if key == " ":
            marks.done += marks.missed[:1]
        elif key in tallies:
            marks.tallies[tallies[key]] += 1
        elif key == "n":
            marks.request = min(marks.request + 1, len(marks.trial.prompts) - 1)
        elif key.isdecimal() and (stage := int(key) - 1) in range(len(marks.trial.stages)):
            (marks.done.remove if stage in marks.done else marks.done.append)(stage)
        if marks != before:
            self._history.append(before)
            self._show(marks)

    def _show(self, marks: Marks) -> None:
        stages, prompts = marks.trial.stages, marks.trial.prompts
        parts = ["".join("x" if stage in marks.done else "." for stage in range(len(stages)))]
        parts += [f"next: {stages[stage]}" for stage in marks.missed[:1]]
        parts += [f"{name}: {count}" for name, count in marks.tallies.items()]
        parts += [f"request {marks.request + 1} of {len(prompts)}"] * (len(prompts) > 1)
        self._console.print(*parts, sep="  ")

    def _key(self, wait: bool) -> str:
        key = self._keys.read(wait).lower()
        if key == _QUIT:
            raise KeyboardInterrupt
        return key


def _tallies_by_key(marks: Marks) -> dict[str, str]:
    return dict(zip(TALLY_KEYS, marks.tallies, strict=False))
