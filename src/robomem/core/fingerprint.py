"""Digests of files, and of the objects that a user passes from Python."""

import copyreg
import dis
import hashlib
import inspect
import os
import sys
import sysconfig
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from types import (
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from robomem.core.tensors import is_tensor

UNKNOWN = "unknown"  # the digest of what cannot be compared. It counts as a change every time.

_PLAIN = (str, bytes, int, float, complex, PurePath, type(None))
# Locks, loggers and open files say nothing about what an object does.
_INERT_MODULES = {"_abc", "_io", "_queue", "_thread", "logging", "queue", "threading", "weakref"}
_LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")  # noqa: PTH118  # text compares far faster than paths do
    for folder in (Path(__file__).parents[1], sysconfig.get_path("stdlib"))
)


def is_library_file(path: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to robomem."""
    is_installed = "site-packages" in path or "dist-packages" in path
    return is_installed or path.startswith(("<frozen", *_LIBRARY_FOLDERS))


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def joint_digest(*parts: object) -> str:
    """One digest for several digests or plain values."""
    return UNKNOWN if UNKNOWN in parts else hashlib.sha256(repr(parts).encode()).hexdigest()


def fingerprints(value: Any) -> dict[str, str]:
    """A digest for each attribute of an object and of the user's classes that it is made of.

    They cover all that can be reached from there: weights, random generators, and the code,
    closures and globals of the user's functions. Libraries' code is known by its name.
    """
    digests: dict[str, str] = {}
    for owner, now in _Walk(value).owners():
        history = _history_of(owner)
        history.reported = reported = {
            name: digest
            for name in dict.fromkeys([*now, *history.before])
            for source in [history.before if now.get(name) == history.after.get(name) else now]
            if (digest := source.get(name))
        }
        digests |= reported
    return digests


def excuse_changes(value: Any) -> None:
    """Let `fingerprints` overlook what has happened to an object since it was last called.

    Call it after playing episodes. What a part remembers of them does not make it another part.
    """
    for owner, now in _Walk(value).owners():
        history = _history_of(owner)
        history.before, history.after = history.reported, now


@dataclass
class Identity:
    """What is known of a job's parts before they are built. `jobs.sources` adds what they load.

    Attributes:
        digests: By words that name the thing in a message, such as "the policy mine.py:Policy".
        names: Texts that may be the names of files or folders which a part reads.
        objects: Those that were passed from Python.
    """

    digests: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    objects: list[Any] = field(default_factory=list)

    def add_object(self, role: str, value: Any, digests: Mapping[str, str] | None = None) -> None:
        """Add an object, a class or a function. `digests` are its `fingerprints`, if known."""
        digests = fingerprints(value) if digests is None else digests
        self.digests |= {f"{role}'s {name}": digest for name, digest in digests.items()}
        self.objects.append(value)
        attributes = _attributes(value).values() if _is_plain_instance(value) else ()
        self.names += [str(one) for one in attributes if isinstance(one, str | PurePath)]

    def add_arguments(self, role: str, value: Any) -> None:
        """Add a factory's arguments: the names and the objects that they hold, at any depth."""
        if type(value) in (dict, list, tuple):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                self.add_arguments(f"{role}[{key!r}]", inner)
        elif isinstance(value, str | PurePath):
            self.names.append(str(value))
        elif not isinstance(value, _PLAIN):
            self.add_object(role, value)


@dataclass
class _History:
    owner: Callable[[], Any]
    reported: dict[str, str] = field(default_factory=dict)
    before: dict[str, str] = field(default_factory=dict)  # as it was before it first played
    after: dict[str, str] = field(default_factory=dict)  # as it was when it last stopped


_histories: dict[int, _History] = {}  # by the owner's id, since it need not be hashable


def _history_of(owner: Any) -> _History:
    history = _histories.get(id(owner))
    if history is None or history.owner() is not owner:
        reference = weakref.ref(owner) if type(owner).__weakrefoffset__ else lambda: owner
        history = _histories[id(owner)] = _History(reference)
    return history


class _Walk:
    """Digests everything that can be reached from one object, each thing once."""

    def __init__(self, root: Any) -> None:
        self._root, self._classes = root, list[type]()
        self._seen: dict[int, tuple[Any, str]] = {}  # it holds the value, so the id stays in use

    def owners(self) -> Iterator[tuple[Any, dict[str, str]]]:
        """The object and then each of the user's classes, with their attributes' digests."""
        root, kind = self._root, type(self._root)
        if inspect.isclass(root):
            self._digest(root)
        elif _is_plain_instance(root):
            self._seen[id(root)] = root, self._digest(kind)
            yield root, self._digests(f"{kind.__name__}().", _attributes(root))
        else:
            yield root, self._digests("", {getattr(root, "__name__", kind.__name__): root})
        for owner in self._classes:  # which grows meanwhile
            members = {
                name: member
                for name, member in vars(owner).items()
                if not name.startswith("__") or isinstance(member, FunctionType)
            }
            yield owner, self._digests(f"{owner.__qualname__}.", members)

    def _digests(self, prefix: str, values: Mapping[str, Any]) -> dict[str, str]:
        return {prefix + name: self._digest(value) for name, value in values.items()}

    def _digest(self, value: Any) -> str:
        if type(value) in (bool, *_PLAIN) or isinstance(value, PurePath):
            return joint_digest(repr(value))
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            try:
                digest = self._digest_anew(value)
            except Exception:  # it cannot be copied, or is nested too deeply
                digest = UNKNOWN
            self._seen[id(value)] = value, digest
        return self._seen[id(value)][1]

    def _digest_anew(self, value: Any) -> str:
        if is_tensor(value):
            flat = value.detach().cpu().contiguous().reshape(-1).view(sys.modules["torch"].uint8)
            return _array_digest(str(value.dtype), value.shape, flat.numpy())
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return _array_digest(str(value.dtype), value.shape, value.ravel().view(np.uint8))
        if isinstance(value, set | frozenset):
            return joint_digest(*sorted(map(self._digest, value)))
        return joint_digest(*map(self._digest, self._contents(value)))

    def _contents(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple):
            return [type(value).__name__, *value]
        if type(value) is dict or isinstance(value, MappingProxyType):
            return ["dict", *value.keys(), *value.values()]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if inspect.isclass(value):
            if is_users(value.__module__):
                self._classes.append(value)
                return [value.__qualname__, *value.__bases__]
            return [value.__module__, value.__qualname__]
        if isinstance(value, FunctionType):
            return _function_contents(value)
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if _is_plain_instance(value):
            return [type(value), _attributes(value)]
        if isinstance(value, cached_property):
            return [value.func]
        if "__wrapped__" in dir(value):  # a static method, or a function with a cache
            return [value.__wrapped__]
        if isinstance(value, MemberDescriptorType | GetSetDescriptorType):
            return [value.__name__]
        if type(value).__module__ in _INERT_MODULES:
            return []
        if type(value).__module__.startswith("torch.jit"):  # which refuses to be pickled
            return [value.code, dict(value.state_dict())]
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _array_digest(kind: str, shape: tuple[int, ...], flat_bytes: Any) -> str:
    return joint_digest(kind, tuple(shape), hashlib.sha256(flat_bytes).hexdigest())


def is_users(module_name: str) -> bool:
    """Whether a module is from outside robomem, Python and the installed packages."""
    module = sys.modules.get(module_name)
    if file := getattr(module, "__file__", None):
        return not is_library_file(file)
    return module is None or module_name == "__main__"


def _is_plain_instance(value: Any) -> bool:
    """Whether it is of a user's class, and all of its state is in its attributes."""
    kind = type(value)
    is_native = any(base.__module__ == "builtins" for base in kind.__mro__[:-1])
    return is_users(kind.__module__) and not is_native and kind.__new__ is object.__new__


def _attributes(value: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(value)
    named, slots = state if isinstance(state, tuple) else (state, None)
    return dict(sorted({**(named or {}), **(slots or {})}.items()))


def _function_contents(function: FunctionType) -> list[Any]:
    """A library's function is known by its name, but it may wrap one of the user's."""
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    if is_library_file(function.__code__.co_filename):
        wrapped = [cell for cell in cells if isinstance(cell, (FunctionType, *_PLAIN))]
        return [function.__module__, function.__qualname__, *wrapped]
    defaults = function.__defaults__, function.__kwdefaults__
    return [function.__code__, *defaults, cells, globals_used(function)]


def globals_used(function: FunctionType) -> list[Any]:
    """The global variables that a function reads, in its own module or in another of the user's."""
    names, attributes = _names_in(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [vars(one) for one in used if isinstance(one, ModuleType) and is_users(one.__name__)]
    return used + [module[name] for module in modules for name in attributes if name in module]


@lru_cache(maxsize=4096)
def _names_in(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that it or its inner functions load, and every name that they use."""
    codes = [code]
    for outer in codes:
        codes += [constant for constant in outer.co_consts if isinstance(constant, CodeType)]
    steps = (step for one in codes for step in dis.get_instructions(one))
    loaded = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    return list(loaded), list(dict.fromkeys(name for one in codes for name in one.co_names))
