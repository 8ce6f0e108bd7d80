"""A recurrent planner for task 7. It keeps no frames: it remembers a pose and two counts.

robomem eval --planner examples/recurrent_planner.py:RecurrentPlanner \
    --tasks 7 --episodes 5 --out runs/recurrent

Its update is written by hand, and reads only the robot's own state. A trained GRU or a state-space
model has the same shape: clear the state in `reset`, update it in `observe`, read it in `plan`.
"""

from typing import Any

import numpy as np

COUNTS = {"once": 1, "twice": 2, "three times": 3, "four times": 4}
ORDINALS = ("1st", "2nd", "3rd", "4th")
STILL_METRES = 0.002
# `skills` pauses for a second before each subtask, so only a longer halt means that one is done.
STILL_FRAMES = 5


class RecurrentPlanner:
    cameras = ()

    def reset(self) -> None:
        self.last_state = np.zeros(8)
        self.still_for = self.done = 0

    def observe(self, observation: dict[str, Any]) -> None:
        state = observation["observation/state"]
        is_still = np.abs(state - self.last_state).max() < STILL_METRES
        self.last_state, self.still_for = state, self.still_for + 1 if is_still else 0
        if self.still_for == STILL_FRAMES:
            self.done, self.still_for = self.done + 1, 0

    def plan(self, observation: dict[str, Any]) -> str:
        count = next(number for word, number in COUNTS.items() if word in observation["prompt"])
        pours = [f"pour tomato sauce over frypan {ordinal}" for ordinal in ORDINALS[:count]]
        steps = ["pick tomato sauce", *pours, "place tomato sauce in drainer"]
        return steps[min(self.done, len(steps) - 1)]
