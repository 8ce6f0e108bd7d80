"""Running an export: check every episode, then write them in parallel, resumably."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from robomem.core.errors import InputError, RobomemError
from robomem.data.dataset import sound_episodes
from robomem.data.writer import Writer
from robomem.jobs.folder import claim_folder
from robomem.jobs.pool import run_jobs
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure

_SECONDS_FOR_AN_EPISODE = 3600.0


def add_episodes(
    writer: Writer, indices: Sequence[int], skip_bad: bool = False, with_prompts: bool = False
) -> dict[str, Any]:
    """Check those episodes and add them to the writer. Return settings that identify them.

    Their prompts count too `with_prompts`, for when the user has given them.
    """
    if writer.out.resolve().is_relative_to(writer.dataset.root.resolve()):
        raise InputError(f"{writer.out} is inside the source, which an export never changes.")
    content = hashlib.sha256()

    def add(index: int) -> None:
        episode = writer.add(index)
        content.update(repr((episode.name, episode.subtasks, episode.keyframes)).encode())
        content.update(episode.actions.tobytes())
        if with_prompts:
            content.update(repr(episode.prompts).encode())

    with closing(writer.dataset):  # the workers draw with scenes of their own
        sound_episodes(track(indices, "Checking", len(indices)), add, skip_bad)
    return {"episodes": len(writer.indices), "content": content.hexdigest()[:16]}


def export(writer: Writer, settings: Mapping[str, Any], workers: int = 1) -> None:
    """Write the episodes that were added. Only equal `settings` resume a folder."""
    if workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}.")
    out, count = writer.out, len(writer.indices)
    with claim_folder(out, "export", settings) as folder:
        records = list(folder.records())
        if not records:
            # From here on files appear, so other settings must not take the folder over.
            folder.append({"begun": True})
        for leftover in out.rglob(".*.[0-9]*.partial.*"):
            leftover.unlink()  # a killed export's scratch file, which LeRobot would try to load
        whole = {
            record["number"]
            for record in records
            if "number" in record and all((out / file).exists() for file in record["files"])
        }
        waiting = [number for number in range(count) if number not in whole]
        results = run_jobs(partial(_writing, writer), waiting, workers, _SECONDS_FOR_AN_EPISODE)
        with closing(results):
            for number, files in track(results, "Writing", count, len(whole)):
                episode = writer.episode(number)
                if isinstance(files, JobFailure):
                    raise RobomemError(f"Could not export {episode.name}: {files.reason}")
                names = [file.relative_to(out).as_posix() for file in files]
                origin = {"task": episode.task, "seed": episode.seed}
                folder.append({"number": number, **origin, "files": names})
        writer.finish()


@contextmanager
def _writing(writer: Writer) -> Iterator[Callable[[int], list[Path]]]:
    with closing(writer.dataset), warnings.catch_warnings(action="ignore", category=UserWarning):
        yield writer.write  # whose warnings were given when the episodes were checked
