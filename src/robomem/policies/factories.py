"""Calling a function or class that a user names as FILE.py:FACTORY or MODULE:FACTORY."""

import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from robomem.clients.openpi_client import is_address
from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError, unknown_choice
from robomem.models.checkpoint import is_checkpoint_folder
from robomem.models.flow.checkpoint import FLOW
from robomem.policies.remote_policy import RemoteOptions, RemotePolicy
from robomem.policies.user_policy import seed_global_generators

DEFAULT_FACTORY = "build_adapter"


def source_and_factory(name: str) -> tuple[str, str]:
    source, colon, factory = name.rpartition(":")
    if colon and not factory.endswith(".py"):
        return source, factory or DEFAULT_FACTORY
    return name, DEFAULT_FACTORY


def names_an_executor(name: str) -> bool:
    return name == FLOW or is_checkpoint_folder(name)


def files_named(*names: str) -> list[Path]:
    """The files and folders that policies' names stand for, as paths or as modules."""
    sources = [source_and_factory(name)[0] for name in names]
    paths = [path for one in sources for path in (one, f"{one.replace('.', '/')}.py")]
    return [Path(path) for path in paths if Path(path).exists()]


def search_working_directory() -> None:
    """Let `module:factory` name a module in the working directory, as `python -m` would."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def load_factory(name: str) -> Callable[[Mapping[str, Any]], Any]:
    """Import it once. The result takes the factory's arguments, as often as is needed."""
    if names_an_executor(name):
        from robomem.models.flow.executor import FlowExecutor

        return lambda _: FlowExecutor.load(name)
    source, factory = source_and_factory(name)
    search_working_directory()
    with _blamed_on(name):
        module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
    if not callable(getattr(module, factory, None)):
        defined_there = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(f"In {source}: {unknown_choice('factory', factory, defined_there)}")

    def call(arguments: Mapping[str, Any]) -> Any:
        with _blamed_on(name):
            return getattr(module, factory)(**arguments)

    return call


def call_factory(name: str, arguments: Mapping[str, Any]) -> Any:
    factory = load_factory(name)
    seed_global_generators(0)
    return factory(arguments)


def build_policy(
    name: str, arguments: Mapping[str, Any], replan: int | None, control_hz: float = CONTROL_HZ
) -> Any:
    """An object that has `act`, or else a RoboMemArena adapter."""
    if is_address(name):
        return RemotePolicy(name, RemoteOptions.parse(arguments), replan, control_hz)
    return checked_policy(name, call_factory(name, arguments))


def checked_policy(name: str, policy: Any) -> Any:
    if isinstance(policy, type):
        raise InputError(f"{name} returned the class {policy.__name__}, not an instance.")
    if not hasattr(policy, "infer_actions") and not hasattr(policy, "act"):
        raise InputError(
            f"{name} returned a {type(policy).__name__}, which has neither "
            "act(observation) nor infer_actions(obs, prompt, resize_size)."
        )
    return policy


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
