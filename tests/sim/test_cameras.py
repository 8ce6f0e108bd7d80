import os
import subprocess
import sys
import weakref

import mujoco
import numpy as np
import pytest
from driving import driving

from robomem.core.errors import InputError
from robomem.sim.looks.look import Look
from robomem.sim.profiler import stop_profiler


def centre_of(mask):
    assert mask.sum() > 20
    rows, columns = np.nonzero(mask)
    return rows.mean() / len(mask), columns.mean() / len(mask)


def lamp_pixels(image):
    red, green, blue = image.astype(int).transpose(2, 0, 1)
    return (green > 220) & (green > red + 60) & (green > blue + 60)


@pytest.mark.parametrize(("side", "low", "high"), [("left", 0, 0.35), ("right", 0.65, 1)])
def test_left_in_a_name_is_left_in_the_scene_image(side, low, high):
    with driving("1", basket=f"{side} basket") as driver:
        assert low < centre_of(lamp_pixels(driver.sim.render("scene", 128)))[1] < high


def test_images_are_upright_and_unmirrored():
    """Facing the robot, up is up and +y is on the right. From the wrist, +y is on the left."""
    with driving("20") as driver:
        sim = driver.sim
        hand = np.flatnonzero(sim.model.geom_bodyid == sim.model.body("arm/hand").id)
        cookies = np.flatnonzero(sim.model.geom_bodyid == sim.items["cookies"].body)

        def seen(camera, geoms):
            sim.cameras.show(sim.snapshot())
            return centre_of(np.isin(sim.cameras.geoms_and_depth(camera, 128)[0], geoms))

        before, cookies_before = seen("scene", hand), seen("wrist", cookies)
        driver.move(sim.arm.position + np.array([0, 0.08, 0.05]))
        after = seen("scene", hand)
        assert after[0] < before[0] and after[1] > before[1]
        assert seen("wrist", cookies)[1] > cookies_before[1]
        red, _, blue = sim.render("scene", 128).astype(int).transpose(2, 0, 1)
        assert centre_of(blue > red + 80) == pytest.approx(seen("scene", cookies), abs=0.02)


def test_depth_puts_the_table_at_its_height():
    with driving("7") as driver:
        cameras = driver.sim.cameras
        cameras.show(driver.sim.snapshot())
        eye, rotation, _ = cameras.pose("wrist")
        depth = cameras.geoms_and_depth("wrist", 65)[1][32, 32]
        assert (eye - depth * rotation[:, 2])[2] == pytest.approx(0.41, abs=0.001)


def test_a_snapshot_draws_the_same_later_and_at_other_sizes_between():
    with driving("12") as driver:
        snapshot, live = driver.sim.snapshot(), driver.sim.render("scene", 64)
        driver.follow_oracle(until_position=3)
        assert driver.sim.render("scene", 300).shape == (300, 300, 3)
        assert np.array_equal(driver.sim.render("scene", 64, snapshot), live)


def test_bad_cameras_and_sizes_are_named():
    with driving("7") as driver:
        with pytest.raises(InputError, match="scene, wrist"):
            driver.sim.render("top", 64)
        with pytest.raises(InputError, match="1 to 2048"):
            driver.sim.render("scene", 100_000)


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


MAKE = "import gymnasium, robomem; env = gymnasium.make('robomem/Arena-07-v1', image_size=32); "


def test_exit_is_clean_even_without_close():
    finished = run_python(MAKE + "env.reset(seed=0)")
    assert (finished.returncode, finished.stderr) == (0, "")


def test_drawing_needs_no_opengl():
    blocked = "import sys; sys.modules['OpenGL'] = sys.modules['glfw'] = None; "
    code = blocked + MAKE + "print(env.reset(seed=0)[0]['observation/image'].std() > 10)"
    assert run_python(code).stdout == "True\n"


def test_an_episode_without_cameras_does_not_load_numba():
    code = MAKE.replace("image_size=32", "cameras=False") + "env.reset(seed=0); import sys; "
    assert run_python(code + "print('numba' in sys.modules)").stdout == "False\n"


@pytest.mark.skipif(sys.platform == "win32", reason="MuJoCo's profiler stays on there")
def test_mujocos_profiler_is_off_until_a_user_starts_it_again():
    def is_profiled():
        with driving("7") as driver:
            return driver.sim.data.timer[mujoco.mjtTimer.mjTIMER_STEP].duration > 0

    assert not is_profiled()
    mujoco.set_mjcb_time(None)
    try:
        assert is_profiled()
    finally:
        stop_profiler.cache_clear()


def test_closing_frees_the_display_model_and_the_renderer():
    with driving("7") as driver:
        cameras = driver.sim.cameras
        cameras.look = Look(furniture="#6b4529")
        driver.sim.render("scene", 32)
        held = weakref.ref(cameras.renderer), weakref.ref(cameras.renderer.model)
        cameras.close()
        assert [one() for one in held] == [None, None]


def test_importing_the_package_loads_neither_mujoco_nor_torch():
    finished = run_python("import robomem, sys; print({'mujoco', 'torch'} & set(sys.modules))")
    assert finished.stdout.strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_flat_over_hundreds_of_resets_and_many_scenes():
    code = """
import gymnasium, robomem
def play():
    for task in ("04", "07", "20") * 2:
        with gymnasium.make(f"robomem/Arena-{task}-v1", image_size=32, detail="fast") as env:
            for seed in range(25):
                env.reset(seed=seed)
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 2**20
first = play()
print(play() - first)
"""
    assert float(run_python(code).stdout) < 15
