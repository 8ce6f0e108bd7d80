"""A task with its hidden variables filled in: one variant for each way that they can fall."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from robomem.core.errors import InputError, unknown_choice
from robomem.core.subtask import REST, Subtask
from robomem.sim.places import Place
from robomem.sim.scene import TablePoint, places_of
from robomem.tasks.definition import Task
from robomem.tasks.world import TABLE, World

MAX_VARIANTS = 256
_REPEATS = {"once": 1, "twice": 2, "three times": 3, "four times": 4, "five times": 5}
_REPEATS |= {f"{count} times": count for count in range(1, 10)}
_REPEAT = re.compile(rf" ({'|'.join(_REPEATS)})$")
_VARIABLE = re.compile(r"\{([^{}]*)\}")

_RULES = (
    "Do only these steps, in this order, and lift things to move them. After every pick, "
    "placement, pour, opening and closing, hold the hand at its rest pose for a second."
)
_NO_PEEKING = "Do not look into any other basket."


@dataclass(frozen=True)
class Variant:
    hidden: Mapping[str, str]
    instructions: tuple[str, ...]  # paraphrases, each ending with the scored rules
    starts: Mapping[str, str | TablePoint]
    plan: tuple[Subtask, ...]
    worlds: tuple[World, ...]  # before each subtask, and at the end

    @property
    def stages(self) -> list[str]:
        """The subtasks that earn credit. A pick or a rest is only a means to one."""
        return [str(subtask) for subtask in self.plan if is_stage(subtask)]


def is_stage(subtask: Subtask) -> bool:
    return subtask.verb not in ("pick", "rest")


def variants_of(task: Task) -> list[Variant]:
    """Every variant, with its plan checked. A task with no plan yet gives empty plans."""
    count = math.prod(len(choices) for choices in task.hidden.values())
    if count > MAX_VARIANTS:
        raise InputError(f"The hidden variables fall in {count} ways; the limit is {MAX_VARIANTS}.")
    places = places_of(task.fixtures)
    variants = []
    for drawn in itertools.product(*task.hidden.values()):
        hidden: dict[str, str] = {}
        for name, value in zip(task.hidden, drawn, strict=True):
            fields = value.items() if isinstance(value, dict) else None
            hidden |= (
                {f"{name}.{key}": text for key, text in fields} if fields else {name: str(value)}
            )
        variants.append(_fill_in(task, places, hidden))
    return variants


def follow_plan(world: World, lines: Iterable[str]) -> tuple[list[Subtask], list[World]]:
    """Check a plan's lines from a starting state. Repeats are written out, and pours numbered."""
    plan: list[Subtask] = []
    worlds = [world]
    pours: Counter[Subtask] = Counter()
    for number, line in enumerate(lines, start=1):
        try:
            for subtask in _expand(line, world.places):
                worlds.append(worlds[-1].after(subtask))
                pours[subtask] += subtask.verb == "pour"
                plan.append(replace(subtask, ordinal=pours[subtask]))
        except InputError as error:
            raise InputError(f"Step {number} of the plan, {line!r}: {error}") from None
    if plan and plan[-1].verb == "pick":
        raise InputError(f"The plan ends with the {plan[-1].thing} in the hand: place it.")
    if plan and plan[-1] == REST:
        raise InputError("The plan ends with a pour, so one too many would pass: put it away.")
    return plan, worlds


def _expand(line: str, places: Mapping[str, Place]) -> list[Subtask]:
    repeat = _REPEAT.search(line)
    subtask = Subtask.parse(_REPEAT.sub("", line)).motion
    if subtask.verb == "pour":
        return [subtask, REST] * (_REPEATS[repeat[1]] if repeat else 1)
    if repeat:
        raise InputError("Only a pour can be repeated.")
    if subtask.verb in ("rest", "wait"):
        return []  # rests are implied where they are needed
    if subtask.target in places:
        return [replace(subtask, preposition=places[subtask.target].preposition)]
    return [subtask]


def _fill_in(task: Task, places: Mapping[str, Place], hidden: Mapping[str, str]) -> Variant:
    def value_of(variable: re.Match[str]) -> str:
        name = variable[1].strip()
        if name not in hidden:
            raise unknown_choice("hidden variable", name, hidden)
        return hidden[name]

    def fill(text: str) -> str:
        return _VARIABLE.sub(value_of, text)

    starts = {item: fill(at) if isinstance(at, str) else at for item, at in task.items.items()}
    locations = {item: at if isinstance(at, str) else TABLE for item, at in starts.items()}
    for item, start in starts.items():
        if isinstance(start, str) and start not in places:
            raise unknown_choice(f"place for the {item} to start in:", start, places)
    lit = frozenset([fill(task.lamp)] if task.lamp else [])
    lamps = [name for name, place in places.items() if place.has_lamp]
    for name in lit.difference(lamps):
        raise unknown_choice("place with a lamp", name, lamps)

    plan, worlds = follow_plan(World(places, locations, lit), map(fill, task.plan))
    rules = [_RULES] + [_NO_PEEKING] * any(place.is_deep for place in places.values())
    instructions = tuple(" ".join([fill(text), *rules]) for text in task.instructions)
    return Variant(hidden, instructions, starts, tuple(plan), tuple(worlds))
