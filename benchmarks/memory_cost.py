"""The cost of one step of MemER's memory after ten hours, beside its cost after ten seconds.

python benchmarks/memory_cost.py
"""

import time

from robomem.memory.settings import PRESETS, MemorySettings
from robomem.memory.working_memory import WorkingMemory

_SETTINGS = MemorySettings(**PRESETS["memer"])
_SECONDS = (10, 60, 36_000)
_FRAMES_BETWEEN_EVENTS, _TIMED_FRAMES, _REPEATS = 7, 20, 20


def play(memory: WorkingMemory, frames: int) -> float:
    """Return the seconds that a frame took."""
    start = time.perf_counter()
    for _ in range(frames):
        memory.add(0.0, {}, None)
        memory.recall("")
        for frame in memory.window:
            frame.nominated += frame.number % _FRAMES_BETWEEN_EVENTS == 0
    return (time.perf_counter() - start) / frames


def after(seconds: float) -> WorkingMemory:
    memory = WorkingMemory(_SETTINGS.built_in_memory(), _SETTINGS)
    memory.reset()
    play(memory, round(seconds * _SETTINGS.frame_hz))
    return memory


def main() -> None:
    oldest, turns = after(_SECONDS[-1]), []
    for _ in range(_REPEATS):  # in turns, so that a change in the machine's speed falls on all
        memories = [*map(after, _SECONDS[:-1]), oldest]
        turns.append([play(memory, _TIMED_FRAMES) for memory in memories])
    costs = [min(times) for times in zip(*turns, strict=True)]
    for seconds, cost, memory in zip(_SECONDS, costs, memories, strict=True):
        figures = f"{1e6 * cost:.1f} µs a step ({cost / costs[0]:.2f}x)"
        print(f"after {seconds} s: {figures}, {memory.frames_held} frames held")


if __name__ == "__main__":
    main()
