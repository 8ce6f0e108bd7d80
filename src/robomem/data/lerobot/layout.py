"""The names and metadata of a LeRobot v3 dataset."""

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import reading

VERSION = "v3.0"
FILES_PER_CHUNK = 1000
DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
EPISODES_PATH = "meta/episodes/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"

STATE, ACTION, JOINTS = "observation.state", "action", "observation.joint_state"
KEYFRAME, LANGUAGE = "is_keyframe", "language_persistent"
# Episode columns of our own, which LeRobot carries along without reading.
OWN_COLUMNS = {name: f"robomem/{name}" for name in ("task", "seed", "title", "category")}

LANGUAGE_TYPE = pa.list_(
    pa.struct(
        [
            pa.field("role", pa.string(), nullable=False),
            pa.field("content", pa.string()),
            pa.field("style", pa.string()),
            pa.field("timestamp", pa.float32(), nullable=False),
            pa.field("camera", pa.string()),
            pa.field("tool_calls", pa.list_(pa.string())),
        ]
    )
)


def read_texts(root: Path, kind: str) -> dict[int, str]:
    """Read the table of task or subtask texts, by index."""
    path = root / "meta" / f"{kind}s.parquet"
    with reading(path, pa.ArrowException):
        table = pq.ParquetFile(path).read().to_pydict()
    texts = table.get(kind, table.get("__index_level_0__"))
    if texts is None or f"{kind}_index" not in table:
        raise InputError(f"{path} should have the columns {kind} and {kind}_index.")
    return dict(zip(table[f"{kind}_index"], texts, strict=True))


def write_texts(root: Path, kind: str, texts: Sequence[str]) -> None:
    """Write that table so that pandas, and so LeRobot, takes the text as the row index."""
    types = {f"{kind}_index": ("int64", "int64"), kind: ("unicode", "object")}
    columns = [
        {"name": name, "field_name": name, "pandas_type": pandas, "numpy_type": numpy}
        | {"metadata": None}
        for name, (pandas, numpy) in types.items()
    ]
    layout = {"index_columns": [kind], "column_indexes": [], "columns": columns}
    table = pa.table(
        {f"{kind}_index": pa.array(range(len(texts)), pa.int64()), kind: list(texts)},
        metadata={"pandas": json.dumps(layout)},
    )
    write_table(root / "meta" / f"{kind}s.parquet", table)


def write_table(path: Path, table: pa.Table) -> None:
    with atomic_path(path) as scratch:
        pq.write_table(table, scratch)
