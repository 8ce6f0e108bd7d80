from contextlib import closing
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PIL import Image

from robomem.sim.drawing import renderer
from robomem.sim.drawing.meshes import lathe, rounded_box, tube
from robomem.sim.fixtures import FIXTURES
from robomem.sim.groceries import GROCERIES
from robomem.sim.looks.look import STANDARD_LOOK, Light, Look, Prop, Surface, Viewpoint
from robomem.sim.looks.patterns import PATTERNS, painted
from robomem.sim.looks.props import PROPS
from robomem.sim.scene import Fixture
from robomem.sim.simulation import AWAY, Simulation
from robomem.tasks.conditions import Conditions

REFERENCES = Path(__file__).parent / "reference_images"
FURNITURE = {
    "drawers": Fixture(kind="drawers", at=(-0.05, 0.35), facing="left"),
    "mug": Fixture(kind="red mug", at=(0.1, -0.1)),
}
STARTS = {"milk": (0.0, -0.3), "cookies": (0.1, 0.02), "butter": "top drawer"}
UNSEEN_LOOK = Conditions(split="unseen", version=1).look("any", 0)  # as in the reference image


def laid_out(**options):
    sim = Simulation(FURNITURE, list(STARTS), **options)
    sim.reset(STARTS, ["middle drawer"], np.random.default_rng(0))
    return sim


@pytest.fixture(scope="module")
def fast_scene():
    with closing(laid_out(item_points=[STARTS["milk"], STARTS["cookies"]])) as sim:
        yield sim


@pytest.fixture
def sim(fast_scene):
    fast_scene.cameras.look = STANDARD_LOOK
    return fast_scene


@pytest.fixture(scope="module")
def full():
    with closing(laid_out(detail="full")) as sim:
        yield sim


def under(sim, look, camera="scene", size=96):
    sim.cameras.look = look
    return sim.render(camera, size).astype(int)


def pixels_of(sim, body, size=96):
    sim.cameras.show(sim.snapshot())
    geoms = sim.cameras.geoms_and_depth("scene", size)[0]
    return sim.model.body_rootid[sim.model.geom_bodyid[geoms]] == sim.model.body(body).id


@pytest.mark.parametrize(
    ("name", "look"),
    [("standard", STANDARD_LOOK), ("unseen", UNSEEN_LOOK), ("full", STANDARD_LOOK)],
)
def test_frames_match_the_reference_images(sim, full, name, look):
    """MuJoCo's renderer drew them. Shadows and smooth edges are made in other ways here."""
    scene = full if name == "full" else sim
    frames = np.hstack([under(scene, look, camera) for camera in scene.cameras.names])
    error = np.abs(frames - np.asarray(Image.open(REFERENCES / f"{name}.png")))
    assert error.mean() < (3 if name == "full" else 1.5)
    assert (error.max(axis=2) > 24).mean() < 0.02


def test_a_look_leaves_no_trace_on_the_next_and_compiles_nothing(sim, monkeypatch):
    standard, first = under(sim, STANDARD_LOOK), under(sim, UNSEEN_LOOK)
    monkeypatch.setattr(mujoco.MjSpec, "compile", None)
    for seed in range(3):
        assert not np.array_equal(under(sim, Conditions.parse("varied").look("any", seed)), first)
    assert np.array_equal(under(sim, UNSEEN_LOOK), first)
    assert np.array_equal(under(sim, STANDARD_LOOK), standard)
    # A look that spells out the standard values comes from the other model, and looks the same.
    spelt_out = Look(light=Light(), scene_camera=Viewpoint())
    assert np.abs(under(sim, spelt_out) - standard).mean() < 0.2


def test_physics_is_the_same_under_any_look_and_detail(full):
    def play(sim, look):
        rng = np.random.default_rng(1)
        sim.reset(STARTS, ["middle drawer"], rng)
        for step in range(40):
            sim.step(np.clip(rng.normal([0.6, 0, -1, 0, 0, 0, 0]), -1, 1))
            if step % 20 == 0:
                under(sim, look, size=8)
        return sim.snapshot().tobytes()

    with closing(laid_out()) as plain:
        assert play(plain, STANDARD_LOOK) == play(plain, UNSEEN_LOOK) == play(full, UNSEEN_LOOK)
    full.reset(STARTS, ["middle drawer"], np.random.default_rng(0))


def test_light_on_the_table_follows_lamberts_law(sim):
    table = Surface("plain", "#c8c8c8")
    dark, lit = (
        under(sim, Look(Light(0, 30, strength, 0.2, "#ff8000"), table))[-8:].mean(axis=(0, 1))
        for strength in (0, 0.6)
    )
    assert lit - dark == pytest.approx(200 * 0.6 * np.sin(np.pi / 6) * np.array([1, 0.5, 0]), abs=2)


@pytest.mark.parametrize(
    ("change", "down", "right"),
    [({"pan": 5}, 0, -1), ({"tilt": 5}, 1, 0), ({"orbit": 20}, 0, -1)],
)
def test_a_viewpoint_moves_the_camera_the_way_that_it_says(sim, change, down, right):
    """The cookies lie in front of, and below, the point that the camera goes round."""
    before = np.argwhere(pixels_of(sim, "cookies")).mean(axis=0)
    sim.cameras.look = Look(scene_camera=Viewpoint(**change))
    shift = np.argwhere(pixels_of(sim, "cookies")).mean(axis=0) - before
    assert shift @ (down, right) > 0.8 * np.linalg.norm(shift) > 0.3


def test_a_camera_rises_and_backs_away_round_the_point_that_it_looks_at(sim):
    sim.cameras.look = Look(scene_camera=Viewpoint(rise=10, back=0.2, widen=5))
    eye, rotation, field_of_view = sim.cameras.pose("scene")
    elevation, distance = np.arctan2(0.83, 0.9) + np.radians(10), np.hypot(0.83, 0.9) + 0.2
    assert rotation[:, 2] == pytest.approx([np.cos(elevation), 0, np.sin(elevation)])
    assert [*eye - distance * rotation[:, 2], field_of_view] == pytest.approx(
        [-0.04, 0, 0.53, 50], abs=1e-9
    )


def test_depth_and_pose_agree_under_a_look_at_full_detail(full):
    full.cameras.look = UNSEEN_LOOK
    full.cameras.show(full.snapshot())
    eye, rotation, _ = full.cameras.pose("scene")
    depth = full.cameras.geoms_and_depth("scene", 33)[1][16, 16]
    assert (eye - depth * rotation[:, 2])[2] == pytest.approx(0.41, abs=0.003)


def test_furniture_is_repainted_but_for_its_lamps_and_what_is_named_by_its_colour(sim):
    standard, repainted = (
        under(sim, Look(light=Light())),
        under(sim, Look(Light(), furniture="blue")),
    )
    changed = (standard != repainted).any(axis=2)
    assert changed.sum() > 200 and not changed[~pixels_of(sim, "drawers fixture")].any()
    assert not changed[standard[..., 1] > standard[..., 0] + 80].any()


def test_clutter_shows_and_hides_nothing_of_the_task(sim):
    things = ["milk", "cookies", "mug fixture", "drawers fixture"]
    bare, before = under(sim, Look(Light())), [pixels_of(sim, thing) for thing in things]
    for kind in PROPS:
        looks = [Look(Light(), clutter=(Prop(kind, "#ff00ff", spot, 0),)) for spot in (0.1, 0.7)]
        assert any((under(sim, look) != bare).any() for look in looks), kind
    for seed in range(5):
        sim.cameras.look = Conditions.parse("clutter").look("any", seed)
        assert np.array_equal([pixels_of(sim, thing) for thing in things], before)


def test_full_detail_draws_things_where_they_are_and_casts_their_shadows(sim, full):
    full.cameras.look = STANDARD_LOOK
    for body in ("milk", "mug fixture", "drawers fixture", "arm/link0"):
        fine, plain = pixels_of(full, body), pixels_of(sim, body)
        assert (fine & plain).sum() > 0.8 * (fine | plain).sum(), body
    columns = np.argwhere(pixels_of(full, "milk"))[:, 1]
    for azimuth in (-80, 80):
        with_milk = under(full, Look(Light(azimuth, 30)))
        without = full.render("scene", 96, full.without(full.snapshot(), ["milk"]))
        shadow = np.argwhere(((without - with_milk).min(axis=2) > 20) & ~pixels_of(full, "milk"))
        assert np.sign(shadow[:, 1].mean() - columns.mean()) == -np.sign(azimuth)


def test_nothing_shows_through_the_seams_of_drawers_at_full_detail(full):
    snapshot = full.snapshot()
    snapshot[full.model.joint("middle drawer").qposadr[0]] = 0.2
    for orbit in (-4, 0, 4):
        full.cameras.look = Look(scene_camera=Viewpoint(orbit=orbit))
        full.cameras.show(snapshot)
        geoms = full.cameras.geoms_and_depth("scene", 512)[0]
        assert full.items["butter"].body not in full.model.geom_bodyid[geoms]


def test_full_detail_has_a_room_on_every_side(full):
    for pan in (0, 90, 180, 270):
        full.cameras.look = Look(scene_camera=Viewpoint(pan=pan, tilt=40, widen=80))
        assert (full.cameras.geoms_and_depth("scene", 24)[0] >= 0).all()


def test_every_fixture_and_item_has_full_detail():
    fixtures = {f"{kind}s": Fixture(kind=kind, at=(0, 0)) for kind in FIXTURES}
    with closing(
        Simulation(fixtures, list(GROCERIES), has_demonstrator=True, detail="full")
    ) as sim:
        assert sim.render("scene", 16).std() > 10


def test_patterns_keep_their_colour_on_average():
    for name in PATTERNS:
        mean = np.asarray(painted(name, "#a06030", 64)).mean(axis=(0, 1))
        assert mean == pytest.approx([160, 96, 48], abs=32), name


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        (rounded_box((1, 2, 3), 0.01), 48),
        (lathe([(0, 0), (1, 0), (0, 3)], sides=200), np.pi),
        (tube([(0, 0, 0), (3, 4, 0)], 0.1, sides=200), np.pi * (0.05 + 0.004 / 3)),
    ],
)
def test_meshes_are_closed_and_face_outwards(mesh, volume):
    assert np.linalg.det(mesh.points[mesh.faces]).sum() / 6 == pytest.approx(volume, rel=0.01)
    edges = np.diff(mesh.points[mesh.faces], axis=1)
    facing = np.cross(edges[:, 0], edges[:, 1]) * mesh.normals[mesh.faces].sum(axis=1)
    assert (facing.sum(axis=1) > 0).all()


@pytest.fixture
def draws(monkeypatch):
    calls, draw = [], renderer.finish
    monkeypatch.setattr(renderer, "finish", lambda *given: calls.append(1) or draw(*given))
    return calls


def test_a_frame_is_drawn_again_only_if_the_camera_could_see_a_change(draws):
    starts = STARTS | {"milk": AWAY, "butter": (-0.2, -0.3)}
    with closing(Simulation(FURNITURE, list(starts))) as sim:
        sim.reset(starts, ["middle drawer"], np.random.default_rng(0))
        for _ in range(40):
            sim.step(np.zeros(7))

        def frames(*things):
            sim.cameras.show(sim.without(sim.snapshot(), things))
            return [sim.cameras.frame(camera, 48) for camera in ("scene", "wrist")]

        def same(first, second):
            return [a is b for a, b in zip(first, second, strict=True)]

        first = frames()
        sim.step(np.zeros(7))
        assert same(frames(), first) == [True, True] and len(draws) == 2
        # Behind the wall, the milk is in the scene camera's frustum alone, and changes no pixel.
        sim.items["milk"].qpos[1] += 0.01
        assert same(frames(), first) == [True, True] and len(draws) == 3
        assert same(frames("middle drawer"), first) == [False, True]
        assert same(frames("cookies"), first) == [False, False]
        assert not first[0].flags.writeable and sim.cameras.colour("scene", 48).flags.writeable


def test_reused_frames_equal_fresh_ones(sim):
    rng, snapshot = np.random.default_rng(0), sim.snapshot()
    where = sim.model.joint("cookies").qposadr[0]
    for _ in range(40):
        snapshot[where : where + 2] = rng.uniform(-0.35, 0.35, 2)
        reused = sim.render("wrist", 32, snapshot)
        sim.cameras.renderer.restyle()
        fresh = sim.cameras.renderer.colour(sim.model.camera("arm/wrist").id, 32)
        assert np.array_equal(reused, fresh)
