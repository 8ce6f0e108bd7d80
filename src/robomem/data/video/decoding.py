"""Finding the frames of a video by their time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, cast

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import ArrayLike

from robomem.core.conventions import Image
from robomem.core.errors import RobomemError
from robomem.data.dataset import DamagedDataError, reading

# Whether an image is transposed, and then the directions of its rows and its columns.
Turn: TypeAlias = tuple[bool, int, int]
UPRIGHT: Turn = False, 1, 1

_SECONDS_WORTH_A_SEEK = 0.4
_ROUNDING_SECONDS = 1e-6
# FFmpeg's threads do not survive a fork, so a DataLoader's worker would wait on them for ever.
_ONE_THREAD: dict[str, Any] = {"threads": 1} if int(av.__version__.split(".")[0]) >= 17 else {}


def read_video(path: Path, start: float, fps: float, steps: Sequence[int]) -> Iterator[Image]:
    """Decode the frames at ascending `steps`, counted from `start` seconds into the file."""
    return images_at(path, start + np.array(steps) / fps, tolerance=0.5 / fps)


def images_at(path: Path, times: Iterable[float], tolerance: float) -> Iterator[Image]:
    """As `frames_at`, in RGB, and turned as the file's header says that they are shown."""
    converter = VideoReformatter()  # a frame's own is shared with whoever else converts one
    turn = None
    for frame in frames_at(path, times, tolerance):
        if turn is None:
            if len(channels := frame.format.components) == 1 and channels[0].bits > 8:
                raise unmarked_depth(path, frame.format.name)
            turn = display_turn(path, frame)
        image = cast(Image, converter.reformat(frame, format="rgb24", **_ONE_THREAD).to_ndarray())
        yield image if turn == UPRIGHT else _turned(image, *turn)


def display_turn(path: Path, frame: av.VideoFrame) -> Turn:
    """What a frame's display matrix does to it, as a phone that is held sideways records."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return UPRIGHT
    x_to_x, x_to_y, _, y_to_x, y_to_y = np.sign(np.frombuffer(bytes(matrix), np.int32, count=5))
    if x_to_x and x_to_y:
        raise DamagedDataError(f"{path} is rotated by {frame.rotation} degrees, not by a quarter.")
    return not x_to_x, int(x_to_y or y_to_y), int(x_to_x or y_to_x)


def _turned(image: Image, transposed: bool, down: int, across: int) -> Image:
    return np.ascontiguousarray((image.swapaxes(0, 1) if transposed else image)[::down, ::across])


def frames_at(path: Path, times: Iterable[float], tolerance: float) -> Iterator[av.VideoFrame]:
    """Decode the frame nearest to each of the ascending `times`, within `tolerance` seconds."""
    with _opened(path) as stream:
        assert stream.time_base is not None
        container = cast(av.container.InputContainer, stream.container)
        near: deque[av.VideoFrame] = deque(maxlen=2)
        for time in times:
            if not near or time - near[-1].time > _SECONDS_WORTH_A_SEEK:
                container.seek(int((time + _ROUNDING_SECONDS) / stream.time_base), stream=stream)
                decoded = container.decode(stream)
                near.clear()
            while not near or near[-1].time < time - _ROUNDING_SECONDS:
                if (frame := next(decoded, None)) is None:
                    break
                near.append(frame)
            offsets = [frame.time - time for frame in near]
            _check_offsets(path, stream, time, offsets, tolerance)
            yield near[int(np.argmin(np.abs(offsets)))]


def check_times(path: Path, times: np.ndarray, tolerance: float) -> None:
    """Raise unless each of the ascending `times` has a frame. Nothing is decoded."""
    with _opened(path) as stream:
        assert stream.time_base is not None
        container = cast(av.container.InputContainer, stream.container)
        container.seek(int((times[0] - tolerance) / stream.time_base), stream=stream)
        found = []
        for packet in container.demux(stream):
            if packet.pts is not None:
                found.append(float(packet.pts * stream.time_base))
                if found[-1] > times[-1] + 1:  # frames are stored a little out of order
                    break
        shown = np.sort(found)
        for time, at in zip(times, np.searchsorted(shown, times), strict=True):
            _check_offsets(path, stream, time, shown[max(at - 1, 0) : at + 1] - time, tolerance)


def unmarked_depth(path: Path, pixels: str) -> RobomemError:
    return DamagedDataError(
        f"{path} holds a camera of {pixels} pixels, which 8-bit colour would ruin. If it is "
        'depth, add "info": {"is_depth_map": true} to its feature in meta/info.json.'
    )


def _check_offsets(
    path: Path, stream: av.VideoStream, time: float, offsets: ArrayLike, tolerance: float
) -> None:
    """`offsets` are those of the frames just before and after `time`, if there are any."""
    miss = np.abs(offsets).min(initial=np.inf)
    if miss <= tolerance:
        return
    rate = float(stream.average_rate or 0)
    if np.max(offsets, initial=-np.inf) * (rate or 1) < -0.5:
        raise DamagedDataError(
            f"{path} is truncated: it has no frame at {time:.2f} s, where a timestamp points."
        )
    raise DamagedDataError(
        f"{path} has no frame at {time:.4f} s, where a timestamp points. It runs at {rate:.5g} "
        f"frames a second, and the nearest is {1000 * miss:.1f} ms away. To take the nearest, give "
        "--tolerance in seconds, as LeRobot would need tolerance_s."
    )


@contextmanager
def _opened(path: Path) -> Iterator[av.VideoStream]:
    # Absolute, or FFmpeg would take what comes before a colon for a protocol.
    with reading(path, av.FFmpegError, IndexError), av.open(path.absolute()) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        yield stream
