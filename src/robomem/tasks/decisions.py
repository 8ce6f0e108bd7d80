"""Memory decisions and twins, worked out from a task's plans."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from robomem.core.subtask import Subtask
from robomem.tasks.variants import Appearance, Variant
from robomem.tasks.world import View


class PlanStep(NamedTuple):
    """The point just before a subtask of one variant's plan."""

    variant: int
    position: int


class Decisions:
    """Groups the moments that a policy with no memory cannot tell apart."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self.variants = variants
        self._alike: dict[Appearance, dict[Subtask, list[PlanStep]]] = defaultdict(dict)
        for number, variant in enumerate(variants):
            for position, appearance in enumerate(variant.appearances):
                moment = PlanStep(number, position)
                self._alike[appearance].setdefault(self.motion(moment), []).append(moment)

    def motion(self, moment: PlanStep) -> Subtask:
        return self.variants[moment.variant].plan[moment.position].motion

    def view(self, moment: PlanStep) -> View:
        return self._appearance(moment)[1]

    def twins(self, moment: PlanStep) -> list[PlanStep]:
        """The moments with the same prompt and view that need another subtask."""
        alike, own = self._alike[self._appearance(moment)], self.motion(moment)
        return sorted(twin for motion in alike if motion != own for twin in alike[motion])

    def are_twins(self, first: PlanStep, second: PlanStep) -> bool:
        look_alike = self._appearance(first) == self._appearance(second)
        return look_alike and self.motion(first) != self.motion(second)

    def options(self, moment: PlanStep) -> list[Subtask]:
        """Every subtask that is right at some moment that looks like this one."""
        return sorted(self._alike[self._appearance(moment)])

    def positions(self, variant: int) -> tuple[int, ...]:
        """Where a variant's plan has memory decisions."""
        appearances = self.variants[variant].appearances
        return tuple(at for at, seen in enumerate(appearances) if len(self._alike[seen]) > 1)

    def share(self) -> float:
        """The share of subtasks that are memory decisions."""
        decisions = sum(len(self.positions(number)) for number in range(len(self.variants)))
        return decisions / sum(len(variant.plan) for variant in self.variants)

    def _appearance(self, moment: PlanStep) -> Appearance:
        return self.variants[moment.variant].appearances[moment.position]
