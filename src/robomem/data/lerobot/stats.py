"""The statistics that LeRobot's policies normalise with, taken from the files as written."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from robomem.core.conventions import Array
from robomem.data.dataset import reading
from robomem.data.lerobot.layout import Feature
from robomem.data.video import read_video

Stats: TypeAlias = dict[str, Any]  # by statistic, as nested lists

_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_MOST_NUMBERS = 2**25  # held for one column's quantiles: the default store's states fit
_MOST_FRAMES, _LEAST_STRIDE, _PIXELS_PER_SIDE = 5000, 10, 32


class _Tally:
    """Statistics of the finite values of each column. Quantiles are of every `stride`-th row."""

    def __init__(self, stride: int = 1) -> None:
        self._stride, self._rows = stride, 0
        self._kept: list[Array] = []
        self._parts: list[Array] = []

    def add(self, rows: Array) -> None:
        rows = np.where(np.isfinite(rows), rows, np.nan)
        self._kept.append(rows[-self._rows % self._stride :: self._stride].copy())
        self._rows += len(rows)
        measures = (np.nanmin, np.nanmax, np.nanmean, np.nanvar)
        counts = np.isfinite(rows).sum(axis=0)
        self._parts.append(np.array([counts, *(one(rows, axis=0) for one in measures)]))

    def stats(self, shape: Sequence[int], count: int) -> Stats:
        counts, lows, highs, means, variances = np.moveaxis(self._parts, 1, 0)
        shares = counts / counts.sum(axis=0)
        mean = np.nansum(shares * means, axis=0)
        spread = np.sqrt(np.nansum(shares * (variances + (means - mean) ** 2), axis=0))
        quantiles = np.nanquantile(np.concatenate(self._kept), list(_QUANTILES.values()), axis=0)
        values = {"min": np.nanmin(lows, axis=0), "max": np.nanmax(highs, axis=0), "mean": mean}
        values |= {"std": spread, **dict(zip(_QUANTILES, quantiles, strict=True))}
        listed = {name: np.nan_to_num(one).reshape(shape).tolist() for name, one in values.items()}
        return listed | {"count": [count]}


def dataset_stats(
    features: Mapping[str, Feature],
    files: Sequence[Mapping[str, Path]],
    lengths: Sequence[int],
    fps: float,
) -> tuple[dict[str, Stats], list[dict[str, Stats]]]:
    """Return the statistics of all frames together, and those of each episode, by feature.

    `files` says for each episode where each of the features is. One that is not numbers gets none.
    """
    whole: dict[str, Stats] = {}
    episodes: list[dict[str, Stats]] = [{} for _ in files]
    frame_stride = max(_LEAST_STRIDE, sum(lengths) // _MOST_FRAMES)
    for key, feature in features.items():
        is_video = feature["dtype"] == "video"
        if not is_video and not feature["dtype"].startswith(("float", "int", "uint", "bool")):
            continue
        shape = (3, 1, 1) if is_video else feature.get("shape") or (-1,)
        tally, total = _Tally(1 + abs(prod(shape)) * sum(lengths) // _MOST_NUMBERS), 0
        with warnings.catch_warnings(
            action="ignore", category=RuntimeWarning
        ):  # of all-NaN columns
            for paths, length, stats in zip(files, lengths, episodes, strict=True):
                steps = range(0, length, frame_stride if is_video else 1)
                rows = _pixels(paths[key], fps, steps) if is_video else _numbers(paths[key], key)
                own = _Tally()
                own.add(rows)
                stats[key] = own.stats(shape, len(steps))
                tally.add(rows)
                total += len(steps)
            whole[key] = tally.stats(shape, total)
    return whole, episodes


def _numbers(path: Path, key: str) -> Array:
    with reading(path, pa.ArrowException, ValueError):
        column = pq.ParquetFile(path.absolute()).read([key], use_threads=False)[key]
        cells = column.to_pylist()
        if column.null_count:
            blank = np.full(np.shape(next((one for one in cells if one is not None), 0)), np.nan)
            cells = [blank if cell is None else cell for cell in cells]
        return np.array(cells, np.float64).reshape(len(cells), -1)


def _pixels(path: Path, fps: float, steps: Iterable[int]) -> Array:
    """A sparse grid of each of those frames, on a scale of 0 to 1."""
    grids = []
    for image in read_video(path, 0, fps, list(steps)):
        gap = max(1, len(image) // _PIXELS_PER_SIDE)
        grids.append(image[::gap, ::gap].reshape(-1, 3) / 255)
    return np.concatenate(grids)
