"""Streaming frames out of and into the MP4 files of a LeRobot dataset."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias, cast

import av

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import reading

Codec: TypeAlias = Literal["av1", "h264"]

PIXEL_FORMAT = "yuv420p"
# A keyframe every other frame, as LeRobot writes, because training reads frames at random.
_ENCODERS = {
    "av1": ("libsvtav1", {"g": "2", "crf": "30", "preset": "12", "svtav1-params": "lp=1"}),
    "h264": ("libx264", {"g": "2", "crf": "20", "preset": "veryfast", "threads": "1"}),
}
_FRAMES_WORTH_A_SEEK = 8


def read_video(path: Path, start: float, fps: float, steps: Sequence[int]) -> Iterator[Image]:
    """Decode the frames at ascending `steps`, counted from `start` seconds into the file."""
    with reading(path, av.FFmpegError, IndexError), av.open(str(path)) as container:
        stream = container.streams.video[0]
        assert stream.time_base is not None
        decoded: Iterator[av.VideoFrame] = iter(())
        previous = -_FRAMES_WORTH_A_SEEK - 1
        for step in steps:
            time, tolerance = start + step / fps, 0.5 / fps
            if step - previous > _FRAMES_WORTH_A_SEEK:
                container.seek(int(time / stream.time_base), stream=stream)
                decoded = container.decode(stream)
            previous = step
            frame = next((frame for frame in decoded if frame.time > time - tolerance), None)
            if frame is None or frame.time > time + tolerance:
                raise InputError(f"{path} is truncated: it has no frame at {time:.2f} s.")
            yield cast(Image, frame.to_ndarray(format="rgb24"))


def write_video(path: Path, images: Iterable[Image], fps: float, codec: Codec) -> None:
    os.environ.setdefault("SVT_LOG", "1")  # or the AV1 encoder prints a page for every file
    encoder, options = _ENCODERS[codec]
    rate = Fraction(fps).limit_denominator(1001)
    with atomic_path(path) as scratch, av.open(str(scratch), "w") as container:
        stream = cast(av.VideoStream, container.add_stream(encoder, rate, options))
        stream.pix_fmt = PIXEL_FORMAT
        for number, image in enumerate(images):
            if number == 0:
                stream.height, stream.width = image.shape[:2]
                with _same_priority():
                    stream.codec_context.open()
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())


@contextmanager
def _same_priority() -> Iterator[None]:
    """Under root, SVT-AV1 makes its threads and its caller real-time, which starves the machine."""
    if sys.platform != "linux":
        yield
        return
    policy, priority = os.sched_getscheduler(0), os.sched_getparam(0)
    others = _threads() - {threading.get_native_id()}
    try:
        yield
    finally:
        if os.sched_getscheduler(0) != policy:
            for thread in _threads() - others:
                with suppress(ProcessLookupError):
                    os.sched_setscheduler(thread, policy, priority)


def _threads() -> set[int]:
    return {int(thread.name) for thread in Path("/proc/self/task").iterdir()}
