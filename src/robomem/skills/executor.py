"""The scripted executor. It is told a subtask's text, and nothing of the task."""

import numpy as np

from robomem.core.conventions import ACTION_SIZE, CONTROL_HZ, Array
from robomem.core.errors import InputError
from robomem.core.subtask import Subtask
from robomem.sim.simulation import Simulation
from robomem.skills.grasps import GraspAttempt, GraspSource, KnownGrasps
from robomem.skills.motion import Motion
from robomem.skills.primitives import Skills

_STREAM = 7  # keeps these draws apart from others made from the episode's seed
_SECONDS_BETWEEN_STALLS = 8  # on average


class SkillsExecutor:
    """Carries out a wrong subtask as faithfully as a right one.

    When the text changes, even in mid-motion, it returns to the rest pose and pauses there before
    it starts. When it is done, or the subtask is impossible, it holds still. Text that is no
    subtask leaves the last one standing, and is counted in `unreadable`. With `stalls`, it
    freezes now and then for up to that many seconds, as a learned executor does.
    """

    def __init__(self, grasps: GraspSource | None = None, stalls: float = 0.0) -> None:
        self._grasps = grasps or KnownGrasps()
        self._longest_stall = round(stalls * CONTROL_HZ)

    def reset(self, sim: Simulation, seed: int) -> None:
        self._sim = sim
        self._skills = Skills(sim, self._grasps, np.random.default_rng([_STREAM, seed]))
        self._text, self._subtask = "wait", Subtask("wait")
        self._motion = self._perform(self._subtask)
        self._stall_rng = np.random.default_rng([_STREAM, seed, 1])
        self._stall_left = 0
        self.unreadable = 0

    @property
    def grasp_log(self) -> list[GraspAttempt]:
        return self._skills.grasp_log

    @property
    def is_ready(self) -> bool:
        """Whether the hand is at rest and its pause there is over."""
        return self._skills.is_ready

    def act(self, text: str) -> Array:
        if text != self._text:
            self._text = text
            self._switch_to(text)
        if self._stall_left:
            self._stall_left -= 1
            return np.append(np.zeros(ACTION_SIZE - 1), self._skills.hand.grip)
        if self._longest_stall and not self._stall_rng.integers(
            _SECONDS_BETWEEN_STALLS * CONTROL_HZ
        ):
            self._stall_left = int(self._stall_rng.integers(self._longest_stall + 1))
        return next(self._motion)

    def _switch_to(self, text: str) -> None:
        try:
            subtask = Subtask.parse(text)
        except InputError:
            self.unreadable += 1
            return
        if subtask != self._subtask:
            self._subtask, self._motion = subtask, self._perform(subtask)

    def _perform(self, subtask: Subtask) -> Motion[None]:
        skills, items, sites = self._skills, self._sim.items, self._sim.sites
        verb, item, target = subtask.verb, items.get(subtask.thing), subtask.target
        door = sites.get(subtask.thing)
        yield from skills.rest()
        if verb == "pick" and item:
            yield from skills.pick(item)
        elif verb == "place" and item and target in sites:
            yield from skills.place(item, sites[target])
        elif verb == "pour" and item and (under := items.get(target) or sites.get(target)):
            yield from skills.pour(item, under)
        elif verb in ("open", "close") and door and door.place.door:
            yield from skills.move_door(door, float(verb == "open"))
        yield from skills.stay()
