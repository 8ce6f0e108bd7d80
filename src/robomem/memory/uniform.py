"""The memory of `uniform` and, with a capacity of 0, of planners that see only their window."""

from robomem.core.protocols import Frame

_POOL = 4  # frames held for each one recalled, so that those recalled are nearly evenly spaced


class UniformMemory:
    """Recalls `capacity` evenly spaced frames from before the window, the first among them."""

    cameras = ()

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity

    def reset(self) -> None:
        self._frames: list[Frame] = []

    def add(self, frame: Frame) -> None:
        if not self.capacity:
            return
        self._frames.append(frame)
        window_start = next(one.number for one in self._frames if one.in_window)
        # The spacing only ever doubles, so a frame that has been dropped is never wanted again.
        spacing = 1 << (window_start // (_POOL * self.capacity)).bit_length()
        self._frames = [one for one in self._frames if one.in_window or one.number % spacing == 0]

    def recall(self, prompt: str) -> list[Frame]:
        pool = [frame for frame in self._frames if not frame.in_window]
        count = min(len(pool), self.capacity)
        return [pool[rank * len(pool) // count] for rank in range(count)]
