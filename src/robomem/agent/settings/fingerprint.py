"""Telling whether an object is the part that a run was begun with. A notebook has no file."""

import hashlib
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from types import CodeType
from typing import Any

from robomem.core.protocols import as_numpy

_PLAIN = str | bytes | int | float | PurePath | None
_MOST_DEPTH = 12


def fingerprint(part: Any) -> str:
    """A hash of a part's code, its constructor's arguments and its weights.

    The arguments are read from the attributes of the same names. Other attributes are left out,
    since they hold what it remembers.
    """
    digest = hashlib.sha256()
    for piece in _pieces(part, _MOST_DEPTH):
        digest.update(piece + b"\0")
    return digest.hexdigest()


def _pieces(value: Any, depth: int) -> Iterator[bytes]:
    if isinstance(value, _PLAIN):
        yield repr(value).encode()
    elif hasattr(value, "shape") and not inspect.isclass(value):
        yield as_numpy(value).tobytes()
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value))).encode()
    elif depth:
        for inner in _contents(value):
            yield from _pieces(inner, depth - 1)


def _contents(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if inspect.isfunction(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [*cells, *map(value.__globals__.get, value.__code__.co_names)]
        constants = [one for one in used if isinstance(one, str | int | float)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, constants]
    if inspect.isclass(value):
        own = [base for base in value.__mro__ if base.__module__ == value.__module__]
        members = [
            item for base in own for item in vars(base).items() if item[0] != "__firstlineno__"
        ]
        return [
            one for _, one in members if inspect.isfunction(one) or isinstance(one, _PLAIN | tuple)
        ]
    names: list[str] = []
    with suppress(ValueError):  # a built-in type has no signature
        names = list(inspect.signature(type(value)).parameters)
    arguments = [getattr(value, name, getattr(value, f"_{name}", None)) for name in names]
    modules = [value, *getattr(value, "__dict__", {}).values()]
    weights = [one.state_dict() for one in modules if hasattr(one, "state_dict")]
    return [type(value), arguments, weights]
