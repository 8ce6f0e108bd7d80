"""Skills with a tool in the hand. Like a pour, each ends in a pose of its own."""

import math

import numpy as np

from robomem.core.conventions import Array
from robomem.sim.arm import Arm
from robomem.sim.geometry import UP, rotation_by
from robomem.sim.grains import DIP_METRES
from robomem.sim.things import Item, Site
from robomem.skills.motion import CAREFUL, Motion, hand_rotation
from robomem.skills.poses import levelled
from robomem.skills.primitives import Skills

_HALF_STROKE, _PRESS = np.array([0, 0.035, 0]), 0.001
_WIPE_SPEED = 0.25
_TIP_ANGLE, _TIP_SPEED = math.radians(72), 0.35
_AFTER_TIPPING = np.array([-0.075, 0, 0.11])  # from the bowl, clear of the cameras' view of it


class ToolUse:
    def __init__(self, arm: Arm, skills: Skills, tool: Item) -> None:
        self._hand, self._skills = skills.hand, skills
        self._upright = levelled(arm, tool, hand_rotation(0))
        self._foot_in_hand = arm.rotation.T @ (tool.foot - arm.position)

    def wipe(self, target: Item | Site) -> Motion[None]:
        """One stroke across the middle of it."""
        self._skills.leave_rest()
        start, end = (target.top + side * _HALF_STROKE - _PRESS * UP for side in (-1, 1))
        yield from self._hand.travel(*self._pose(start + 0.05 * UP))
        yield from self._hand.move(*self._pose(start + 0.03 * UP), within=0.01)
        yield from self._hand.move(*self._pose(start), CAREFUL, within=0.001)
        yield from self._hand.move(*self._pose(end), _WIPE_SPEED)
        yield from self._hand.move(*self._pose(end + 0.06 * UP), CAREFUL, within=0.01)

    def scoop(self, jar: Site, bowl: Site) -> Motion[None]:
        """It tips the scoop whether that came up full or not: to count is the planner's job."""
        self._skills.leave_rest()
        above, over = jar.top + 0.06 * UP, bowl.top + 0.06 * UP
        yield from self._hand.travel(*self._pose(above))
        yield from self._hand.move(*self._pose(jar.floor + 0.6 * DIP_METRES * UP), within=0.005)
        yield from self._hand.move(*self._pose(above), within=0.02)
        yield from self._hand.travel(*self._pose(over), within=0.03)
        tip = rotation_by([math.copysign(_TIP_ANGLE, bowl.top[1]), 0, 0])
        yield from self._hand.move(*self._pose(over, tip), _TIP_SPEED, within=0.01)
        yield from self._hand.move(*self._pose(bowl.top + _AFTER_TIPPING), _TIP_SPEED, within=0.005)

    def _pose(self, foot: Array, turn: Array | None = None) -> tuple[Array, Array]:
        """The hand's position and rotation that put the tool's foot at a point."""
        rotation = self._upright if turn is None else turn @ self._upright
        return foot - rotation @ self._foot_in_hand, rotation
