"""The rows of a LeRobot data file: from an episode's arrays, and back."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robomem.core.files import atomic_path
from robomem.data.lerobot import layout

_ROWS = 1024


def language_list(annotations: Iterable[tuple[int, dict[str, Any]]], fps: float) -> pa.Array:
    """One cell of the persistent language column, from rows and the steps that they start at."""
    ordered = sorted(annotations, key=lambda pair: pair[0])
    rows = [{**row, "timestamp": np.float32(step / fps)} for step, row in ordered]
    return pa.array([rows], layout.LANGUAGE_TYPE)


def write_rows(
    path: Path,
    columns: Mapping[str, NDArray[Any]],
    language: pa.Array | None,
    carried: Iterable[pa.RecordBatch] | None,
) -> None:
    """Write a few rows at a time, since each repeats `language` and may hold a depth image.

    Where `carried` has a column of the same name as one of `columns`, the latter is written.
    """
    if carried is None:
        carried = pa.table({"timestamp": columns["timestamp"]}).to_batches(_ROWS)
    file, start = None, 0
    with atomic_path(path) as scratch:
        for batch in carried:
            rows = slice(start, start := start + len(batch))
            table = pa.Table.from_batches([batch]).replace_schema_metadata()
            table = table.drop_columns([name for name in table.column_names if name in columns])
            for name, values in columns.items():
                table = table.append_column(name, _arrow(values[rows]))
            if language is not None:
                table = table.append_column(layout.LANGUAGE, language.take([0] * len(batch)))
            file = file or pq.ParquetWriter(scratch.absolute(), table.schema)
            file.write_table(table)
        assert file is not None
        file.close()


def column_feature(values: NDArray[Any], names: Sequence[str] | None) -> layout.Feature:
    return {"dtype": str(values.dtype), "shape": list(values.shape[1:]) or [1], "names": names}


def numbers_of(column: pa.ChunkedArray, width: int) -> NDArray[np.float64]:
    """Return a column as (rows, numbers). A null cell gives NaN, `width` of them if all are null.

    Raises:
        ValueError: Its cells are not equally many numbers.
    """
    is_given = column.is_valid().to_numpy()
    cells = column.combine_chunks().drop_null()
    if not len(cells):
        return np.full((len(column), width), np.nan)
    while hasattr(cells := getattr(cells, "storage", cells), "value_lengths"):
        if len(pc.unique(cells.value_lengths())) > 1:
            raise ValueError("its cells differ in length")
        cells = cells.flatten()
    given = cells.to_numpy(zero_copy_only=False).astype(np.float64).reshape(is_given.sum(), -1)
    numbers = np.full((len(column), given.shape[1]), np.nan)
    numbers[is_given] = given
    return numbers


def _arrow(values: NDArray[Any]) -> pa.Array:
    flat = pa.array(values.ravel())
    # LeRobot stores a vector of one number as a scalar.
    return (
        flat
        if len(flat) == len(values)
        else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    )
