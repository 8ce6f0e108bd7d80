"""A user's own part: named as FILE.py:FACTORY or MODULE:FACTORY, or given as an object."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from inspect import isclass, isroutine
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, TypeAlias

from robomem.core.errors import InputError, unknown_choice
from robomem.core.fingerprint import file_digest, fingerprints, is_library_file, joint_digest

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
        return isclass(self.value) or isroutine(self.value) or isinstance(self.value, partial)

    @property
    def name(self) -> str:
        maker = self.value.func if isinstance(self.value, partial) else self.value
        maker = maker if hasattr(maker, "__qualname__") else type(maker)
        return f"{maker.__module__}:{maker.__name__}"

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return fingerprints(self.value)

    @property
    def digest(self) -> str:
        return joint_digest(*self.fingerprints.values())

    @property
    def factory(self) -> Any:
        return self.value

    def make(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.value(*arguments, **keywords) if self.takes_arguments else self.value


UserCode: TypeAlias = NamedCode | GivenCode


def parse_code(
    source: Any, role: str, valid_names: Sequence[str], arguments: Any = None
) -> UserCode:
    """Find the code of a part, such as a "planner". An error lists its other `valid_names` too."""
    if not isinstance(source, str):
        if arguments and not (code := GivenCode(source)).takes_arguments:
            raise InputError(f"{code.name} is already made, so it takes no arguments.")
        return GivenCode(source)
    if (file := _source_file(source)) is None:
        raise unknown_choice(role, source, [*valid_names, *FORMS])
    try:
        return NamedCode(source, file_digest(file))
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
    """Run a file as a script is run: it may import its neighbours."""
    folder = file.resolve().parent
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    name = f"robomem_user_{file.stem}"  # its own name could be that of a loaded module
    loader = SourceFileLoader(name, str(file.resolve()))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    sys.modules[name] = module = module_from_spec(spec)
    namesakes = {key: sys.modules.pop(key) for key in _namesakes_of_neighbours(folder)}
    try:
        # Not from its cached bytecode, which misses an edit made within a second of the last.
        exec(loader.source_to_code(file.read_bytes(), loader.path), vars(module))
    finally:
        sys.modules.update(namesakes)
    return module


def _namesakes_of_neighbours(folder: Path) -> list[str]:
    """The user's modules that would hide those here, such as another part's `model.py`."""
    hidden = set()
    for neighbour in iter_modules([str(folder)]):
        file = getattr(sys.modules.get(neighbour.name), "__file__", None)
        if file and not is_library_file(file):
            home = Path(file).resolve().parents[Path(file).stem == "__init__"]
            hidden |= {neighbour.name} if home != folder else set()
    return [name for name in sys.modules if name.partition(".")[0] in hidden - {"__main__"}]
