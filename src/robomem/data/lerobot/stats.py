"""The statistics that LeRobot's policies normalise with."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Image

Stats: TypeAlias = dict[str, NDArray[Any]]

_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_PIXELS_PER_SIDE = 32
_FRAME_STRIDE = 10


def column_stats(values: NDArray[Any]) -> Stats:
    """Statistics over the steps of one episode."""
    rows = values.reshape(len(values), -1).astype(np.float64)
    moments = {"min": rows.min(0), "max": rows.max(0), "mean": rows.mean(0), "std": rows.std(0)}
    quantiles = {name: np.quantile(rows, share, axis=0) for name, share in _QUANTILES.items()}
    return {**moments, "count": np.array([len(rows)]), **quantiles}


class PixelSample:
    """Keeps a sparse grid of the pixels that pass through it."""

    def __init__(self) -> None:
        self._grids: list[Image] = []

    def watch(self, images: Iterable[Image]) -> Iterator[Image]:
        for step, image in enumerate(images):
            if step % _FRAME_STRIDE == 0:
                gap = max(1, len(image) // _PIXELS_PER_SIDE)
                self._grids.append(image[::gap, ::gap].reshape(-1, 3).copy())
            yield image

    def stats(self) -> Stats:
        """By channel, with shape (3, 1, 1), on a scale of 0 to 1."""
        stats = column_stats(np.concatenate(self._grids) / 255)
        by_channel = {name: value.reshape(-1, 1, 1) for name, value in stats.items()}
        return {**by_channel, "count": np.array([len(self._grids)])}


def merge_stats(first: Stats, second: Stats) -> Stats:
    """Pool two sets. The moments are exact; quantiles are weighted means, as in LeRobot."""
    count = first["count"] + second["count"]
    share = second["count"].item() / count.item()
    merged = {name: (1 - share) * first[name] + share * second[name] for name in first}
    within = (1 - share) * first["std"] ** 2 + share * second["std"] ** 2
    between = share * (1 - share) * (first["mean"] - second["mean"]) ** 2
    return merged | {
        "min": np.minimum(first["min"], second["min"]),
        "max": np.maximum(first["max"], second["max"]),
        "std": np.sqrt(within + between),
        "count": count,
    }
