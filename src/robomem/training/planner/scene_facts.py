"""What a simulated frame truly shows of each item and place. Only training may ask."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array
from robomem.models.compact.description import METRES_A_UNIT, PROPERTIES
from robomem.sim.geometry import TABLE_HEIGHT, length
from robomem.sim.looks.surfaces import painted_geoms
from robomem.sim.shapes import UNSEEN_GROUP
from robomem.sim.things import Item, Site
from robomem.tasks.env import TaskEnv
from robomem.training.planner.augmentation import BACKGROUND, FURNITURE

_LEAST_PIXELS = 3
_ROBOT_METRES, _DEMONSTRATOR_METRES, _REST_METRES = 0.12, 0.08, np.array([0.04, 0.12])


class Facts(NamedTuple):
    """A row for each thing. Of look-alikes, which share a name, the nearest to a hand is first."""

    names: list[str]
    properties: NDArray[np.float32]  # (things, properties)
    points: NDArray[np.float32]  # (things, cameras, 2): across and down, or NaN if out of sight
    regions: NDArray[np.uint8]  # (cameras, height, width): what augmentation may repaint
    rest: NDArray[np.float32]  # how near the hands are to their rest pose, at two scales


class SceneFacts:
    """Answers for the snapshot that the environment's cameras last showed."""

    def __init__(self, env: TaskEnv) -> None:
        self.env, sim = env, env.sim
        model, data = sim.model, sim.cameras.data
        self._items = [Item(model, data, name, one.grocery) for name, one in sim.items.items()]
        self._sites = [Site(model, data, site.place) for site in sim.sites.values()]
        self._grips = [data.site_xpos[arm.site] for arm in sim.arms]
        self._pinches = [data.xpos[hand.body] for hand in sim.hands]
        self._switched = [model.geom(name).id for one in sim.mechanisms for name in one.switches]
        # The last entry of each is for pixels that show no geom.
        self._body_of = np.append(model.geom_bodyid, 0)
        self._region_of = np.where(self._body_of == 0, BACKGROUND, 0).astype(np.uint8)
        self._region_of[[geom for geom, _ in painted_geoms(model, env.task.fixtures)]] = FURNITURE

    def read(self, size: int) -> Facts:
        sim = self.env.sim
        geoms = np.stack([sim.cameras.geoms_and_depth(one, size)[0] for one in sim.cameras.names])
        bodies = self._body_of[geoms]
        items = sorted(self._items, key=lambda item: self._to_robot(item.position))
        points = [[_middle(view == item.body) for view in bodies] for item in items]
        seen = [item for item, at in zip(items, points, strict=True) if np.isfinite(at).any()]
        rows = [self._of_item(item) if item in seen else {} for item in items]
        rows += [self._of_site(site, seen) for site in self._sites]
        points += [[self._project(site, one) for one in sim.cameras.names] for site in self._sites]
        from_rest = max(
            length(grip - arm.rest_position)
            for grip, arm in zip(self._grips, sim.arms, strict=True)
        )
        return Facts(
            names=[item.label for item in items] + [site.name for site in self._sites],
            properties=np.array([[row.get(name, 0) for name in PROPERTIES] for row in rows], "f4"),
            points=np.array(points, np.float32),
            regions=self._region_of[geoms],
            rest=np.exp(-from_rest / _REST_METRES).astype(np.float32),
        )

    def _of_item(self, item: Item) -> dict[str, float]:
        is_held = self._to_robot(item.position) < item.half_size[2] + 0.02
        own = {"held": float(is_held), "turned": item.tilt / (math.pi / 2)}
        return self._of_thing(item.position, item.body) | own

    def _of_site(self, site: Site, seen: list[Item]) -> dict[str, float]:
        model = self.env.sim.model
        return self._of_thing(site.floor, site.body) | {
            "lit": site.place.has_lamp and model.material(f"{site.name} lamp").emission[0],
            "filled": any(map(site.holds, seen)),
            "turned": site.openness if site.place.door else 0.0,
        }

    def _of_thing(self, point: Array, body: int) -> dict[str, float]:
        model = self.env.sim.model
        x, y, z = (point - [0, 0, TABLE_HEIGHT]) / METRES_A_UNIT
        to_hand = min((length((at - point)[:2]) for at in self._pinches), default=math.inf)
        is_drawn = model.geom_group[self._switched] != UNSEEN_GROUP
        return {
            **{"seen": 1.0, "x": x, "y": y, "z": z},
            "robot near": math.exp(-self._to_robot(point) / _ROBOT_METRES),
            "demonstrator near": math.exp(-to_hand / _DEMONSTRATOR_METRES),
            # A lid, a heap in a scoop, or the lights of a gauge.
            "marks": float(np.sum(is_drawn & (self._body_of[self._switched] == body))),
        }

    def _to_robot(self, point: Array) -> float:
        return min(length(grip - point) for grip in self._grips)

    def _project(self, site: Site, camera: str) -> tuple[float, float]:
        is_drawer = site.place.door and not site.place.door.hinged
        eye, rotation, field_of_view = self.env.sim.cameras.pose(camera)
        x, y, z = ((site.handle if is_drawer else site.top) - eye) @ rotation
        edge = -z * math.tan(math.radians(field_of_view) / 2)
        if max(abs(x), abs(y)) >= edge:
            return math.nan, math.nan
        return (1 + x / edge) / 2, (1 - y / edge) / 2


def _middle(mask: NDArray[np.bool_]) -> tuple[float, float]:
    down, across = np.divmod(np.flatnonzero(mask), len(mask))
    if len(down) < _LEAST_PIXELS:
        return math.nan, math.nan
    return (across.mean() + 0.5) / len(mask), (down.mean() + 0.5) / len(mask)
