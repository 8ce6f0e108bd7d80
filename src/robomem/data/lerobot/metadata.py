"""The files under meta/: tables in version 3 of the format, and JSON Lines in version 2."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from robomem.core.errors import InputError
from robomem.core.files import atomic_path, write_text
from robomem.core.json_files import JsonFile, read_json
from robomem.data.dataset import reading
from robomem.data.lerobot import layout
from robomem.data.lerobot.layout import Version


class _Feature(BaseModel):
    model_config = ConfigDict(extra="allow")

    dtype: str


class Info(JsonFile):
    """meta/info.json."""

    model_config = ConfigDict(extra="allow")

    codebase_version: str
    fps: PositiveFloat
    features: dict[str, _Feature]
    total_episodes: int = 0
    chunks_size: PositiveInt = layout.FILES_PER_CHUNK
    data_path: str | None = None
    video_path: str | None = None
    robot_type: str | None = None
    splits: dict[str, Any] | None = None

    @property
    def version(self) -> Version:
        """v2.0 differs from v2.1 only in its statistics."""
        return "v3.0" if self.codebase_version.startswith("v3.") else "v2.1"


def read_info(root: Path) -> Info:
    path = root / "meta" / "info.json"
    content = read_json(path)
    version = content.get("codebase_version") if isinstance(content, dict) else None
    if not str(version).startswith(("v2.", "v3.")):
        raise InputError(f"{path} is of LeRobot format {version}, and robomem reads v2 and v3.")
    if (storage := content.get("storage_format")) not in (None, "lerobot"):
        raise InputError(f"{path} keeps its rows in {storage}, and robomem reads Parquet.")
    return Info.read(path)


def read_episode_rows(root: Path, info: Info) -> list[dict[str, Any]]:
    """Each episode's description, in order and without its statistics."""
    required = ["episode_index", "tasks", "length"]
    if info.version == "v2.1":
        source = root / "meta" / "episodes.jsonl"
        rows = _read_lines(source, required)
    else:
        source, rows = root / "meta" / "episodes", []
        for path in source.glob("*/[!.]*.parquet"):
            with reading(path, pa.ArrowException), pq.ParquetFile(path.absolute()) as file:
                names = [name for name in file.schema_arrow.names if not name.startswith("stats/")]
                if missing := {*required, "data/chunk_index", "data/file_index"} - set(names):
                    raise InputError(f"{path} lacks the column {min(missing)}.")
                rows += file.read(names, use_threads=False).to_pylist()
    counts = Counter(row["episode_index"] for row in rows)
    if len(counts) < len(rows):
        raise InputError(f"{source} describes episode {counts.most_common(1)[0][0]} twice.")
    if len(rows) < info.total_episodes:
        lost = set(range(len(rows) + 1)) - counts.keys()
        raise InputError(f"{source} has no row for episode {min(lost)}.")
    return sorted(rows, key=lambda row: row["episode_index"])


def texts_path(root: Path, kind: str, version: Version) -> Path:
    """Of the texts of a `kind`: "task" or "subtask"."""
    return root / "meta" / f"{kind}s.{'parquet' if version == 'v3.0' else 'jsonl'}"


def read_texts(root: Path, kind: str, version: Version) -> dict[int, str]:
    path, index = texts_path(root, kind, version), f"{kind}_index"
    if version == "v2.1":
        pairs = [(row[index], row[kind]) for row in _read_lines(path, [index, kind])]
    else:
        with reading(path, pa.ArrowException):
            table = pq.ParquetFile(path.absolute()).read(use_threads=False).to_pydict()
        column = table.get(kind, table.get("__index_level_0__"))
        if column is None or index not in table:
            raise InputError(f"{path} should have the columns {kind} and {index}.")
        pairs = list(zip(table[index], column, strict=True))
    texts = dict(pairs)
    for number, text in pairs:
        if texts[number] != text:
            raise InputError(f"{path} has two texts for {number}: {text!r} and {texts[number]!r}.")
    return texts


def write_texts(root: Path, kind: str, version: Version, by_index: Mapping[int, str]) -> None:
    path, index = texts_path(root, kind, version), f"{kind}_index"
    if version == "v2.1":
        write_lines(path, ({index: number, kind: by_index[number]} for number in sorted(by_index)))
        return
    # LeRobot looks a text up by its row, so a gap in the numbers needs one too.
    texts = [by_index.get(number, f"unused {number}") for number in range(max(by_index) + 1)]
    # So that pandas, and so LeRobot, takes the text as the row index.
    types = {index: ("int64", "int64"), kind: ("unicode", "object")}
    columns = [
        {"name": name, "field_name": name, "pandas_type": pandas, "numpy_type": numpy}
        | {"metadata": None}
        for name, (pandas, numpy) in types.items()
    ]
    frame = {"index_columns": [kind], "column_indexes": [], "columns": columns}
    table = pa.table(
        {index: pa.array(range(len(texts)), pa.int64()), kind: texts},
        metadata={"pandas": json.dumps(frame)},
    )
    write_table(path, table)


def write_table(path: Path, table: pa.Table) -> None:
    with atomic_path(path) as scratch:
        pq.write_table(table, scratch.absolute())


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    write_text(path, "".join(json.dumps(row, default=str) + "\n" for row in rows))


def _read_lines(path: Path, required: Sequence[str]) -> list[dict[str, Any]]:
    with reading(path, ValueError):
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    for row in rows:
        if not isinstance(row, dict) or not row.keys() >= set(required):
            raise InputError(f"Each line of {path} should have the keys {', '.join(required)}.")
    return rows
