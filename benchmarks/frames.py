"""What a step with every camera costs in this checkout and in another, at each size and scene.

    git worktree add /tmp/release 502ba0f
    python benchmarks/frames.py /tmp/release

The two take turns, each in a process of its own, while the arms wander. That release draws with
OpenGL, and so needs `apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri`.
"""

import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from speed import side

SIZES, DETAILS, SECONDS = (96, 256, 512), ("fast", "full"), 0.4
SCENES = {"one arm": "12", "two arms": "breakfast", "a mesh": "{folder}/tea.yaml"}
_TASK = """
format: 2
id: tea
title: A mesh in a drawer
category: occlusion
max_steps: 3000
objects: {tea: {mesh: tea.stl, size: [0.06, 0.055, 0.06], colour: teal}}
fixtures: {drawers: {kind: drawers, at: [-0.05, 0.35], facing: left}}
items: {tea: [0.0, -0.05]}
instructions: [Stow the tea in the top drawer.]
plan: [open top drawer, pick tea, place tea in top drawer]
"""


def write_task(folder: Path) -> None:
    """Its item is a bumpy ball, of nearly the most triangles that are allowed."""
    import trimesh

    ball = trimesh.creation.uv_sphere(count=(110, 110))
    ball.vertices *= 1 + 0.05 * np.sin(20 * ball.vertices[:, :1])
    ball.export(folder / "tea.stl")
    (folder / "tea.yaml").write_text(_TASK)
    print(f"The mesh has {len(ball.faces)} triangles.")


def serve() -> None:
    from robomem.tasks.env import TaskEnv

    for line in sys.stdin:
        task, detail = json.loads(line)
        rng, times = np.random.default_rng(0), {}
        with TaskEnv(task, cameras=False, detail=detail) as env:
            env.reset(seed=50)
            for size in SIZES:
                env.observe(size, env.sim.cameras.names)
                steps, began = 0, time.process_time()
                while (seconds := time.process_time() - began) < SECONDS:
                    env.step(rng.uniform(-0.3, 0.3, env.action_space.shape))
                    env.observe(size, env.sim.cameras.names)
                    steps += 1
                times[size] = 1000 * seconds / steps
        print(json.dumps(times), flush=True)


def compare(checkout: str) -> int:
    """Exits with 1 if this checkout is the slower anywhere."""
    command, ratios = (sys.executable, __file__, "--side"), []
    with (
        tempfile.TemporaryDirectory() as folder,
        side(*command) as own,
        side("env", f"PYTHONPATH={Path(checkout).resolve()}/src", *command) as other,
    ):
        write_task(Path(folder))
        print(f"{'ms a step':<16}" + "".join(f"{f'{size} px':>22}" for size in SIZES))
        for detail, (scene, task) in itertools.product(DETAILS, SCENES.items()):
            order = json.dumps([task.format(folder=folder), detail])
            pairs = list(zip(own(order).values(), other(order).values(), strict=True))
            ratios += [old / new for new, old in pairs]
            cells = (f"{new:.2f} ({old / new:.1f}x)" for new, old in pairs)
            print(f"{f'{scene}, {detail}':<16}" + "".join(f"{cell:>22}" for cell in cells))
    return int(min(ratios) < 1)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--side"]:
            serve()
        case [checkout] if Path(checkout, "src", "robomem").is_dir():
            sys.exit(compare(checkout))
        case _:
            sys.exit(__doc__)
