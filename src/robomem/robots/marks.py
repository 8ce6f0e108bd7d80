"""What is marked against a sheet during a trial, and who marks it."""

from dataclasses import dataclass, field
from typing import Protocol

from robomem.evaluation.episode import describe_ending
from robomem.evaluation.sheets import Sheet, Trial
from robomem.robots.simulated_robot import SimulatedRobot


@dataclass
class Marks:
    sheet: Sheet
    number: int
    done: list[int] = field(default_factory=list)  # stages, in the order marked
    tallies: dict[str, int] = field(default_factory=dict)
    request: int = 0
    outcome: str = ""  # set to end the trial
    reason: str = ""

    def __post_init__(self) -> None:
        self.tallies = dict.fromkeys(self.sheet.tallies, 0)

    @property
    def trial(self) -> Trial:
        return self.sheet.trial(self.number)

    @property
    def prompt(self) -> str:
        return self.trial.prompts[self.request]

    @property
    def missed(self) -> list[int]:
        return [stage for stage in range(len(self.trial.stages)) if stage not in self.done]

    def end(self, outcome: str, reason: str) -> None:
        self.outcome, self.reason = outcome, reason


class Marker(Protocol):
    """Any of these may raise KeyboardInterrupt to stop the run."""

    def prepare(self, marks: Marks) -> None:
        """Return when the trial may start."""

    def watch(self, marks: Marks, status: str) -> None:
        """Called at every step. It must not wait."""

    def review(self, marks: Marks) -> None:
        """The robot has stopped. Return when the marks are final."""


class ScorerMarker:
    """The simulator's own scorer, in place of an operator."""

    def __init__(self, robot: SimulatedRobot) -> None:
        self._robot = robot

    def prepare(self, marks: Marks) -> None:
        print(f"{marks.sheet.title}, trial {marks.number}", flush=True)

    def watch(self, marks: Marks, status: str) -> None:
        marks.request = self._robot.env.scorer.request
        if self._robot.has_ended:
            ending = describe_ending(self._robot.env, marks.number)
            marks.end(ending.outcome, ending.reason)

    def review(self, marks: Marks) -> None:
        scorer = self._robot.env.scorer
        marks.done = [stage for stage, earned in enumerate(scorer.earned) if earned]
        marks.tallies = scorer.metrics
