"""An episode's snapshots, compressed in blocks, so that an hour of them is never held whole."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robomem.data.dataset import reading
from robomem.migrations.datasets import blocks_of_format_1

Rows: TypeAlias = NDArray[np.float32]

BLOCK_STEPS = 256
DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, ValueError)


class Snapshots:
    """Those in an episode's file, or in the bytes of one that is still to be saved."""

    def __init__(self, archive: Path | bytes) -> None:
        self._archive = archive.absolute() if isinstance(archive, Path) else archive

    def content(self) -> bytes:
        return self._archive.read_bytes() if isinstance(self._archive, Path) else self._archive

    def at(self, steps: Iterable[int]) -> Iterator[Rows]:
        """Stream the snapshots of some steps, each of shape (N,)."""
        with self._opened() as blocks:
            for number, within in groupby(steps, lambda step: step // BLOCK_STEPS):
                block = blocks[_block_name(number)]
                yield from (block[step % BLOCK_STEPS].copy() for step in within)

    def blocks(self) -> Iterator[Rows]:
        with self._opened() as blocks:
            count = sum(name.startswith("snapshots/") for name in blocks)
            yield from (blocks[_block_name(number)] for number in range(count))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        source = self._archive
        path = source if isinstance(source, Path) else Path()
        with (
            reading(path, *DAMAGE),
            source.open("rb") if isinstance(source, Path) else BytesIO(source) as file,
            np.load(file) as arrays,
        ):
            yield blocks_of_format_1(arrays, BLOCK_STEPS) or arrays


class HeldSnapshots:
    """An episode's snapshots in memory, for reading at random. Only what moves takes up room."""

    def __init__(self, snapshots: Snapshots) -> None:
        self._blocks = []
        for block in snapshots.blocks():
            moving = np.flatnonzero((block != block[0]).any(axis=0))
            self._blocks.append((block[0].copy(), moving, np.ascontiguousarray(block[:, moving])))

    def at(self, steps: Iterable[int]) -> Iterator[Rows]:
        for step in steps:
            first, moving, rows = self._blocks[step // BLOCK_STEPS]
            snapshot = first.copy()
            snapshot[moving] = rows[step % BLOCK_STEPS]
            yield snapshot


class SnapshotRecorder:
    """Compresses each block as it fills."""

    def __init__(self) -> None:
        self._content = BytesIO()
        self._archive = ZipFile(self._content, "w", ZIP_DEFLATED)
        self._rows: list[ArrayLike] = []

    def add(self, snapshot: ArrayLike) -> None:
        self._rows.append(snapshot)
        if len(self._rows) == BLOCK_STEPS:
            self._write_block()

    def finish(self) -> Snapshots:
        if self._rows:
            self._write_block()
        self._archive.close()
        return Snapshots(self._content.getvalue())

    def _write_block(self) -> None:
        name = _block_name(len(self._archive.infolist()))
        write_array(self._archive, name, np.array(self._rows, np.float32))
        self._rows = []


def write_array(archive: ZipFile, name: str, array: NDArray[np.generic]) -> None:
    """Add a member that `numpy.load` reads."""
    # Column by column, a thing that lies still is a run of equal numbers, which compresses away.
    with archive.open(f"{name}.npy", "w") as member:
        np.lib.format.write_array(member, np.asarray(array, order="F"), allow_pickle=False)


def _block_name(number: int) -> str:
    return f"snapshots/{number:05d}"
