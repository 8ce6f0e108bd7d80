"""Finding an episode's rows and frames in a LeRobot dataset's files, as LeRobot does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from robomem.core.conventions import Array
from robomem.data.dataset import DamagedDataError, reading, warn_of_ignored
from robomem.data.episode import uneven
from robomem.data.lerobot import layout
from robomem.data.lerobot.metadata import read_episode_rows, read_info
from robomem.data.lerobot.rows import numbers_of

# Ten times LeRobot's own, which float32 timestamps exceed after half an hour.
DEFAULT_TOLERANCE = 1e-3
_READ_BUFFER_BYTES = 1 << 16


class EpisodeFiles:
    """Episodes are numbered from 0, and columns go by their names after `rename`."""

    def __init__(self, root: Path, rename: Mapping[str, str]) -> None:
        self.root, self.info = root, read_info(root)
        self.rows = read_episode_rows(root, self.info)
        names = layout.renamed(self.info.features, rename)
        self.features = {names[old]: one.model_dump() for old, one in self.info.features.items()}
        self.stored_names = {new: old for old, new in names.items()}
        self._uneven_times: dict[int, Array | None] = {}
        self._located = self._locate_rows()

    def batches(self, index: int, columns: Sequence[str], rows: int) -> Iterator[pa.RecordBatch]:
        """Stream one episode's rows out of files that may hold many episodes."""
        number, length = self.rows[index]["episode_index"], self.rows[index]["length"]
        stored, found = [self.stored_names.get(name, name) for name in columns], 0
        for path in self.data_paths(index):
            for batch in _batches_of(path, number, stored, rows):
                found += len(batch)
                yield batch.rename_columns(list(columns))
        if found == length and number in self._located:
            found = self._located[number].total()  # more, if its rows are repeated further on
        if found != length or not found:
            raise DamagedDataError(
                f"{self.data_path(index)} holds {found} frames of episode {number}, not {length}."
            )

    def table(self, index: int, columns: Sequence[str]) -> pa.Table:
        return pa.Table.from_batches(list(self.batches(index, columns, rows=1024)))

    def numbers(self, index: int, table: pa.Table, column: str | None) -> Array:
        """A column as (rows, n), or as (rows, 0) if there is none."""
        if column is None or column not in table.column_names:
            return np.zeros((len(table), 0))
        try:
            return numbers_of(table[column], prod(self.features.get(column, {}).get("shape") or ()))
        except (ValueError, TypeError) as error:
            raise DamagedDataError(
                f"{column} in {self.data_path(index)} is not equally many numbers in each row."
            ) from error

    def undeclared_columns(self, index: int) -> list[str]:
        path = self.data_path(index)
        with reading(path, pa.ArrowException):
            names = pq.read_schema(path.absolute()).names
        return [name for name in names if name not in (*self.info.features, *layout.BOOKKEEPING)]

    def times(self, index: int) -> Array:
        """Each row's timestamp, in seconds from the start of the episode's video."""
        if index not in self._uneven_times:
            times = self.numbers(index, self.table(index, ["timestamp"]), "timestamp")
            self._uneven_times[index] = uneven(times.ravel(), self.info.fps)
        kept = self._uneven_times[index]
        return np.arange(self.rows[index]["length"]) / self.info.fps if kept is None else kept

    def video(self, index: int, key: str) -> tuple[Path, Array]:
        """A camera's file, and the time in it of each of the episode's rows."""
        row, stored, times = self.rows[index], self.stored_names[key], self.times(index)
        where = f"episode {row['episode_index']} in {self.data_path(index)}"
        if len(wrong := np.flatnonzero(~(np.diff(times, prepend=-np.inf) > 0))):
            raise DamagedDataError(f"The timestamp of {where} does not ascend at row {wrong[0]}.")
        start = row.get(f"videos/{stored}/from_timestamp") if self.info.version == "v3.0" else 0
        if start is None:
            raise DamagedDataError(f"Episode {index} of {self.root} lacks the camera {stored}.")
        stop = row.get(f"videos/{stored}/to_timestamp")
        # Past these bounds a shared file shows another episode.
        if times[0] < -DEFAULT_TOLERANCE or (
            stop is not None and start + times[-1] > stop - DEFAULT_TOLERANCE
        ):
            raise DamagedDataError(
                f"The timestamps of {where} run from {times[0]:.3f} to {times[-1]:.3f} s, outside "
                f"its video of {stored}" + (f", which lasts {stop - start:.3f} s." if stop else ".")
            )
        template = self.info.video_path or layout.VIDEO_PATHS[self.info.version]
        return self._path(template, index, f"videos/{stored}", stored), start + times

    def data_paths(self, index: int) -> list[Path]:
        located = self._located.get(self.rows[index]["episode_index"])
        return list(located) if located else [self._listed_path(index)]

    def data_path(self, index: int) -> Path:
        return self.data_paths(index)[0]

    def _locate_rows(self) -> dict[int, Counter[Path]]:
        """Count each episode's rows in each file, if any file is not as the metadata lists it.

        LeRobot reads all files as one table, so it never notices a wrong `data/file_index`, and
        its converter from v2.1 wrote some.
        """
        listed: Counter[Path] = Counter()
        for index, row in enumerate(self.rows):
            listed[self._listed_path(index)] += row["length"]
        pattern = re.sub(r"(\{[^}]*\})+", "*", self._data_template)
        paths = sorted(path for path in self.root.glob(pattern) if not path.name.startswith("."))
        if self.info.version == "v2.1":  # which has a file for each episode
            warn_of_ignored(set(paths) - listed.keys(), "meta/episodes.jsonl has no line for it")
            return {}
        located: dict[int, Counter[Path]] = defaultdict(Counter)
        if any(_row_count(path) != listed[path] for path in paths):
            for path in paths:
                with suppress(OSError, pa.ArrowException, KeyError):  # reported with its episode
                    column = pq.ParquetFile(path.absolute()).read(["episode_index"])
                    for tally in pc.value_counts(column["episode_index"]).to_pylist():
                        located[tally["values"]][path] = tally["counts"]
        unlisted = located.keys() - {row["episode_index"] for row in self.rows}
        names = (f"the rows of episode {number} in {min(located[number])}" for number in unlisted)
        warn_of_ignored(names, "meta/episodes does not list it, as after an interrupted recording")
        return dict(located)

    @property
    def _data_template(self) -> str:
        return self.info.data_path or layout.DATA_PATHS[self.info.version]

    def _listed_path(self, index: int) -> Path:
        return self._path(self._data_template, index, "data")

    def _path(self, template: str, index: int, prefix: str, video_key: str = "") -> Path:
        row = self.rows[index]
        number = row["episode_index"]
        place = {name: row.get(f"{prefix}/{name}") for name in ("chunk_index", "file_index")}
        place |= {"episode_index": number, "episode_chunk": number // self.info.chunks_size}
        with reading(self.root / "meta" / "info.json", LookupError, ValueError, TypeError):
            return self.root / template.format(video_key=video_key, **place)


def _row_count(path: Path) -> int | None:
    with suppress(OSError, pa.ArrowException):
        return int(pq.read_metadata(path.absolute()).num_rows)
    return None


def _batches_of(path: Path, number: int, columns: list[str], rows: int) -> Iterator[pa.RecordBatch]:
    with (
        reading(path, pa.ArrowException),
        pq.ParquetFile(path.absolute(), buffer_size=_READ_BUFFER_BYTES, pre_buffer=False) as file,
    ):
        wanted, has_begun = ["episode_index", *columns], False
        if missing := set(wanted) - set(file.schema_arrow.names):
            raise DamagedDataError(f"{path} lacks {min(missing)}, which meta/info.json declares.")
        groups = _row_groups_with(file.metadata, number)
        for batch in file.iter_batches(rows, groups, wanted, use_threads=False):
            if own := batch.filter(pc.equal(batch["episode_index"], number)):
                has_begun = True
                yield own.select(columns)
            elif has_begun:
                break  # an episode's rows lie together


def _row_groups_with(metadata: pq.FileMetaData, episode_index: int) -> list[int]:
    paths = [metadata.schema.column(number).path for number in range(metadata.num_columns)]
    column = paths.index("episode_index")
    groups = []
    for group in range(metadata.num_row_groups):
        span = metadata.row_group(group).column(column).statistics
        if span is None or not span.has_min_max or span.min <= episode_index <= span.max:
            groups.append(group)
    return groups
