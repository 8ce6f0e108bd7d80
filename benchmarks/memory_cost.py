"""The cost of one step of MemER's memory after ten hours, beside its cost after ten seconds.

python benchmarks/memory_cost.py
"""

import copy
import time

from robomem.core.planning import Reply
from robomem.memory.strategies import Memory
from robomem.training.recipes import RECIPES

_SETTINGS = RECIPES["memer"].memory
_FRAMES_BETWEEN_EVENTS, _TIMED_FRAMES, _REPEATS = 7, 20, 20


def play(memory: Memory[int], frames: range) -> None:
    for frame in frames:
        memory.add(frame)
        window = memory.context().window
        events = [at for at, seen in enumerate(window, 1) if not seen % _FRAMES_BETWEEN_EVENTS]
        memory.record(Reply("wait", events))


def cost_after(seconds: float) -> float:
    count = round(seconds * _SETTINGS.frame_hz)
    memory: Memory[int] = Memory(_SETTINGS)
    play(memory, range(count))
    times = []
    for _ in range(_REPEATS):
        trial = copy.deepcopy(memory)
        start = time.perf_counter()
        play(trial, range(count, count + _TIMED_FRAMES))
        times.append((time.perf_counter() - start) / _TIMED_FRAMES)
    print(f"after {seconds:g} s: {1e6 * min(times):.1f} µs a step, {len(memory)} frames held")
    return min(times)


if __name__ == "__main__":
    early, full, late = map(cost_after, (10, 60, 36_000))
    print(f"ten hours to ten seconds: {late / early:.2f}")
    print(f"ten hours to one minute, when the bank of keyframes is full: {late / full:.2f}")
