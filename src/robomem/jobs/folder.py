"""An output folder that the same command can resume, and that no other command can spoil."""

import json
import os
import reprlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from robomem.core.errors import InputError
from robomem.core.files import write_json, write_text
from robomem.core.json_files import parse_json

SETTINGS_FILE = "settings.json"
JOURNAL_FILE = "episodes.jsonl"
LOCK_FILE = ".robomem.lock"
_MAX_DIFFERENCES_SHOWN = 8


@dataclass(frozen=True)
class OutputFolder:
    """A folder with its settings and a journal that has one JSON object for each finished job."""

    path: Path
    journal: str = JOURNAL_FILE

    def settings(self, kind: str) -> dict[str, Any]:
        """Read the settings, checking that this is a robomem folder of that kind."""
        file = self.path / SETTINGS_FILE
        problem = f"{self.path} is not a robomem {kind} folder"
        try:
            saved = parse_json(file.read_bytes())
        except OSError as error:
            raise InputError(f"{problem}: cannot read {file} ({error.strerror}).") from error
        except ValueError as error:
            raise InputError(f"{problem}: {file} is not JSON ({error}).") from error
        if not isinstance(saved, dict) or saved.pop("robomem", None) != kind:
            raise InputError(f"{problem}: {file} describes something else.")
        return saved

    def records(self) -> Iterator[dict[str, Any]]:
        """Stream the journal, leaving out a last line that a kill cut short."""
        journal = self.path / self.journal
        if not journal.exists():
            return
        with journal.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if (record := _parse(line)) is not None:
                    yield record
                elif line.endswith(b"\n") and line.strip():
                    raise InputError(f"Line {number} of {journal} is damaged. Delete that line.")

    @property
    def has_records(self) -> bool:
        return any(True for _ in self.records())

    def save_settings(self, kind: str, settings: Mapping[str, Any]) -> None:
        write_json(self.path / SETTINGS_FILE, {"robomem": kind, **settings})

    def keep_records(self, is_kept: Callable[[dict[str, Any]], bool]) -> None:
        """Drop the other lines from the journal, so that their jobs are done again."""
        lines = (json.dumps(record) + "\n" for record in self.records() if is_kept(record))
        write_text(self.path / self.journal, "".join(lines))

    def append(self, record: Mapping[str, Any]) -> None:
        """Add a line. Write the job's other files first: this line is what marks it finished."""
        with (self.path / self.journal).open("a", encoding="utf-8", newline="") as journal:
            journal.write(json.dumps(record) + "\n")
            journal.flush()
            os.fsync(journal.fileno())


@contextmanager
def claim_folder(
    path: Path,
    kind: str,
    settings: Mapping[str, Any],
    journal: str = JOURNAL_FILE,
    changeable: Collection[str] = (),
) -> Iterator[OutputFolder]:
    """Lock `path` for writing. It must be new, empty, or begun with the same JSON `settings`.

    A folder in which no job finished takes new settings, so a mistyped command can be corrected.
    The settings whose dotted names are in `changeable` are left for the caller to compare and save.
    """
    with locked(path):
        folder = OutputFolder(path, journal)
        _begin_or_resume(folder, kind, json.loads(json.dumps(settings)), changeable)
        yield folder


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Make the folder, and keep other commands from writing to it."""
    lock = FileLock(path / LOCK_FILE, blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another robomem command is writing to {path}.") from error
    except OSError as error:
        raise InputError(f"Cannot use {path} as the output folder: {error.strerror}.") from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and filelock removes it there
            (path / LOCK_FILE).unlink()
        lock.release()


def listed(reasons: Sequence[str]) -> str:
    """The first few reasons for a refusal, as indented lines."""
    more = len(reasons) - _MAX_DIFFERENCES_SHOWN
    lines = [*reasons[:_MAX_DIFFERENCES_SHOWN], *[f"and {more} more"] * (more > 0)]
    return "\n".join(f"  {line}" for line in lines)


def _begin_or_resume(
    folder: OutputFolder, kind: str, settings: dict[str, Any], changeable: Collection[str]
) -> None:
    if (folder.path / SETTINGS_FILE).exists():
        saved = folder.settings(kind)
        if folder.has_records:
            if reasons := list(_differences("", saved, settings, changeable)):
                raise InputError(
                    f"{folder.path} was begun with other settings:\n{listed(reasons)}\n"
                    "Repeat the first command to resume it, or choose another --out."
                )
            _mend_last_line(folder.path / folder.journal)
            return
    elif not all(map(_is_scratch, folder.path.iterdir())):
        raise InputError(
            f"{folder.path} holds files that robomem did not write. Choose a new or empty folder."
        )
    folder.save_settings(kind, settings)
    (folder.path / folder.journal).write_bytes(b"")


def _is_scratch(entry: Path) -> bool:
    return entry.name == LOCK_FILE or entry.match(".settings.*.partial.json")


def _differences(name: str, saved: Any, given: Any, ignored: Collection[str]) -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(given, dict):
        for key in {**saved, **given}:
            inner = f"{name}.{key}" if name else key
            if inner in ignored:
                continue
            if key in saved and key in given:
                yield from _differences(inner, saved[key], given[key], ignored)
            else:
                yield f"{inner}: {'left out' if key in saved else 'added'} now"
    elif saved != given:
        brief = reprlib.Repr()
        brief.maxstring = 120
        yield f"{name}: was {brief.repr(saved)}, now {brief.repr(given)}"


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        record = parse_json(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _mend_last_line(journal: Path) -> None:
    with journal.open("r+b") as stream:
        for line in stream:
            if line.endswith(b"\n"):
                continue
            if _parse(line) is None:
                stream.truncate(stream.tell() - len(line))
            else:
                stream.write(b"\n")
