"""The recent window, and the context that annotated keyframes give a planner in training."""

from collections.abc import Iterable
from dataclasses import dataclass

from robomem.core.errors import InputError


@dataclass(frozen=True)
class LabelledContext:
    """The frames a planner sees, oldest first, and the window positions (from 1) to nominate."""

    memory: list[int]
    window: list[int]
    positions: list[int]


def recent_window(step: int, length: int, stride: int = 1) -> list[int]:
    """At most `length` frames, `stride` apart, that end at `step`. Early windows are short."""
    if step < 0 or length < 1 or stride < 1:
        raise InputError(
            "A window needs a step of 0 or more, and a length and stride of 1 or more, "
            f"not {step}, {length} and {stride}."
        )
    return list(range(step, -1, -stride)[:length][::-1])


def labelled_context(
    step: int, keyframes: Iterable[int], length: int, stride: int, capacity: int | None
) -> LabelledContext:
    """What a perfect memory holds at `step`, with keyframes snapped down to the window's grid."""
    window = recent_window(step, length, stride)
    phase = step % stride
    # Frame 0 stands for the start, on whichever grid. MemER drops it from all grids but one.
    frames = (frame or phase for frame in keyframes)
    snapped = sorted({f - (f - phase) % stride for f in frames if phase <= f <= step})
    memory = [frame for frame in snapped if frame < window[0]]
    if capacity is not None:
        memory = memory[max(0, len(memory) - capacity) :]
    positions = [window.index(frame) + 1 for frame in snapped if frame >= window[0]]
    return LabelledContext(memory, window, positions)
