"""Items that a task file declares for itself."""

import base64
import re
import struct
import zlib

import numpy as np
import pytest
import trimesh
from driving import driving

from robomem.core.errors import InputError
from robomem.sim.mesh_files import read_triangles
from robomem.tasks.catalog import load_task
from robomem.tasks.definition import Task

TASK = """
format: 1
id: mine
title: Mine
objects:
  thing: %s
fixtures:
  tray: {kind: tray, at: [-0.1, 0.3]}
items:
  thing: [0.05, -0.15]
instructions: [Put the thing in the tray.]
plan: [pick thing, place thing in tray]
"""
# A pyramid in millimetres, far from its file's origin, and longer along y.
CORNERS = np.array([(0, 0, 0), (40, 0, 0), (40, 70, 0), (0, 70, 0), (20, 35, 50)]) + 300
FACES = [(0, 2, 1), (0, 3, 2), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]


@pytest.fixture
def task_with(tmp_path):
    lines = ["v {} {} {}".format(*corner) for corner in CORNERS[:, [1, 2, 0]] / 1000]
    lines += ["f {} {} {}".format(*np.add(face, 1)) for face in FACES]
    (tmp_path / "y up.obj").write_text("\r\n".join(lines))
    triangles = [struct.pack("<12fH", 0, 0, 0, *CORNERS[list(face)].flat, 0) for face in FACES]
    (tmp_path / "mm.STL").write_bytes(bytes(80) + struct.pack("<I", 6) + b"".join(triangles))
    (tmp_path / "one.obj").write_text("v 0 0 0\nv .04 0 0\nv 0 .04 .04\nf 1 2 3")
    (tmp_path / "text.stl").write_text("solid pyramid\nendsolid pyramid\n" * 4)

    def load(declaration, text=TASK):
        (tmp_path / "task.yaml").write_text(text % declaration)
        return load_task(tmp_path / "task.yaml")

    return load


@pytest.mark.parametrize(
    "declaration",
    [
        "{size: [0.02, 0.02, 0.02]}",
        "{size: [0.1, 0.062, 0.17], mass: 0.3, label: 7UP}",
        "{shape: can, size: [0.062, 0.062, 0.03], colour: teal, label: TUNA}",
        "{shape: bottle, size: [0.04, 0.04, 0.09]}",
        "{mesh: mm.STL, size: [0.07, 0.04, 0.05]}",
    ],
)
def test_the_skills_move_an_object_of_any_allowed_kind(task_with, declaration):
    with driving(task_with(declaration)) as driver:
        driver.follow_oracle()
        assert driver.env.scorer.outcome == "success"


def test_a_mesh_stands_upright_at_its_own_size_and_outlives_its_file(task_with, tmp_path):
    task = task_with("{mesh: y up.obj, up: y, colour: red}")
    (tmp_path / "y up.obj").unlink()
    saved = Task.model_validate_json(task.model_dump_json())
    assert saved == task and saved.groceries["thing"].size == (0.07, 0.04, 0.05)
    mesh = saved.groceries["thing"].mesh
    assert np.linalg.det(mesh).sum() / 6 == pytest.approx(0.07 * 0.04 * 0.05 / 3, rel=1e-3)
    assert mesh[mesh[..., 2] > 0] == pytest.approx(np.tile([0, 0, 0.025], (4, 1)), abs=1e-5)
    with driving(saved) as driver:
        red, green, _ = driver.sim.render("scene", 128).astype(int).transpose(2, 0, 1)
        assert 15 < (red > green + 100).sum() < 80


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("{mesh: mm.STL}", "its size is [70.0, 40.0, 50.0]"),
        ("{mesh: gone.stl}", "there is no file"),
        ("{mesh: text.stl}", "has no faces"),
        ("{size: [0.05, 0.05, 0.05], triangles: AAAA}", "not a mesh that robomem packed"),
        ("{mesh: one.obj}", "is flat"),
        ("{mesh: task.yaml}", "is not a mesh"),
        ("{mesh: mm.STL, label: A}", "cannot have a label"),
        ("{size: [0.05, 0.05, 0.05], up: y}", "is for a mesh"),
        ("{size: [0.08, 0.08, 0.05]}", "the hand takes"),
        ("{size: [0.03, 0.05, 0.05]}", "longer side first"),
        ("{shape: can, size: [0.06, 0.04, 0.05]}", "is round"),
        ("{shape: bottle, size: [0.05, 0.05, 0.05]}", "to be poured"),
        ("{size: [0.05, 0.05, 0.05], color: red}", "Did you mean 'colour'"),
        ("{size: [0.05, 0.05, 0.05], label: 茶}", "cannot print '茶'"),
    ],
)
def test_a_faulty_object_is_refused_with_its_cause(task_with, declaration, message):
    with pytest.raises(InputError, match=re.escape(message)):
        task_with(declaration)


@pytest.mark.parametrize("name", ["butter", "tray", "the thing"])
def test_an_object_needs_a_name_of_its_own(task_with, name):
    with pytest.raises(InputError, match="needs a plain name"):
        task_with("{size: [0.05, 0.05, 0.05]}", TASK.replace("thing", name))


def volume(corners):
    return np.linalg.det(corners).sum() / 6


def obj_of_two_pyramids(vertex="v {} {} {}", index="{}", relative=False):
    lines = ["# caf\xe9", "mtllib gone.mtl", "vt 0 0", "vn 0 0 1"]
    for part in range(2):
        lines += [f"o part {part}", f"usemtl paint{part}"]
        lines += [vertex.format(*corner) for corner in CORNERS * (part + 1)]
        first = -5 if relative else 5 * part + 1
        lines += ["f " + " ".join(index.format(first + i) for i in face) for face in FACES]
    return "\r\n".join(lines).encode("latin-1")


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"relative": True},
        {"index": "{}/1/1"},
        {"index": "{}//1", "vertex": "  v\t{}\t{}\t{} 1 0 0  # red"},
    ],
)
def test_every_part_of_an_obj_file_is_read(tmp_path, style):
    (tmp_path / "parts.obj").write_bytes(obj_of_two_pyramids(**style))
    assert volume(read_triangles(tmp_path / "parts.obj")) == pytest.approx(9 * 40 * 70 * 50 / 3)


def test_text_stl_and_glb_with_placed_parts_are_read(task_with, tmp_path):
    pyramid = trimesh.Trimesh(CORNERS / 1000, FACES)
    text = pyramid.export(file_type="stl_ascii").replace("solid", "solid caf\xe9")
    (tmp_path / "a.stl").write_bytes(2 * text.encode("latin-1"))
    assert len(read_triangles(tmp_path / "a.stl")) == 12
    scene, box = trimesh.Scene(), trimesh.creation.box((0.04, 0.03, 0.06))
    for height in (0, 0.03):
        scene.add_geometry(
            box, transform=trimesh.transformations.translation_matrix((0, height, 0))
        )
    scene.export(tmp_path / "stack.glb")
    assert task_with("{mesh: stack.glb}").objects["thing"].size == (0.06, 0.04, 0.06)  # y is up
    (tmp_path / "stack.glb").write_bytes((tmp_path / "stack.glb").read_bytes()[:-40])
    with pytest.raises(InputError, match="not a readable GLB"):
        task_with("{mesh: stack.glb}")


def test_packed_triangles_past_the_limit_are_refused(task_with):
    packed = base64.b64encode(zlib.compress(bytes(18 * 10**6))).decode()
    with pytest.raises(InputError, match="limit of 50000 triangles"):
        task_with(f"{{size: [0.05, 0.05, 0.05], triangles: {packed}}}")
