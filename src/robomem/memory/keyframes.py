"""The memory of `memer` and `predimem`."""

from robomem.core.protocols import Frame
from robomem.memory.keyframe_filter import KeyframeFilter


class KeyframeMemory:
    """Recalls the keyframes that MemER's filter makes of the planner's nominations."""

    cameras = ()

    def __init__(self, capacity: int | None, merge_distance: int) -> None:
        self.capacity, self.merge_distance = capacity, merge_distance

    def reset(self) -> None:
        self._filter = KeyframeFilter(self.merge_distance, self.capacity)
        self._frames: dict[int, Frame] = {}
        self._counted: dict[Frame, int] = {}  # the window, with the nominations already counted

    def add(self, frame: Frame) -> None:
        self._frames[frame.number], self._counted[frame] = frame, 0
        self._count_nominations()
        window = [one.number for one in self._counted]
        for number in self._frames.keys() - window - self._filter.candidates(since=window[0]):
            del self._frames[number]

    def recall(self, prompt: str) -> list[Frame]:
        self._count_nominations()
        window_start = next(iter(self._counted)).number
        return [self._frames[number] for number in self._filter.keyframes(before=window_start)]

    def _count_nominations(self) -> None:
        for frame, counted in self._counted.items():
            if frame.nominated > counted:
                self._filter.nominate([frame.number] * (frame.nominated - counted))
        self._counted = {frame: frame.nominated for frame in self._counted if frame.in_window}
