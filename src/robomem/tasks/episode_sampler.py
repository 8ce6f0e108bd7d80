"""Sampling an episode's variables from its seed, and the twins that show its memory decisions."""

import zlib
from enum import IntEnum

import numpy as np

from robomem.core.subtask import Subtask
from robomem.tasks.decisions import Decisions
from robomem.tasks.definition import Task
from robomem.tasks.planning.draws import Draws
from robomem.tasks.twins.chance import exact_chance, sampled_chance
from robomem.tasks.variants import Variants

_SAMPLES = 600  # for the chance rate of a task that cannot be listed
_CASTS, _SAMPLES_A_CAST = 30, 3


class Stream(IntEnum):
    """Separate streams of one seed, so that what is hidden is independent of what is seen."""

    LAYOUT, HIDDEN, WORDING, CAST, DEMONSTRATOR = range(5)

    def of(self, task: Task, seed: int) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(task.id.encode()), self.value, seed])


class EpisodeSampler:
    """Samples a task's episodes. It keeps the last one's variants, which the next can often use."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._last: tuple[Variants, tuple[int, int], Decisions] | None = None
        self.lists_variants = self._variants(0).can_be_listed  # or else it samples them

    def sample(self, cast_seed: int, hidden_seed: int) -> tuple[Decisions, int]:
        """Return variants that share a cast, and the number of the episode's own among them."""
        variants, seeds = self._variants(cast_seed), (cast_seed, hidden_seed)
        if not self._last or not self._serves(variants, seeds):
            rng = Stream.HIDDEN.of(self._task, hidden_seed)
            drawn = variants.listed() if variants.can_be_listed else variants.with_twins(rng)
            self._last = variants, seeds, Decisions(drawn)
        decisions = self._last[2]
        if not variants.can_be_listed:
            return decisions, 0
        return decisions, self.listed_number(hidden_seed, len(decisions.variants))

    def listed_number(self, seed: int, count: int) -> int:
        """Which of `count` listed variants a seed has."""
        is_balanced = seed >= self._task.format_rules.first_balanced_seed
        run, place = divmod(seed, count) if is_balanced else (seed, 0)
        return int(Stream.HIDDEN.of(self._task, run).permutation(count)[place])

    def chance_rate(self) -> float:
        """The best success of any policy with no memory, as a share."""
        variants, rng = self._variants(0), Stream.HIDDEN.of(self._task, 0)
        if variants.can_be_listed:
            listed = variants.listed()
            if not any(variant.is_scheduled for variant in listed):
                return exact_chance(listed)
        return sampled_chance(variants.sample(Draws(rng), seed) for seed in range(_SAMPLES))

    def needed_subtasks(self) -> set[str]:
        """The subtasks that its plans can need. Where casts or variants vary, they are sampled."""
        found: set[Subtask] = set()
        for seed in range(_CASTS):
            variants, rng = self._variants(seed), Stream.HIDDEN.of(self._task, seed)
            samples = (variants.sample(Draws(rng)) for _ in range(_SAMPLES_A_CAST))
            is_whole = seed == 0 and variants.can_be_listed
            for variant in variants.listed() if is_whole else samples:
                found.update(variant.plan)
            if is_whole and variants.cast == self._variants(1).cast == self._variants(2).cast:
                break
        return set(map(str, found))

    def most_repeats(self) -> int:
        """The highest ordinal in its plans."""
        steps = [step for variant in self.sample(0, 0)[0].variants for step in variant.plan]
        if any(step.ordinal for step in steps) and (self._task.cast or self._task.script):
            steps += map(Subtask.parse, self.needed_subtasks())  # another cast may ask for more
        return max((step.ordinal for step in steps), default=0)

    def _variants(self, cast_seed: int) -> Variants:
        return Variants(self._task, Stream.CAST.of(self._task, cast_seed))

    def _serves(self, variants: Variants, seeds: tuple[int, int]) -> bool:
        assert self._last
        last_variants, last_seeds, decisions = self._last
        if seeds == last_seeds:
            return True
        is_scheduled = any(variant.is_scheduled for variant in decisions.variants)
        return variants.can_be_listed and variants.cast == last_variants.cast and not is_scheduled
