"""Watching a process, to learn what a user's parts load while they are built and while they play.

Python's audit hook reports every file that Python code opens, every folder that it lists and every
server that it connects to. A file that compiled code opens, as safetensors and HDF5 do, is found by
its name instead: among a part's arguments, or in the text of the user's modules.
"""

import os
import re
import socket
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import source_from_cache
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from types import FrameType, ModuleType
from typing import Any, NamedTuple, Self

from robomem.core.fingerprint import UNKNOWN, file_digest, is_library_file

MOST_FILES = 2000  # of a folder that an argument names. A larger one cannot be checked.
_ALWAYS_HASHED = 1 << 20  # bytes. A small file can be rewritten within one tick of the clock.

_READ_NATIVELY = re.compile(r"\w\.(safetensors|onnx|h5|hdf5|pt|pth|jit|gguf|tflite|engine|pb|db)$")
_MODEL_FOLDER_FILES = ("config.json", "adapter_config.json")  # beside a hub model's weights
_SYSTEM_OR_CACHE = re.compile(
    r"^/(proc|sys|etc|run/secrets|usr/(lib|lib64|share))/|\.(pyc|nbi|nbc|lock)$"
    r"|/(\.git|\.triton|torchinductor_[^/]*|\.?matplotlib|huggingface/(token|modules))(/|$)"
)
_TEXT = re.compile(r"""(?<=["'}])[^"'{}\n]{1,200}(?=["'{])""")  # an f-string gives its pieces
_IMPORT = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)
_VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()\s*["'](\w+)""")
# Secrets, and variables that say where a job runs.
_NOT_A_SETTING = re.compile(
    r"KEY|TOKEN|SECRET|PASSW|LICEN|RANK|THREADS|PROXY|DISPLAY|^(CUDA|SLURM|MASTER)"
)
# These name their model in every request, and so it is known by that name.
_NAMING_CLIENTS = ("robomem.clients.chat", "huggingface_hub", "openai", "anthropic")
_HTTPS_PORT = 443
_IMPORT_SYSTEM = ("importlib", "_frozen_importlib", "pkgutil", "pkg_resources")  # it lists folders


class FileState(NamedTuple):
    digest: str
    stamp: str  # its size and times, which show without reading it that it has not been touched


class Loaded(NamedTuple):
    """What a process has loaded since it last reported."""

    files: dict[str, FileState]  # by their path from the working directory, if they lie under it
    written: set[str]  # the files that are its outputs
    others: set[tuple[str, str]]  # a kind and a name: a package, variable, folder or server


def state_of(path: Path, known: FileState | None = None) -> FileState | None:
    """A file's state, or None if there is none. A large file that is untouched is not read."""
    with suppress(OSError):
        if stamp := _stamp(path):
            if known and known.stamp == stamp and path.stat().st_size > _ALWAYS_HASHED:
                return known
            return FileState(file_digest(path), stamp)
    return None


class Watch:
    """A context manager, which can be sent to a worker before it is entered.

    Args:
        names: Texts that may name files or folders which a part reads, or the module of a part.
        known: Files that need not be hashed again while their stamps are the same.
        ignored: Folders that are no part's, such as that of the job's results.
    """

    def __init__(
        self, names: Iterable[str], known: Mapping[str, FileState], ignored: Iterable[Path]
    ) -> None:
        self._names, self._known = list(names), dict(known)
        self._ignored = [_absolute(folder) for folder in ignored]
        self._opened: dict[str, str] = {}  # each file's stamp when it was opened
        self._reported: dict[str, str] = {}
        self._written: set[str] = set()
        self._reported_written: set[str] = set()
        self._listed: set[Path] = set()
        self._others: set[tuple[str, str]] = set()
        self._modules: set[str] = set()
        self._reporter: int | None = None  # the thread, while it reads files to hash them

    def __enter__(self) -> Self:
        _install_hook()
        self._home = Path.cwd()
        main = getattr(sys.modules["__main__"], "__file__", None)
        # A script that calls robomem changes for other reasons. Its objects are known by value.
        self._script = Path(main).absolute() if main and not is_library_file(main) else None
        for name in self._names:
            self._add_named(name)
        if self._script and self._script.is_file():
            self._read_source(self._script)
        _watches.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _watches.remove(self)

    def report(self) -> Loaded:
        self._reporter = threading.get_ident()
        try:
            self._add_modules()
            files = {}
            while self._opened:
                path, stamp = self._opened.popitem()
                is_new = self._reported.get(path) != stamp and path not in self._written
                self._reported[path] = stamp
                if is_new and (state := self._examine(Path(path), stamp)):
                    files[self._name_of(path)] = state
            others, self._others = self._others, set()
            written = {self._name_of(path) for path in self._written - self._reported_written}
            self._reported_written |= self._written
            return Loaded(files, written, others)
        finally:
            self._reporter = None

    def note(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        """Take an event of the audit hook."""
        if self._reporter == threading.get_ident():
            return
        if event == "socket.connect":
            self._note_server(arguments[0], arguments[1], caller)
        elif isinstance(name := arguments[event == "os.rename"], str | bytes | os.PathLike):
            path = _absolute(os.fsdecode(name))
            if event == "os.rename" or (event == "open" and _is_for_writing(arguments[2])):
                self._add_output(path)
            elif event == "open":
                if not is_library_file(path):
                    self._add_file(source_from_cache(path) if path.endswith(".pyc") else path)
            elif not next(_callers(caller)).startswith(_IMPORT_SYSTEM):
                self._listed.add(Path(path))

    def _note_server(self, link: socket.socket, address: Any, caller: FrameType) -> None:
        if link.type == socket.SOCK_STREAM and isinstance(address, tuple):
            is_named = any(name.startswith(_NAMING_CLIENTS) for name in _callers(caller))
            if address[1] != _HTTPS_PORT and not is_named:
                self._others.add(("server", f"{address[0]}:{address[1]}"))

    def _add_file(self, name: str | Path) -> None:
        path = Path(_absolute(name))
        if self._is_a_users(path) and (stamp := _stamp(path)):
            self._opened.setdefault(str(path), stamp)

    def _add_output(self, path: str) -> None:
        if self._is_a_users(Path(path)) and not is_library_file(path):
            self._written.add(path)

    def _is_a_users(self, path: Path) -> bool:
        is_ours = path == self._script or any(map(path.is_relative_to, self._ignored))
        return not (is_ours or _SYSTEM_OR_CACHE.search(path.as_posix()))

    def _add_named(self, name: str) -> None:
        if module := re.fullmatch(r"(\w+)[\w.]*(?<!\.py):\w+", name):
            self._add_packages([module[1]])
        path = Path(_absolute(os.path.expanduser(name)))  # noqa: PTH111  # which never raises
        if _stamp(path) and path.stat().st_size:  # an empty one is a signal, with nothing to load
            self._add_file(path)
        elif os.path.isdir(path) and not self._home.is_relative_to(path):  # noqa: PTH112
            files = list(islice(_files_under(path), MOST_FILES + 1))
            if len(files) > MOST_FILES:
                self._others.add(("large folder", name))
            for file in files if len(files) <= MOST_FILES else ():
                self._add_file(file)

    def _add_modules(self) -> None:
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            if isinstance(module := sys.modules.get(name), ModuleType):
                file = object.__getattribute__(module, "__dict__").get("__file__")  # none is woken
                if isinstance(file, str) and not is_library_file(file):
                    self._add_file(file)

    def _examine(self, path: Path, stamp: str) -> FileState | None:
        """Hash a file, and follow it to what else it suggests that the part has loaded."""
        state = state_of(path, self._known.get(self._name_of(str(path))))
        if state is None:
            return None
        if path.suffix == ".py":
            self._read_source(path)
        elif path.name in _MODEL_FOLDER_FILES and "snapshots" not in path.parts:
            for weights in path.parent.glob("*.safetensors"):  # a snapshot of the hub never changes
                self._add_file(weights)
        for inner in (path, *path.parents) if path.suffix != ".py" else ():
            if inner.parent in self._listed:  # as when it takes the newest checkpoint
                pattern = inner.with_name(f"*{inner.suffix}")
                self._others.add(("folder", self._name_of(str(pattern))))
        return state if state.stamp == stamp else FileState(UNKNOWN, stamp)

    def _read_source(self, path: Path) -> None:
        source = path.read_text(encoding="utf-8", errors="replace")
        self._add_packages(_IMPORT.findall(source))
        variables = (name for name in _VARIABLE.findall(source) if not _NOT_A_SETTING.search(name))
        self._others.update(("variable", name) for name in variables)
        texts = {*_TEXT.findall(source), *self._names}
        if files := [text for text in texts if _READ_NATIVELY.search(text)]:
            starts = [self._home, path.parent, path.parent.parent]
            inner = (start / one for start in starts for text in texts for one in _readings(text))
            for folder in {*starts, *filter(os.path.isdir, inner)}:
                for name in (one for file in files for one in _readings(file)):
                    self._add_file(folder / name)

    def _add_packages(self, modules: Iterable[str]) -> None:
        for module in set(modules) - sys.stdlib_module_names - {"robomem"}:
            self._others.update(("package", name) for name in _packages_with(module))

    def _name_of(self, path: str) -> str:
        is_inside = Path(path).is_relative_to(self._home)
        return (Path(path).relative_to(self._home) if is_inside else Path(path)).as_posix()


_watches: list[Watch] = []
_EVENTS = frozenset({"open", "os.rename", "os.listdir", "os.scandir", "socket.connect"})


@cache
def _install_hook() -> None:
    """Once, since a hook cannot be removed."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS:
        for watch in _watches:
            with suppress(OSError, ValueError):  # a bad name is for `open` itself to refuse
                watch.note(event, arguments, sys._getframe(1))


def _callers(frame: FrameType) -> Iterator[str]:
    """The modules of the calls that led to `frame`, innermost first."""
    return (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))


def _is_for_writing(flags: int) -> bool:
    return bool(flags & (os.O_WRONLY | os.O_CREAT))


def _absolute(name: str | Path) -> str:
    """Links are not followed, so that one which is pointed at another file is noticed."""
    return os.path.abspath(name)  # noqa: PTH100


def _stamp(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if S_ISREG((about := path.stat()).st_mode):
            return f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
    return None


def _readings(text: str) -> set[str]:
    """A piece of a path may be absolute, or follow another piece."""
    return {os.path.expanduser(text), text.lstrip("/")}  # noqa: PTH111


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


@cache
def _packages_with(module: str) -> list[str]:
    """The installed packages that hold a module: the one of its name, or any built locally."""
    with suppress(metadata.PackageNotFoundError):
        return [metadata.distribution(module).name]
    local = (one for one in metadata.distributions() if one.read_text("direct_url.json"))
    listed = re.compile(rf"^{module}[/.]", re.MULTILINE)
    return [one.name for one in local if listed.search(one.read_text("RECORD") or "")]
