"""Compiles functions with numba, and keeps their machine code in the user's cache folder.

Nothing is compiled with `fastmath`, so each operation is rounded by itself as IEEE 754 says, and
every processor gives the same bits.

numba's own cache goes stale when a function that was called from another file changes, and lets
several processes compile the same function at once. This one is keyed by all the source involved.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from numba.core import caching

from robomem.core.errors import RobomemError

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a function cannot allocate arrays, and counts no references to them.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_dispatchers: dict[Callable[..., Any], Any] = {}  # which own the machine code
_MOST_WAIT_SECONDS = 60
_SOURCE_ROOT = Path(__file__).parents[2]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on its first call. It runs without the GIL.

    Every later call must give arguments of the same types. They are not checked, which would take
    longer than a small frame does.
    """
    machine_code = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            machine_code = _load_or_compile(function, tuple(map(numba.typeof, arguments)))
        return machine_code(*arguments)

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Compile a function that only other compiled functions call, into each of them."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def _load_or_compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    if numba.config.DISABLE_JIT:
        raise RobomemError("Frames are drawn by compiled code. Unset NUMBA_DISABLE_JIT.")
    dispatcher = _dispatchers[function] = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _Cache(function)
        # One kind of lock leaves its file behind, which another kind would take for a held lock.
        name = f"{function.__name__}.{FileLock.__name__}.lock"
        with FileLock(Path(dispatcher._cache.cache_path, name), _MOST_WAIT_SECONDS):
            return dispatcher.compile(signature)
    except OSError:  # the folder cannot be written, or its lock is stuck
        dispatcher._cache = caching.NullCache()
        return dispatcher.compile(signature)


@cache
def _digest(source: Path) -> str:
    """Hash a file, and every module of `sim` that it imports names from, and so on."""
    text = source.read_text(encoding="utf-8")
    modules = re.findall(r"^from (robomem\.sim[\w.]+) import", text, re.MULTILINE)
    paths = (_SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py") for name in modules)
    imported = "".join(_digest(path) for path in paths if path.exists())
    return hashlib.sha256((text + imported).encode()).hexdigest()[:24]


class _Locator(caching._CacheLocator):
    """Gives each version of a source file a folder, which all installations share."""

    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> Self:
        locator = cls(source)
        locator.ensure_cache_path()
        return locator

    def get_cache_path(self) -> str:
        root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("robomem", appauthor=False)
        return str(Path(root, f"numba-{numba.__version__}", self.get_source_stamp()))

    def get_source_stamp(self) -> str:
        return _digest(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return "0"


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first set up its whole compiler, which takes longer than importing it."""
        return self._load_overload(signature, context)
