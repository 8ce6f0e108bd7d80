"""An episode's snapshots, compressed in blocks, so that an hour of them is never held whole."""

import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robomem.data.dataset import reading
from robomem.migrations.datasets import snapshots_of_format_1

BLOCK_STEPS = 256
DAMAGE = (BadZipFile, zlib.error, struct.error, EOFError, LookupError, ValueError)
_BLOCKS_KEPT = 16
# The fixed part of each header, which ends with the lengths of what follows it.
_ZIP_HEADER, _NPY_HEADER = struct.Struct("<26xHH"), struct.Struct("<8xH")


class _Member(NamedTuple):
    """Where a block lies in its archive."""

    offset: int
    size: int
    checksum: int


class Snapshots:
    """Those in an episode's file, or in the bytes of one that is still to be saved.

    The archive's directory is read once, because `zipfile` and `numpy.load` would take as long to
    find a block as it takes to draw a frame.
    """

    def __init__(self, archive: Path | bytes) -> None:
        self._archive = archive.absolute() if isinstance(archive, Path) else archive
        self._path = self._archive if isinstance(self._archive, Path) else Path()
        self._members: list[_Member] | None = None
        self._width = 0
        self._blocks: dict[int, NDArray[np.float32]] = {}  # the last ones read

    def content(self) -> bytes:
        with self._opened() as file:
            return file.read()

    def at(self, steps: Iterable[int]) -> Iterator[NDArray[np.float32]]:
        """Stream the snapshots of some steps, each of shape (N,)."""
        for step in steps:
            number, row = divmod(step, BLOCK_STEPS)
            with reading(self._path, *DAMAGE):
                snapshot = self._block(number)[row].copy()
            yield snapshot

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        with reading(self._path, *DAMAGE):
            members = self._directory()
            yield from map(self._inflated, members) if members else [self._whole()]

    def forget_blocks(self) -> None:
        self._blocks = {}

    def _block(self, number: int) -> NDArray[np.float32]:
        if number in self._blocks:
            return self._blocks[number]
        if members := self._directory():
            if len(self._blocks) >= _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[number] = self._inflated(members[number])
        else:
            whole = self._whole()
            ends = range(BLOCK_STEPS, len(whole), BLOCK_STEPS)
            self._blocks = dict(enumerate(np.split(whole, ends)))
        return self._blocks[number]

    def _whole(self) -> NDArray[np.float32]:
        with self._opened() as file:
            return snapshots_of_format_1(file)

    def _directory(self) -> list[_Member]:
        if self._members is None:
            with self._opened() as file, ZipFile(file) as archive:
                count = sum(name.startswith("snapshots/") for name in archive.namelist())
                entries = [archive.getinfo(_block_name(number)) for number in range(count)]
                if entries:
                    self._width = np.load(BytesIO(archive.read(entries[0]))).shape[1]
            self._members = [_Member(e.header_offset, e.compress_size, e.CRC) for e in entries]
        return self._members

    def _inflated(self, member: _Member) -> NDArray[np.float32]:
        with self._opened() as file:
            file.seek(member.offset)
            file.seek(sum(_ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))), os.SEEK_CUR)
            content = zlib.decompress(file.read(member.size), -zlib.MAX_WBITS)
        if zlib.crc32(content) != member.checksum:
            raise ValueError("a block of snapshots fails its checksum")
        start = _NPY_HEADER.size + _NPY_HEADER.unpack_from(content)[0]
        return np.frombuffer(content, np.float32, offset=start).reshape(self._width, -1).T

    def _opened(self) -> BinaryIO:
        source = self._archive
        return source.open("rb") if isinstance(source, Path) else BytesIO(source)


class SnapshotFiles:
    """Many episodes' snapshots, of which only the episode last asked for keeps any blocks."""

    def __init__(self) -> None:
        self._files: dict[Path, Snapshots] = {}
        self._last: Snapshots | None = None

    def __getitem__(self, path: Path) -> Snapshots:
        if (snapshots := self._files.get(path)) is None:
            snapshots = self._files[path] = Snapshots(path)
        if self._last is not None and self._last is not snapshots:
            self._last.forget_blocks()
        self._last = snapshots
        return snapshots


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


def _block_name(number: int) -> str:
    return f"snapshots/{number:05d}.npy"
