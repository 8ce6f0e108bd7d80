"""An output folder that the same command can resume, and that no other command can spoil."""

import fcntl
import json
import os
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.core.json_files import parse_json

SETTINGS_FILE = "settings.json"
JOURNAL_FILE = "episodes.jsonl"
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

    def append(self, record: Mapping[str, Any]) -> None:
        """Add a line. Write the job's other files first: this line is what marks it finished."""
        with (self.path / self.journal).open("a", encoding="utf-8") as journal:
            journal.write(json.dumps(record) + "\n")
            journal.flush()
            os.fsync(journal.fileno())


@contextmanager
def claim_folder(
    path: Path, kind: str, settings: Mapping[str, Any], journal: str = JOURNAL_FILE
) -> Iterator[OutputFolder]:
    """Lock `path` for writing. It must be new, empty, or begun with the same JSON `settings`.

    A folder in which no job finished takes new settings, so a mistyped command can be corrected.
    """
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = os.open(path, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"Cannot use {path} as the output folder: {error.strerror}.") from error
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"Another robomem command is writing to {path}.") from error
        folder = OutputFolder(path, journal)
        _begin_or_resume(folder, kind, json.loads(json.dumps(settings)))
        yield folder
    finally:
        os.close(lock)


def _begin_or_resume(folder: OutputFolder, kind: str, settings: dict[str, Any]) -> None:
    file = folder.path / SETTINGS_FILE
    if file.exists():
        saved = folder.settings(kind)
        if any(True for _ in folder.records()):
            _refuse_differences(folder.path, saved, settings)
            _mend_last_line(folder.path / folder.journal)
            return
    elif any(not entry.match(".settings.*.partial.json") for entry in folder.path.iterdir()):
        raise InputError(
            f"{folder.path} holds files that robomem did not write. Choose a new or empty folder."
        )
    write_json(file, {"robomem": kind, **settings})
    (folder.path / folder.journal).write_bytes(b"")


def _refuse_differences(path: Path, saved: dict[str, Any], settings: dict[str, Any]) -> None:
    if lines := list(_differences("", saved, settings)):
        if len(lines) > _MAX_DIFFERENCES_SHOWN:
            lines[_MAX_DIFFERENCES_SHOWN:] = [f"  and {len(lines) - _MAX_DIFFERENCES_SHOWN} more"]
        advice = "Repeat the first command to resume it, or choose another --out."
        raise InputError("\n".join([f"{path} was begun with other settings:", *lines, advice]))


def _differences(name: str, saved: Any, given: Any) -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(given, dict):
        for key in {**saved, **given}:
            inner = f"{name}.{key}" if name else key
            if key in saved and key in given:
                yield from _differences(inner, saved[key], given[key])
            else:
                yield f"  {inner}: {'left out' if key in saved else 'added'} now"
    elif saved != given:
        brief = reprlib.Repr()
        brief.maxstring = 120
        yield f"  {name}: was {brief.repr(saved)}, now {brief.repr(given)}"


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
