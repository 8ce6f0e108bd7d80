"""Random choices that can be made again with just one of them changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from robomem.core.errors import InputError
from robomem.tasks.planning.syntax import Between, Draw, Order, Subset
from robomem.tasks.planning.variables import Variables, count, list_named

Option = TypeVar("Option")
_MOST_OPTIONS, _MOST_NEIGHBOURS = 64, 2500


class Draws:
    """Draws a task's hidden values, each under a name of its own.

    It notes what else each draw could have been. From those, robomem makes the episode's twins,
    and so finds its memory decisions and their evidence.

    Args:
        rng: The source of all randomness.
        given: Values to take, by name, wherever they are among the options.
    """

    def __init__(self, rng: np.random.Generator, given: Mapping[str, Any] | None = None) -> None:
        self._rng, self._given = rng, given or {}
        self.made: dict[str, Any] = {}
        self._others: dict[str, Callable[[], Iterator[Any]]] = {}  # seldom asked for

    def choice(self, name: str, options: Sequence[Option]) -> Option:
        """One of `options`, all equally likely."""
        self._check(name, options, 1)
        value = options[int(self._rng.integers(len(options)))]
        if name in self._given and self._given[name] in options:
            value = self._given[name]
        self.made[name], self._others[name] = value, partial(_other_choices, value, (*options,))
        return value

    def between(self, name: str, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return self.choice(name, range(low, high + 1))

    def order(self, name: str, options: Sequence[str], count: int | None = None) -> list[str]:
        """`count` different options, or all of them, in a random order."""
        value = self._take(name, options, len(options) if count is None else count)
        self._others[name] = partial(_other_orders, (*value,), (*options,))
        self.made[name] = value
        return value

    def subset(self, name: str, options: Sequence[str], count: int) -> list[str]:
        """`count` different options, in the order of `options`."""
        taken = set(self._take(name, options, count))
        value = [option for option in options if option in taken]
        self._others[name] = partial(_other_subsets, taken, (*options,))
        self.made[name] = value
        return value

    def neighbours(self) -> Iterator[dict[str, Any]]:
        """The values made, with one draw changed, in each way that it can be."""
        changes = ((name, other) for name, others in self._others.items() for other in others())
        listed = list(islice(changes, _MOST_NEIGHBOURS + 1))
        if len(listed) > _MOST_NEIGHBOURS:
            raise InputError(
                f"Its hidden draws have too many alternatives; the limit is {_MOST_NEIGHBOURS}. "
                "Hide fewer variables, or draw from shorter lists."
            )
        return (self.made | {name: other} for name, other in listed)

    def _take(self, name: str, options: Sequence[str], count: int) -> list[str]:
        self._check(name, options, count)
        if len(set(options)) < len(options):
            raise InputError(f"The list for {name!r} names something twice.")
        value = [options[index] for index in self._rng.permutation(len(options))[:count]]
        given = self._given.get(name)
        fits = given is not None and len(given) == count and set(given) <= set(options)
        return list(given or ()) if fits else value

    def _check(self, name: str, options: Sequence[Any], count: int) -> None:
        if name in self.made:
            raise InputError(f"Two draws are named {name!r}. Give each its own name.")
        if not 1 <= count <= len(options):
            raise InputError(f"Cannot draw {count} of {len(options)} options for {name!r}.")
        if len(options) > _MOST_OPTIONS:
            raise InputError(f"{name!r} has {len(options)} options; the limit is {_MOST_OPTIONS}.")


def _other_choices(value: Option, options: Sequence[Option]) -> Iterator[Option]:
    return (option for option in options if option != value)


def _other_orders(value: Sequence[str], options: Sequence[str]) -> Iterator[list[str]]:
    """Each trades one entry with a later one, or with one that was left out."""
    for place, old in enumerate(value):
        for new in (option for option in options if option not in value[: place + 1]):
            yield [{old: new, new: old}.get(entry, entry) for entry in value]


def _other_subsets(taken: set[str], options: Sequence[str]) -> Iterator[list[str]]:
    """Each trades one entry with one that was left out."""
    for old in (option for option in options if option in taken):
        for new in (option for option in options if option not in taken):
            yield [option for option in options if option in taken ^ {old, new}]


def draw_variables(written: Mapping[str, Draw], known: Variables, draws: Draws) -> dict[str, Any]:
    """The variables of a file's `cast` or `hidden`. Each may use those before it."""
    drawn: dict[str, Any] = {}
    for name, draw in written.items():
        variables = {**known, **drawn}
        if isinstance(draw, Between):
            drawn[name] = draws.between(name, *(count(end, variables) for end in draw.between))
        elif isinstance(draw, Order | Subset):
            source = draw.order if isinstance(draw, Order) else draw.subset
            options = list_named(source, variables) if isinstance(source, str) else source
            size = len(options) if draw.count is None else count(draw.count, variables)
            take = draws.order if isinstance(draw, Order) else draws.subset
            drawn[name] = take(name, options, size)
            drawn[f"{name}.rest"] = [option for option in options if option not in drawn[name]]
        else:
            drawn |= unpacked(name, draws.choice(name, draw))
    return drawn


def unpacked(name: str, value: str | Mapping[str, str]) -> dict[str, str]:
    """A choice as variables. One with fields gives `name.field` for each."""
    if isinstance(value, str):
        return {name: value}
    return {f"{name}.{field}": text for field, text in value.items()}
