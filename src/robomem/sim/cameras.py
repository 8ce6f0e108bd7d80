"""Drawing snapshots under a look: colour, depth and which geom each pixel shows."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robomem.core.conventions import Array, Image
from robomem.core.errors import InputError, unknown_choice
from robomem.sim.appliances import LAMP_OFF, LAMP_ON
from robomem.sim.looks.display_model import DisplayModel
from robomem.sim.looks.look import STANDARD_LOOK, Detail, Look, Surface
from robomem.sim.looks.patterns import pattern_mipmaps
from robomem.sim.looks.sensor import exposed_and_blurred, with_noise
from robomem.sim.shapes import UNSEEN_GROUP, rgb

if TYPE_CHECKING:
    from robomem.sim.drawing.renderer import Renderer

MAX_IMAGE_SIZE = 2048
# Adding this and taking it away rounds to 2**-24, which stills an arm that trembles at rest.
_ROUNDER = 1.5 * 2.0**28
_scene_parts = attrgetter(*(part.name for part in fields(Look) if part.name != "sensor"))


def check_image_size(size: int) -> None:
    if not isinstance(size, (int, np.integer)) or not 1 <= size <= MAX_IMAGE_SIZE:
        raise InputError(
            f"The image size is {size!r}, not a whole number from 1 to {MAX_IMAGE_SIZE}."
        )


class Switches(NamedTuple):
    """The names of what a snapshot turns on and off, in its order."""

    lamps: list[str]
    geoms: list[str]  # drawn or not, such as a lid or a heap of grain


class _Stage:
    """A model that snapshots pose. It has an MjData of its own, so the physics is not disturbed."""

    def __init__(self, model: mujoco.MjModel, switches: Switches, detail: Detail) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self._detail, self._texture_sizes = detail, model.tex_width.tolist()
        self._joints, self._places = self.data.qpos, self.data.mocap_pos.reshape(-1)
        self._lamp_materials = [model.material(f"{place} lamp").id for place in switches.lamps]
        self._switched = [model.geom(name).id for name in switches.geoms]
        self._snapshot: Array | None = None
        self._switches: bytes | None = None
        self._surfaces: dict[int, Surface] = {}  # by texture
        self._painted: dict[int, Surface] = {}  # those that the renderer has
        self._renderer: Renderer | None = None
        self._is_restyled = False  # whether more than the pose has changed since the last frame

    @property
    def renderer(self) -> "Renderer":
        if self._renderer is None:
            from robomem.sim.drawing.renderer import Renderer  # which loads numba

            self._renderer = Renderer(self.model, self.data, is_full=self._detail == "full")
            self._painted, self._is_restyled = {}, True
        if self._is_restyled:
            for texture, surface in self._surfaces.items():
                if surface is not self._painted.get(texture):
                    mipmaps = pattern_mipmaps(surface.pattern, self._texture_sizes[texture])
                    self._renderer.textures.put(texture, mipmaps, rgb(surface.colour))
            self._renderer.restyle()
            self._painted, self._is_restyled = self._surfaces, False
        return self._renderer

    def take_look(self, surfaces: dict[int, Surface]) -> None:
        """Call it when a look has changed the model, with the surfaces that the look shows."""
        self._surfaces, self._snapshot, self._is_restyled = surfaces, None, True

    def show(self, snapshot: Array) -> None:
        if snapshot is self._snapshot:
            return
        model, data, self._snapshot = self.model, self.data, snapshot
        places_start, lamps_start = len(self._joints), len(self._joints) + len(self._places)
        self._joints[:] = snapshot[:places_start]
        self._places[:] = snapshot[places_start:lamps_start]
        switches = snapshot[lamps_start:]
        if switches.tobytes() != self._switches:
            self._switches, self._is_restyled = switches.tobytes(), True
            for geom, is_drawn in zip(self._switched[::-1], switches[::-1], strict=False):
                model.geom_group[geom] = 0 if is_drawn else UNSEEN_GROUP
            for material, lit in zip(self._lamp_materials, switches, strict=False):
                model.mat_rgba[material, :3] = LAMP_ON if lit else LAMP_OFF
                model.mat_emission[material] = lit
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)

    def close(self) -> None:
        self._renderer = None


class Cameras:
    """Draws the snapshot last shown, under `look`, which may be set at any time.

    The standard look at fast detail is drawn from the plain model. Anything else is drawn from a
    second model, which is compiled when first needed, so no look can change the physics.

    Attributes:
        step: The episode's step that is shown, which a sensor's noise changes with.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        names: Mapping[str, str],
        switches: Switches,
        detail: Detail,
        compile_display: Callable[[], DisplayModel],
    ) -> None:
        self.names = tuple(names)
        self._look, self.step = STANDARD_LOOK, 0
        self._is_plain = detail == "fast"
        self._ids = {public: model.camera(name).id for public, name in names.items()}
        self._switches, self._detail, self._compile_display = switches, detail, compile_display
        self._plain = _Stage(model, switches, "fast")
        self._keeps_data = False
        self._display: tuple[DisplayModel, _Stage] | None = None
        off = np.zeros(len(switches.lamps) + len(switches.geoms))
        places = self._plain.data.mocap_pos
        self._snapshot = _rounded(np.concatenate((model.qpos0, places.ravel(), off)))
        self._frames: dict[tuple[str, int], Image] = {}  # of that snapshot, under this look
        self._exposed: dict[tuple[str, int], tuple[Image, Image]] = {}  # as drawn, and then

    @property
    def data(self) -> mujoco.MjData:
        """Of the plain model. Once it has been asked for, every `show` poses it."""
        self._keeps_data = True
        self._plain.show(self._snapshot)
        return self._plain.data

    @property
    def look(self) -> Look:
        return self._look

    @look.setter
    def look(self, look: Look) -> None:
        if look is not self._look and look != self._look:
            self._look = look
            self._is_plain = self._detail == "fast" and not any(_scene_parts(look))
            self._frames.clear()
            self._exposed.clear()

    @property
    def renderer(self) -> "Renderer":
        """Of the model that this look and detail are drawn from."""
        return self._stage().renderer

    def show(self, snapshot: Array) -> None:
        """Pose the scene as in a snapshot of `Simulation`."""
        snapshot = _rounded(snapshot)
        if snapshot.tobytes() == self._snapshot.tobytes():
            return
        self._snapshot = snapshot
        self._frames.clear()
        if self._keeps_data:
            self._plain.show(snapshot)

    def frame(self, camera: str, size: int) -> Image:
        """An upright, unmirrored RGB frame, which is read-only.

        It is drawn only if something has changed that the camera could see. Unless the look has
        noise, it is the same array while it looks the same, so `is` tells that it was seen before.
        """
        check_image_size(size)
        key, sensor = (camera, size), self._look.sensor
        if key not in self._frames:
            self._frames[key] = self.renderer.colour(self._index(camera), int(size))
        drawn = self._frames[key]
        if sensor is None:
            return drawn
        if key not in self._exposed or self._exposed[key][0] is not drawn:
            self._exposed[key] = drawn, exposed_and_blurred(drawn, sensor)
        exposed = self._exposed[key][1]
        return with_noise(exposed, sensor, camera, self.step) if sensor.noise else exposed

    def colour(self, camera: str, size: int) -> Image:
        """A copy of `frame`, for a caller to keep or change."""
        return self.frame(camera, size).copy()

    def geoms_and_depth(self, camera: str, size: int) -> tuple[NDArray[np.int32], Array]:
        """For each pixel, its geom's id in the physics' model (-1 for none), and its distance
        along the camera's axis. Clutter and the room count as the table."""
        check_image_size(size)
        stage = self._stage()
        geoms, depth = stage.renderer.geoms_and_depth(self._index(camera), int(size))
        if self._display and stage is not self._plain:
            geoms = self._display[0].physical_geoms[geoms]
        return geoms, depth

    def pose(self, camera: str) -> tuple[Array, Array, float]:
        """Position, rotation (it looks along -z, with +y up) and field of view in degrees."""
        index, stage = self._index(camera), self._stage()
        position, rotation = stage.data.cam_xpos[index], stage.data.cam_xmat[index]
        return position.copy(), rotation.reshape(3, 3).copy(), stage.model.cam_fovy[index]

    def close(self) -> None:
        self._plain.close()
        self._display = None

    def _index(self, camera: str) -> int:
        if camera not in self._ids:
            raise unknown_choice("camera", camera, self._ids)
        return self._ids[camera]

    def _stage(self) -> _Stage:
        """The stage of this look and detail, posed as shown."""
        stage, look = self._plain, self._look
        if not self._is_plain:
            if self._display is None:
                display = self._compile_display()
                self._display = display, _Stage(display.model, self._switches, self._detail)
            display, stage = self._display
            if display.look is not look:
                stage.take_look(display.apply(look))
        stage.show(self._snapshot)
        return stage


def _rounded(snapshot: Array) -> Array:
    """A store keeps snapshots in single precision, so its frames are the very ones seen live."""
    return snapshot.astype(np.float32, copy=False).astype(float) + _ROUNDER - _ROUNDER
