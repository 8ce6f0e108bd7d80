"""A user's own part: named as FILE.py:FACTORY or MODULE:FACTORY, or given as an object."""

import hashlib
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from inspect import isclass, isroutine
from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeAlias

import numpy as np

from robomem.agent.settings.fingerprint import fingerprint
from robomem.core.errors import InputError, unknown_choice

DEFAULT_FACTORY = "build_adapter"
FORMS = ("FILE.py:FACTORY", "MODULE:FACTORY")


@dataclass(frozen=True)
class NamedCode:
    """Nothing of it runs until `factory` is first asked for."""

    name: str
    digest: str = ""  # of its file
    takes_arguments = True

    @property
    def files(self) -> list[Path]:
        """Those that a worker on another machine needs."""
        source, _ = source_and_factory(self.name)
        paths = map(Path, (source, f"{source.replace('.', '/')}.py"))
        return [path for path in paths if path.exists()]

    @cached_property
    def factory(self) -> Callable[..., Any]:
        source, factory = source_and_factory(self.name)
        search_working_directory()
        with _blamed_on(self.name):
            module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
        if not callable(getattr(module, factory, None)):
            defined_there = [
                key
                for key, value in vars(module).items()
                if callable(value) and getattr(value, "__module__", None) == module.__name__
            ]
            raise InputError(f"In {source}: {unknown_choice('factory', factory, defined_there)}")
        return getattr(module, factory)

    def make(self, /, *arguments: Any, **keywords: Any) -> Any:
        factory = self.factory
        with _blamed_on(self.name):
            return factory(*arguments, **keywords)


@dataclass(frozen=True)
class GivenCode:
    """The part itself, or a class or function that makes one."""

    value: Any
    files = ()

    @property
    def takes_arguments(self) -> bool:
        return isclass(self.value) or isroutine(self.value)

    @property
    def name(self) -> str:
        maker = self.value if self.takes_arguments else type(self.value)
        return f"{maker.__module__}:{maker.__name__}"

    @property
    def digest(self) -> str:
        return fingerprint(self.value)

    def make(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.value(*arguments, **keywords) if self.takes_arguments else self.value


UserCode: TypeAlias = NamedCode | GivenCode


def parse_code(source: Any, role: str, other_choices: Sequence[str]) -> UserCode:
    """Find the code of a part, such as a "planner". An error lists its `other_choices` too."""
    if not isinstance(source, str):
        return GivenCode(source)
    if (file := _source_file(source)) is None:
        raise unknown_choice(role, source, [*other_choices, *FORMS])
    try:
        return NamedCode(source, hashlib.sha256(file.read_bytes()).hexdigest())
    except OSError as error:
        raise InputError(f"Cannot read the {role} file {file}: {error.strerror}.") from error


def require_methods(part: Any, name: str, *methods: str, advice: str = "") -> None:
    if isclass(part):
        raise InputError(f"{name} returned the class {part.__name__}, not an instance.")
    if lacking := [method for method in methods if not callable(getattr(part, method, None))]:
        what = f"{name} gave a {type(part).__name__}, which lacks the method {', '.join(lacking)}."
        raise InputError(f"{what} {advice}".strip())


def source_and_factory(name: str) -> tuple[str, str]:
    source, colon, factory = name.rpartition(":")
    if colon and not factory.endswith(".py"):
        return source, factory or DEFAULT_FACTORY
    return name, DEFAULT_FACTORY


def search_working_directory() -> None:
    """Let `module:factory` name a module in the working directory, as `python -m` would."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def seed_global_generators(seed: int) -> None:
    """Without this, a sampling policy's episode would depend on those its worker ran before."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@dataclass(frozen=True)
class GlobalGenerators:
    """The state of those that `seed_global_generators` seeds, less any GPU's."""

    python: tuple[Any, ...]
    numpy: tuple[Any, ...]
    torch: bytes | None

    @classmethod
    def save(cls) -> Self:
        kind, key, *rest = np.random.get_state()
        torch = sys.modules.get("torch")
        return cls(
            random.getstate(),
            (kind, np.asarray(key).tobytes(), *rest),
            torch.get_rng_state().numpy().tobytes() if torch else None,
        )

    def restore(self) -> None:
        random.setstate(self.python)
        kind, key, *rest = self.numpy
        np.random.set_state((kind, np.frombuffer(key, np.uint32).tolist(), *rest))
        if self.torch:
            torch = sys.modules["torch"]
            torch.set_rng_state(torch.frombuffer(bytearray(self.torch), dtype=torch.uint8))


def _source_file(name: str) -> Path | None:
    source, _ = source_and_factory(name)
    if source.endswith(".py"):
        return Path(source)
    search_working_directory()
    try:
        module = find_spec(source) if all(map(str.isidentifier, source.split("."))) else None
    except Exception as error:  # finding a module imports the packages above it
        raise InputError(f"Cannot import {source}: {type(error).__name__}: {error}") from error
    return Path(str(module.origin)) if module and module.has_location else None


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {name}:\n{traceback.format_exc()}".strip()) from error


def _import_file(file: Path) -> ModuleType:
    sys.path.insert(0, str(file.resolve().parent))  # as for a script: it may import its neighbours
    name = f"robomem_user_{file.stem}"  # its own name could be that of a loaded module
    loader = SourceFileLoader(name, str(file.resolve()))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    sys.modules[name] = module = module_from_spec(spec)
    loader.exec_module(module)
    return module
