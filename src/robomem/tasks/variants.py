"""A task with its hidden variables filled in: one variant for each way that they can fall."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from robomem.core.errors import InputError, unknown_choice
from robomem.core.subtask import REST, WAIT, Subtask
from robomem.sim.places import Place
from robomem.sim.scene import TablePoint, places_of
from robomem.sim.simulation import AWAY
from robomem.tasks.acts import LEAVES, Act, parse_act
from robomem.tasks.definition import Task
from robomem.tasks.scripts import misses_of, script_of
from robomem.tasks.world import NOTHING, TABLE, Fact, World

MAX_VARIANTS = 256
_REPEATS = {"once": 1, "twice": 2, "three times": 3, "four times": 4, "five times": 5}
_REPEATS |= {f"{count} times": count for count in range(1, 10)}
_REPEAT = re.compile(rf" ({'|'.join(_REPEATS)})$")
_VARIABLE = re.compile(r"\{([^{}]*)\}")

_NO_PEEKING = "Do not look into any other basket."
_TWO_ARMS = "Both hands must rest, and after every brushing too. Either arm may do any step."
_WATCHING = "Touch nothing until the other hands have left."


@dataclass(frozen=True)
class Variant:
    hidden: Mapping[str, str]
    # For each prompt in turn, its paraphrases. Each ends with the scored rules.
    prompts: tuple[tuple[str, ...], ...]
    starts: Mapping[str, str | TablePoint]
    plan: tuple[Subtask, ...]
    acts: Mapping[int, Act]  # by position: what the demonstrator does during a `wait`
    worlds: tuple[World, ...]  # before each subtask, and at the end
    stages: list[str]

    @property
    def instructions(self) -> tuple[str, ...]:
        return self.prompts[0]


def is_stage(subtask: Subtask) -> bool:
    """Whether it earns credit. A pick or a rest is only a means to a subtask that does."""
    return subtask.verb not in ("pick", "rest", "wait")


def variants_of(task: Task, cast: Mapping[str, str] | None = None) -> list[Variant]:
    """Every variant, with its plan checked. A task with no plan yet gives empty plans."""
    count = math.prod(len(choices) for choices in task.hidden.values())
    if count > MAX_VARIANTS:
        raise InputError(f"The hidden variables fall in {count} ways; the limit is {MAX_VARIANTS}.")
    places = places_of(task.fixtures)
    cast = script_of(task).deal(task, np.random.default_rng(0)) if cast is None else cast
    variants = []
    for drawn in itertools.product(*task.hidden.values()):
        hidden = dict(cast)
        for name, value in zip(task.hidden, drawn, strict=True):
            fields = value.items() if isinstance(value, dict) else None
            hidden |= (
                {f"{name}.{key}": text for key, text in fields} if fields else {name: str(value)}
            )
        try:
            variants.append(_fill_in(task, places, hidden))
        except (LookupError, ValueError) as error:
            if task.script is None or isinstance(error, InputError):
                raise
            raise InputError(
                f"The script {task.script!r} needs the names that its built-in task has: {error}"
            ) from error
    return variants


class _Walk:
    """Checks a plan's lines from a starting state. Repeats are written out and numbered."""

    def __init__(self, task: Task, world: World, lines: Iterable[str]) -> None:
        self.plan: list[Subtask] = []
        self.acts: dict[int, Act] = {}
        self.worlds = [world]
        self._task, self._repeats = task, Counter[Subtask]()
        for number, line in enumerate(lines, start=1):
            try:
                self._add_line(line)
            except InputError as error:
                raise InputError(f"Step {number} of the plan, {line!r}: {error}") from None
        last = self.plan[-1] if self.plan else None
        if last and last.verb == "pick":
            raise InputError(f"The plan ends with the {last.thing} in the hand: place it.")
        if last == REST:
            verb = self.plan[-2].verb
            raise InputError(
                f"The plan ends with a {verb}, so one too many would pass: put it away."
            )
        if last == WAIT:
            raise InputError("The plan ends with the demonstrator: give the robot a step.")

    def _add_line(self, line: str) -> None:
        if act := parse_act(line):
            self.worlds[-1] = replace(self.worlds[-1], has_hands=True)
            self._add_act(act)
            return
        for subtask in self._expand(line):
            if self.worlds[-1].has_hands:
                self._add_act(LEAVES)
            subtask = self.worlds[-1].in_full(subtask)
            self.worlds.append(self.worlds[-1].after(subtask))
            ordinal = (self._repeats[subtask] + 1) * subtask.is_numbered
            self.plan.append(replace(subtask, ordinal=ordinal))
            self._repeats[subtask] += self.worlds[-1].ending != Fact(
                "scoop", NOTHING, subtask.target
            )

    def _add_act(self, act: Act) -> None:
        self.acts[len(self.plan)] = act
        self.plan.append(WAIT)
        self.worlds.append(self.worlds[-1].after_act(act))

    def _expand(self, line: str) -> list[Subtask]:
        repeat = _REPEAT.search(line)
        subtask = Subtask.parse(_REPEAT.sub("", line)).motion
        if repeat and subtask.verb != "pour":
            raise InputError("Only a pour can be repeated.")
        if subtask.verb in ("look", "scoop") and self._task.script is None:
            raise InputError(f"Only the tasks of the suite memer can {subtask.verb}.")
        if subtask.arm and self._task.arms == 1:
            raise InputError("The task has one arm. Give it `arms: 2`, or name none.")
        if subtask.ends_away:
            return [subtask, REST] * (_REPEATS[repeat[1]] if repeat else 1)
        return [] if subtask in (REST, WAIT) else [subtask]  # rests are implied where needed


def _fill_in(task: Task, places: Mapping[str, Place], hidden: Mapping[str, str]) -> Variant:
    script = script_of(task)
    starts = {
        item: _fill(at, hidden) if isinstance(at, str) else at for item, at in task.items.items()
    }
    starts |= script.starts(hidden)
    locations = {item: at if isinstance(at, str) else TABLE for item, at in starts.items()}
    for item, start in starts.items():
        if isinstance(start, str) and start not in (*places, AWAY):
            raise unknown_choice(f"place for the {item} to start in:", start, places)
    lit = frozenset([_fill(task.lamp, hidden)] if task.lamp else [])
    lamps = [name for name, place in places.items() if place.has_lamp]
    for name in lit.difference(lamps):
        raise unknown_choice("place with a lamp", name, lamps)

    world = World(places, task.groceries, locations, lit, misses=misses_of(hidden))
    walk = _Walk(task, world, (_fill(line, hidden) for line in script.plan(task, hidden)))
    rules = [script.rules] + [_NO_PEEKING] * any(place.is_deep for place in places.values())
    rules += [_TWO_ARMS] * (task.arms == 2) + [_WATCHING] * bool(walk.acts)
    prompts = tuple(
        tuple(" ".join([_fill(text, {**hidden, **request}), *rules]) for text in task.instructions)
        for request in script.requests(hidden)
    )
    stages = script.stages(hidden) or [str(step) for step in walk.plan if is_stage(step)]
    return Variant(hidden, prompts, starts, tuple(walk.plan), walk.acts, tuple(walk.worlds), stages)


def _fill(text: str, variables: Mapping[str, str]) -> str:
    def value_of(variable: re.Match[str]) -> str:
        name = variable[1].strip()
        if name not in variables:
            raise unknown_choice("hidden variable", name, variables)
        return variables[name]

    return _VARIABLE.sub(value_of, text)
