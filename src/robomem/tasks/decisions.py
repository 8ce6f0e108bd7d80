"""Memory decisions, twins and the chance rate, all worked out from a task's plans."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robomem.core.subtask import Subtask
from robomem.tasks.variants import Variant
from robomem.tasks.world import View


class PlanStep(NamedTuple):
    """The point just before a subtask of one variant's plan."""

    variant: int
    position: int


class Decisions:
    """Groups the moments that a policy with no memory cannot tell apart."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self.variants = variants
        self._alike: dict[tuple[tuple[str, ...], View], list[PlanStep]] = defaultdict(list)
        for number, variant in enumerate(variants):
            for position in range(len(variant.plan)):
                moment = PlanStep(number, position)
                self._alike[self._appearance(moment)].append(moment)

    def motion(self, moment: PlanStep) -> Subtask:
        return self.variants[moment.variant].plan[moment.position].motion

    def view(self, moment: PlanStep) -> View:
        return self.variants[moment.variant].worlds[moment.position].view

    def twins(self, moment: PlanStep) -> list[PlanStep]:
        """The moments with the same instruction and view that need another subtask."""
        alike = self._alike[self._appearance(moment)]
        return [other for other in alike if self.motion(other) != self.motion(moment)]

    def options(self, moment: PlanStep) -> list[Subtask]:
        """Every subtask that is right at some moment that looks like this one."""
        return sorted({self.motion(other) for other in self._alike[self._appearance(moment)]})

    def positions(self, variant: int) -> tuple[int, ...]:
        """Where a variant's plan has memory decisions."""
        positions = range(len(self.variants[variant].plan))
        return tuple(at for at in positions if self.twins(PlanStep(variant, at)))

    def share(self) -> float:
        """The share of subtasks that are memory decisions."""
        decisions = sum(len(self.positions(number)) for number in range(len(self.variants)))
        return decisions / sum(len(variant.plan) for variant in self.variants)

    def chance_rate(self) -> float:
        """The best success of any memoryless choice at the decisions, random ones included.

        Success is a polynomial in the choices' probabilities. Baum and Eagon's update climbs it,
        and many starts guard against a local peak.
        """
        choices = [
            (group, option)
            for group, moments in enumerate(self._alike.values())
            for option in self.options(moments[0])
        ]
        uses = np.zeros((len(self.variants), len(choices)))
        for group, moments in enumerate(self._alike.values()):
            for moment in moments:
                uses[moment.variant, choices.index((group, self.motion(moment)))] += 1
        groups = np.array([group for group, _ in choices])
        rivals = (groups[:, None] == groups).astype(float)

        weights = np.random.default_rng(0).exponential(size=(200, len(choices)))
        for _ in range(300):
            odds = weights / (weights @ rivals)
            success = np.exp(np.log(odds) @ uses.T)
            weights = odds * 1e-12 + 1e-200 + success @ uses / success.max(axis=1, keepdims=True)
        return float(success.mean(axis=1).max())

    def _appearance(self, moment: PlanStep) -> tuple[tuple[str, ...], View]:
        return self.variants[moment.variant].instructions, self.view(moment)
