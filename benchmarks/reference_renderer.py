"""Our frames beside those of MuJoCo's own renderer, on a task of every suite under every split.

    MUJOCO_GL=egl python benchmarks/reference_renderer.py

It needs OpenGL: on Debian, `apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri`. At full
detail MuJoCo draws at twice the size with a shadow map of 2048 texels, and our frame is taken
before its ambient occlusion, which MuJoCo does not have. It exits with 1 if a target is missed.
"""

import itertools
import sys
from pathlib import Path

import mujoco
import numpy as np
import tyro
from PIL import Image

from robomem.core.conventions import SUITES
from robomem.sim.cameras import Cameras
from robomem.sim.drawing.lighting import SHADOW_MAP_METRES
from robomem.sim.drawing.projection import FAR, NEAR
from robomem.sim.drawing.triangles import CYLINDER_SIDES
from robomem.sim.looks.look import DETAILS
from robomem.sim.looks.patterns import painted
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv

SPLITS, STEPS, SEED = ("standard", "varied", "unseen"), (0, 130, 260), 50
LEAST_SAME_GEOM, MOST_DIFFERENCE = 0.99, 3.0


def reference_renderer(cameras: Cameras, size: int) -> mujoco.Renderer:
    """MuJoCo's, for the model that the cameras draw under their look."""
    model = cameras.renderer.model
    for texture, surface in cameras._stage()._surfaces.items():
        image = painted(surface.pattern, surface.colour, model.tex_width[texture])
        model.texture(texture).data[:] = np.asarray(image)
    quality, clipping = model.vis.quality, model.vis.map
    quality.shadowsize, quality.offsamples = 2048 * cameras.renderer.is_full, 0
    quality.numquads, quality.numslices = 1, CYLINDER_SIDES
    clipping.znear, clipping.zfar, clipping.shadowclip = NEAR, FAR, SHADOW_MAP_METRES / 2
    model.vis.global_.offwidth = model.vis.global_.offheight = size
    return mujoco.Renderer(model, size, size)


def drawn(reference: mujoco.Renderer, cameras: Cameras, camera: int) -> np.ndarray:
    reference.update_scene(cameras.renderer.data, camera)
    for geom in reference.scene.geoms[: reference.scene.ngeom]:
        if not reference.model.geom_bodyid[geom.objid]:  # the room casts no shadow
            geom.category = mujoco.mjtCatBit.mjCAT_DECOR
    return reference.render()


def pairs(cameras: Cameras, snapshots: list, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Our frames and theirs, and for each the share of pixels that show the same geom."""
    factor, frames, shares = 2 if cameras.renderer.is_full else 1, [], []
    views = list(itertools.product(snapshots, range(len(cameras.names))))
    with reference_renderer(cameras, factor * size) as reference:
        for snapshot, camera in views:
            cameras.show(snapshot)
            cameras.renderer.colour(camera, size)
            canvas = cameras.renderer._pictures[camera, size].canvas.colours[..., None]
            theirs = Image.fromarray(drawn(reference, cameras, camera)).reduce(factor)
            frames.append([canvas.view(np.uint8)[:size, :size, :3].copy(), np.asarray(theirs)])
    with reference_renderer(cameras, size) as reference:
        reference.enable_segmentation_rendering()
        for snapshot, camera in views:
            cameras.show(snapshot)
            geoms = cameras.renderer.geoms_and_depth(camera, size)[0]
            shares.append(np.mean(geoms == drawn(reference, cameras, camera)[..., 0]))
    return np.array(frames), np.array(shares)


def main(size: int = 256, out: Path | None = None) -> int:
    """Print, for each scene, the share of pixels with the same geom and the mean difference.

    Args:
        size: Of the frames.
        out: A folder for pictures, with our frames above MuJoCo's.
    """
    is_met = True
    for suite in SUITES:
        tasks = select_tasks(suite)
        task, snapshots = tasks[len(tasks) // 2], []
        with TaskEnv(task, cameras=False) as env:
            env.reset(seed=SEED)
            executor = SkillsExecutor()
            executor.reset(env.sim, SEED)
            while env.is_running and env.steps <= STEPS[-1]:
                snapshots += [env.sim.snapshot()] * (env.steps in STEPS)
                env.step(executor.act(str(env.next_subtask())))
        for detail, split in itertools.product(DETAILS, SPLITS):
            with TaskEnv(task, cameras=False, split=split, detail=detail) as env:
                env.reset(seed=SEED)
                frames, shares = pairs(env.sim.cameras, snapshots, size)
            errors = np.abs(np.diff(frames.astype(int), axis=1)).mean(axis=(1, 2, 3, 4))
            print(
                f"{suite:<11}{task.id:<10}{detail:<6}{split:<10}same geom {shares.mean():.2%} "
                f"(least {shares.min():.2%}), difference {errors.mean():.2f} "
                f"(most {errors.max():.2f})"
            )
            is_met &= shares.mean() >= LEAST_SAME_GEOM and errors.mean() < MOST_DIFFERENCE
            if out:
                out.mkdir(parents=True, exist_ok=True)
                sheet = np.hstack([np.vstack(pair) for pair in frames])
                Image.fromarray(sheet).save(out / f"{suite}-{detail}-{split}.png")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(tyro.cli(main, description=__doc__))
