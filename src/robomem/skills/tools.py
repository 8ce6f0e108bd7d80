"""Skills with a tool in the hand. Like a pour, each ends in a pose of its own."""

from robomem.sim.arm import Arm
from robomem.sim.geometry import UP
from robomem.sim.things import Item, Site
from robomem.skills.motion import CAREFUL, Motion
from robomem.skills.poses import TIP_SPEED, WIPE_SPEED, ToolPoses, scoop_path, stroke_ends
from robomem.skills.primitives import Skills


class ToolUse:
    def __init__(self, arm: Arm, skills: Skills, tool: Item) -> None:
        self._hand, self._skills, self._pose = skills.hand, skills, ToolPoses(arm, tool).at

    def wipe(self, target: Item | Site) -> Motion[None]:
        self._skills.leave_rest()
        start, end = stroke_ends(target)
        yield from self._hand.travel(*self._pose(start + 0.05 * UP))
        yield from self._hand.move(*self._pose(start + 0.03 * UP), within=0.01)
        yield from self._hand.move(*self._pose(start), CAREFUL, within=0.001)
        yield from self._hand.move(*self._pose(end), WIPE_SPEED)
        yield from self._hand.move(*self._pose(end + 0.06 * UP), CAREFUL, within=0.01)

    def scoop(self, jar: Site, bowl: Site) -> Motion[None]:
        """It tips the scoop whether that came up full or not: to count is the planner's job."""
        self._skills.leave_rest()
        above, path = jar.top + 0.06 * UP, scoop_path(jar, bowl)
        yield from self._hand.travel(*self._pose(above))
        yield from self._hand.move(*self._pose(path.dip), within=0.005)
        yield from self._hand.move(*self._pose(above), within=0.02)
        yield from self._hand.travel(*self._pose(path.over), within=0.03)
        yield from self._hand.move(*self._pose(path.over, path.tip), TIP_SPEED, within=0.01)
        yield from self._hand.move(*self._pose(path.end), TIP_SPEED, within=0.005)
