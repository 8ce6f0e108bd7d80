"""Streaming frames into MP4 files that LeRobot can read at random."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Literal, TypeAlias, cast

import av
import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError, RobomemError
from robomem.core.files import atomic_path

Codec: TypeAlias = Literal["av1", "h264"]

PIXEL_FORMAT = "yuv420p"
DEPTH_CODEC, DEPTH_FORMAT = "hevc", "gray12le"
# A keyframe every other frame, as LeRobot writes, because training reads frames at random.
_GROUP = 2
_SMALLEST_AV1_SIDE = 64
# With so many keyframes, a slower preset saves a third of the bytes and no quality.
_ENCODERS = {
    "av1": ("libsvtav1", {"crf": "30", "preset": "12", "svtav1-params": "lp=1"}),
    "h264": ("libx264", {"crf": "20", "preset": "ultrafast", "bf": "0", "sc_threshold": "0"}),
    DEPTH_CODEC: ("libx265", {"x265-params": "lossless=1:log-level=error:pools=1:open-gop=0"}),
}


def check_sides(camera: str, shape: tuple[int, ...], codec: Codec) -> None:
    """Raise if the codec cannot hold images of that shape."""
    height, width, _ = shape
    if height % 2 or width % 2:
        raise InputError(
            f"Video needs even sides, but camera {camera} is {width} by {height}. "
            "Give an even --image-size."
        )
    if codec == "av1" and min(height, width) < _SMALLEST_AV1_SIDE:
        raise InputError(
            f"AV1 needs sides of {_SMALLEST_AV1_SIDE} or more, but camera {camera} is {width} "
            f"by {height}. Give --codec h264 or a larger --image-size."
        )


def write_video(path: Path, images: Iterable[Image], fps: float, codec: Codec) -> None:
    """Encode RGB images. Where a group of frames repeats, its packets are written again."""
    counts: deque[int] = deque()  # how often each group is shown, until it is written
    packets: deque[av.Packet] = deque()
    with _encoding(path, fps, codec, PIXEL_FORMAT) as stream:
        source, last, written = iter(images), np.empty(0), 0
        while group := [image.copy() for image in islice(source, _GROUP)]:
            if np.array_equal(group, last):
                counts[-1] += 1
                continue
            last = np.array(group)
            counts.append(1)
            for image in group:
                packets += _encode(stream, av.VideoFrame.from_ndarray(image, format="rgb24"))
            while len(counts) > 1 and len(packets) >= _GROUP:
                written = _write_group(stream, packets, counts.popleft(), written)
        packets += stream.encode()
        while counts:
            written = _write_group(stream, packets, counts.popleft(), written)


def write_depth(path: Path, frames: Iterable[av.VideoFrame], fps: float) -> None:
    """Encode LeRobot's 12-bit depth levels without loss."""
    with _encoding(path, fps, DEPTH_CODEC, DEPTH_FORMAT) as stream:
        container = cast(av.container.OutputContainer, stream.container)
        for number, frame in enumerate(frames):
            shown = frame.pts, frame.time_base
            frame.pts, frame.time_base = number, 1 / _rate(fps)
            frame.pict_type = av.video.frame.PictureType.NONE
            container.mux(_encode(stream, frame))
            frame.pts, frame.time_base = shown  # its reader looks at the frame again
        container.mux(stream.encode())


@contextmanager
def _encoding(path: Path, fps: float, codec: str, pixels: str) -> Iterator[av.VideoStream]:
    os.environ.setdefault("SVT_LOG", "1")  # or the AV1 encoder prints a page for every file
    encoder, own = _ENCODERS[codec]
    options = {**own, "g": str(_GROUP), "threads": "1"}
    # Absolute, or FFmpeg would take what comes before a colon for a protocol.
    with atomic_path(path) as scratch, av.open(scratch.absolute(), "w") as container:
        stream = cast(av.VideoStream, container.add_stream(encoder, _rate(fps), options))
        stream.pix_fmt = pixels
        yield stream


def _rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(1001)


def _encode(stream: av.VideoStream, frame: av.VideoFrame) -> list[av.Packet]:
    if not stream.codec_context.is_open:
        stream.height, stream.width = frame.height, frame.width
        with _same_priority():
            stream.codec_context.open()
    return stream.encode(frame)


def _write_group(stream: av.VideoStream, packets: deque[av.Packet], count: int, start: int) -> int:
    """Write the oldest group `count` times from frame `start`, and return the next frame."""
    group = [packets.popleft() for _ in range(min(_GROUP, len(packets)))]
    if count > 1 and not group[0].is_keyframe:
        raise RobomemError(f"{stream.codec.name} ignored its interval between keyframes.")
    for number in range(count * len(group)):
        original = group[number % len(group)]
        packet = av.Packet(bytes(original))
        packet.stream, packet.time_base = stream, stream.codec_context.time_base
        packet.pts = packet.dts = start + number
        packet.duration, packet.is_keyframe = 1, original.is_keyframe
        cast(av.container.OutputContainer, stream.container).mux(packet)
    return start + count * len(group)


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
