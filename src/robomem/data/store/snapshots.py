"""An episode's snapshots, compressed in blocks, so that an hour of them is never held whole."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import count, takewhile
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robomem.data.dataset import reading

BLOCK_STEPS = 256
DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, ValueError)
_WHOLE = "snapshots.npy"  # as format 1 has them
_BLOCKS_KEPT = 16


class Snapshots:
    """Those in an episode's file, or in the bytes of one that is still to be saved."""

    def __init__(self, archive: Path | bytes) -> None:
        self._archive = archive.absolute() if isinstance(archive, Path) else archive
        self._blocks: dict[int, NDArray[np.float32]] = {}  # the last ones read

    def content(self) -> bytes:
        return self._archive if isinstance(self._archive, bytes) else self._archive.read_bytes()

    def at(self, steps: Iterable[int]) -> Iterator[NDArray[np.float32]]:
        for step in steps:
            number, row = divmod(step, BLOCK_STEPS)
            if number not in self._blocks:
                with self._opened() as archive:
                    self._keep(archive, number)
            with reading(self._path, LookupError):
                snapshot = self._blocks[number][row].copy()
            yield snapshot

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        with self._opened() as archive:
            names = set(archive.namelist())
            in_order = takewhile(names.__contains__, map(_block_name, count()))
            for name in [_WHOLE] if _WHOLE in names else in_order:
                yield _read_array(archive, name)

    def _keep(self, archive: ZipFile, number: int) -> None:
        if _WHOLE in archive.namelist():
            whole = _read_array(archive, _WHOLE)
            ends = range(BLOCK_STEPS, len(whole), BLOCK_STEPS)
            self._blocks = dict(enumerate(np.split(whole, ends)))
            return
        if len(self._blocks) >= _BLOCKS_KEPT:
            del self._blocks[next(iter(self._blocks))]
        self._blocks[number] = _read_array(archive, _block_name(number))

    @property
    def _path(self) -> Path:
        return self._archive if isinstance(self._archive, Path) else Path()

    @contextmanager
    def _opened(self) -> Iterator[ZipFile]:
        source = BytesIO(self._archive) if isinstance(self._archive, bytes) else self._archive
        with reading(self._path, *DAMAGE), ZipFile(source) as archive:
            yield archive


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
    with archive.open(name, "w") as member:
        np.lib.format.write_array(member, np.asarray(array, order="F"), allow_pickle=False)


def _read_array(archive: ZipFile, name: str) -> NDArray[np.float32]:
    return np.load(BytesIO(archive.read(name)))


def _block_name(number: int) -> str:
    return f"snapshots/{number:05d}.npy"
