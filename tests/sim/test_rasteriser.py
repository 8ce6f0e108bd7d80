"""The renderer against independent calculations, and against itself on other processors."""

import hashlib
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mujoco
import numba
import numpy as np
import pytest

from robomem.core.errors import RobomemError
from robomem.sim import compiled
from robomem.sim.drawing import RENDERER
from robomem.sim.drawing.renderer import Renderer
from robomem.sim.looks.look import STANDARD_LOOK, Light, Look
from robomem.sim.scene import Fixture
from robomem.sim.simulation import Simulation
from robomem.tasks.conditions import Conditions

JOINTS = (0, -0.16, 0, -2.44, 0, 2.23, 0.79)
FURNITURE = {"drawers": Fixture(kind="drawers", at=(-0.05, 0.35), facing="left")}


def kitchen(detail):
    """A scene and a snapshot that owes nothing to the physics."""
    sim = Simulation(FURNITURE, ["milk"], detail=detail)
    sim.data.qpos[:7], sim.items["milk"].qpos[:3] = JOINTS, (-0.02, -0.05, 0.475)
    return sim, sim.snapshot()


def renderer_of(geoms, assets="", is_full=False, camera='pos="0 0 1"'):
    """Under ambient light of 1, so that a geom shows its own colour."""
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>
        <asset>{assets}</asset><worldbody><camera {camera} fovy="90"/>
        <light type="directional" diffuse="0 0 0" specular="0 0 0"/>{geoms}</worldbody></mujoco>""")
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return Renderer(model, data, is_full)


@pytest.mark.parametrize("seed", range(5))
def test_geoms_and_depth_agree_with_rays(seed):
    """Boxes of all sizes, some of which reach behind the camera."""
    rng, size = np.random.default_rng(seed), 37 + seed
    text = [" ".join(map(str, row)) for row in rng.uniform(-1, 1, (60, 3))]
    sizes = [f"{a} {b} 0.01" for a, b in np.exp(rng.uniform(-4, 0.3, (30, 2)))]
    boxes = zip(text[:30], text[30:], sizes, strict=True)
    renderer = renderer_of(
        "".join(f'<geom type="box" pos="{a}" zaxis="{b}" size="{c}"/>' for a, b, c in boxes)
    )
    geoms, depth = renderer.geoms_and_depth(0, size)
    agree, hit = [], np.zeros(1, np.int32)
    for row, column in np.ndindex(size, size):
        ray = np.array([2 * column + 1 - size, size - 2 * row - 1, -size]) / size
        start = np.array([0, 0, 1]) + 0.01 * ray
        distance = 0.01 + mujoco.mj_ray(renderer.model, renderer.data, start, ray, None, 1, -1, hit)
        is_near = hit[0] < 0 or abs(distance - depth[row, column]) < 1e-4
        agree.append(is_near and hit[0] == geoms[row, column])
    assert np.mean(agree) > 0.998 and len(np.unique(geoms)) > 2


@pytest.mark.parametrize("is_full", [False, True])
def test_translucent_geoms_are_blended_from_the_back(is_full):
    layers = ((0, "1 0 0 1"), (0.2, "0 0 1 0.25"), (0.1, "0 1 0 0.5"), (-0.1, "1 1 1 0.5"))
    geoms = (
        f'<geom type="box" pos="0 0 {z}" size="2 2 0.01" rgba="{rgba}"/>' for z, rgba in layers
    )
    frame = renderer_of("".join(geoms), is_full=is_full).colour(0, 16)
    assert np.abs(frame - 255 * np.array([0.375, 0.375, 0.25])).max() < 1.5


def test_an_edge_is_smooth_at_full_detail():
    half = '<geom type="box" pos="-1 0 -0.001" size="1 2 0.001" rgba="1 1 1 1"/>'
    assert renderer_of(half, is_full=True).colour(0, 5)[2, :, 0] / 255 == pytest.approx(
        [1, 1, 0.5, 0, 0], abs=0.01
    )


def test_a_far_texture_is_its_mean_and_a_near_one_is_sharp():
    assets = """<texture name="t" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 0 1" width="64"
        height="64"/><material name="m" texture="t" texrepeat="100 100"/>
        <mesh name="floor" vertex="-9 -9 0  9 -9 0  9 9 0  -9 9 0" face="0 1 2  0 2 3"
        texcoord="0 0  1 0  1 1  0 1" inertia="shell"/>"""
    floor = '<geom type="mesh" mesh="floor" material="m" contype="0" conaffinity="0"/>'
    red = renderer_of(floor, assets, camera='pos="0 0 0.1" euler="90 0 0"').colour(0, 64)[..., 0]
    assert np.abs(red[32:34].astype(int) - 128).max() < 3
    assert red[-4:].min() == 0 and red[-4:].max() == 255


@pytest.mark.parametrize("detail", ["fast", "full"])
def test_a_frame_does_not_depend_on_the_frames_before_it(detail):
    sim, snapshot = kitchen(detail)
    rng, cameras = np.random.default_rng(0), sim.cameras
    joints = [sim.model.joint(name).qposadr[0] for name in ("arm/joint1", "top drawer", "milk")]
    with closing(sim):
        for step in range(60):
            if step % 20 == 0:
                cameras.look = Look(Light(rng.uniform(-90, 90), rng.uniform(15, 60)))
            snapshot[rng.choice([*joints, joints[2] + 1, joints[2] + 2])] += rng.normal(0, 0.08)
            cameras.show(snapshot)
            updated = [cameras.frame(camera, 75) for camera in cameras.names]
            cameras.renderer.restyle()  # after which it draws everything again
            for index, frame in enumerate(updated):
                assert np.array_equal(cameras.renderer.colour(index, 75), frame)


def test_a_snapshot_in_single_precision_gives_the_same_frame():
    sim, snapshot = kitchen("fast")
    snapshot[:7] += np.random.default_rng(0).normal(0, 0.1, 7)
    sim.cameras.show(snapshot)
    live = sim.cameras.data.geom_xpos.copy()
    sim.cameras.show(snapshot.astype(np.float32))
    assert np.array_equal(sim.cameras.data.geom_xpos, live)


def digest_of_frames():
    digest = hashlib.sha256()
    for detail in ("fast", "full"):
        sim, snapshot = kitchen(detail)
        for look in (STANDARD_LOOK, *(Conditions.parse("varied").look("any", n) for n in range(3))):
            sim.cameras.look = look
            for camera in sim.cameras.names:
                digest.update(sim.render(camera, 90, snapshot))
                digest.update(sim.cameras.geoms_and_depth(camera, 90)[1])
    return digest.hexdigest()[:16]


def test_frames_have_their_recorded_bits():
    """If you have changed any pixel on purpose, raise the number in RENDERER too."""
    assert (RENDERER, digest_of_frames()) == ("robomem rasteriser 1", "f1d884db80e82f00")


def test_frames_are_the_same_on_a_plain_processor():
    """Neither numba, OpenBLAS, NumPy nor the C library may use AVX or FMA in the child."""
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(np._core._multiarray_umath.__cpu_dispatch__),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F",
    }
    command = [sys.executable, str(Path(__file__))]
    child = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert child.stdout.strip() == digest_of_frames(), child.stderr


def doubled(number):
    return 2 * number


def test_compiled_code_is_kept_and_needs_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiled.kernel(doubled)(2) == compiled.kernel(doubled)(2) == 4
    assert compiled._dispatchers[doubled].stats.cache_hits
    (tmp_path / "file").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file"))
    assert compiled.kernel(doubled)(3) == 6
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(RobomemError, match="NUMBA_DISABLE_JIT"):
        compiled.kernel(doubled)(3)


def test_compiled_code_is_dropped_when_a_called_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "_SOURCE_ROOT", tmp_path)
    folder, digests = tmp_path / "robomem" / "sim", set()
    folder.mkdir(parents=True)
    (folder / "a.py").write_text("from robomem.sim.b import f")
    (folder / "b.py").write_text("from robomem.sim.c import (\n    g,\n)")
    for text in ("g = 1", "g = 2"):
        (folder / "c.py").write_text(text)
        compiled._digest.cache_clear()
        digests.add(compiled._digest(folder / "a.py"))
    assert len(digests) == 2


if __name__ == "__main__":
    print(digest_of_frames())
