"""The cost of one step of MemER's memory after ten hours, beside its cost after ten seconds.

python benchmarks/memory_cost.py
"""

import copy
import time

from robomem.core.planning import Reply
from robomem.memory.strategies import Memory
from robomem.training.recipes import RECIPES

_SETTINGS = RECIPES["memer"].memory
_SECONDS = (10, 60, 36_000)
_FRAMES_BETWEEN_EVENTS, _WARM_UP_FRAMES, _TIMED_FRAMES, _REPEATS = 7, 10, 20, 20


def play(memory: Memory[int], frames: range) -> None:
    for frame in frames:
        memory.add(frame)
        window = memory.context().window
        events = [at for at, seen in enumerate(window, 1) if not seen % _FRAMES_BETWEEN_EVENTS]
        memory.record(Reply("wait", events))


def step_seconds(memory: Memory[int], count: int) -> float:
    trial = copy.deepcopy(memory)
    # Copying ten hours of votes empties the processor's caches, which a running loop does not.
    play(trial, range(count - _WARM_UP_FRAMES, count))
    start = time.perf_counter()
    play(trial, range(count, count + _TIMED_FRAMES))
    return (time.perf_counter() - start) / _TIMED_FRAMES


def main() -> None:
    counts = [round(seconds * _SETTINGS.frame_hz) for seconds in _SECONDS]
    memories = [Memory[int](_SETTINGS) for _ in counts]
    for memory, count in zip(memories, counts, strict=True):
        play(memory, range(count - _WARM_UP_FRAMES))
    # In turns, so that a change in the machine's speed falls on all alike.
    turns = [list(map(step_seconds, memories, counts)) for _ in range(_REPEATS)]
    costs = [min(times) for times in zip(*turns, strict=True)]
    for seconds, cost, memory in zip(_SECONDS, costs, memories, strict=True):
        figures = f"{1e6 * cost:.1f} µs a step ({cost / costs[0]:.2f}x), {len(memory)} frames held"
        print(f"after {seconds} s: {figures}")


if __name__ == "__main__":
    main()
