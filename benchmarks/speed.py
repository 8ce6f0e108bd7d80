"""Steps per CPU-second, reset time and memory, as ratios to robosuite in one run (Linux).

    python -m venv /tmp/peer
    /tmp/peer/bin/pip install robosuite==1.4.1 mujoco==2.3.7 "numpy<2" termcolor
    python benchmarks/speed.py /tmp/peer/bin/python
    python benchmarks/speed.py --profile

Each side runs in a process of its own, with the same environment variables. Ours plays a whole
`oracle` episode of one task of each category, and its time includes the policy and the scorer.
At full detail it plays the first steps of each. --profile says what a frame at full detail costs.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TASKS = ("2", "12", "7", "25")
SEED, IMAGE_SIZE, FULL_DETAIL_STEPS = 50, 256, 30
# For each row, the options of our environment and the least ratio to the peer.
ROWS: dict[str, tuple[dict[str, Any], float]] = {
    "standard": ({}, 40),
    "varied": ({"split": "varied"}, 25),
    "full detail": ({"detail": "full", "max_steps": FULL_DETAIL_STEPS}, 0),
    "no cameras": ({"cameras": False}, 12),
}
LEAST_RESET_RATIO, MOST_MIB = 30, 500


def measure(row: str) -> dict[str, float]:
    from robomem.agent.settings.agent_settings import simulated_agent
    from robomem.agent.simulation import SimulationDriver
    from robomem.tasks.env import TaskEnv

    policy = SimulationDriver(simulated_agent("oracle"))
    options = ROWS[row][0]
    steps, step_seconds, reset_seconds = 0, 0.0, 0.0
    for task in TASKS:
        with TaskEnv(task, IMAGE_SIZE, **options) as env:
            env.reset(seed=SEED + 1)  # the peer has also reset once, in its constructor
            began = time.process_time()
            _, ending = env.reset(seed=SEED)
            reset_seconds += time.process_time() - began
            began = time.process_time()
            policy.reset(env)
            while not ending:
                ending = env.step(policy.act())[4]
            step_seconds += time.process_time() - began
            steps += env.steps
            if not ending["is_success"] and "max_steps" not in options:
                raise SystemExit(f"The oracle failed task {task}, so its timing means nothing.")
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"rate": steps / step_seconds, "reset": reset_seconds / len(TASKS), "peak_mib": peak_mib}


def run_side(*command: str) -> dict[str, float]:
    # One thread each, as in a worker of `robomem eval`.
    settings = {"MUJOCO_GL": "egl", "LP_NUM_THREADS": "0", "OMP_NUM_THREADS": "1"}
    finished = subprocess.run(command, env=settings | os.environ, capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return json.loads(finished.stdout.splitlines()[-1])


def compare(peer_python: str) -> int:
    peer_script = str(Path(__file__).with_name("robosuite_side.py"))
    ours, peer = {}, {}
    # The peer is timed beside each row, so that both meet the same load on the machine.
    for row, (options, _) in ROWS.items():
        print(f"Timing {row} ...", file=sys.stderr)
        peer[row] = run_side(peer_python, peer_script, "off" if "cameras" in options else "on")
        ours[row] = run_side(sys.executable, __file__, "--side", row)
    # The peer's quickest reset is the hardest to beat.
    peer_resets = 1 / min(side["reset"] for side in peer.values())
    lines = [(f"steps, {row}", ours[row]["rate"], peer[row]["rate"], ROWS[row][1]) for row in ROWS]
    for row, target in (("standard", LEAST_RESET_RATIO), ("varied", 0)):
        lines.append((f"resets, {row}", 1 / ours[row]["reset"], peer_resets, target))
    print(f"{'per CPU-second':<24}{'robomem':>9}{'robosuite':>11}{'ratio':>8}{'target':>8}")
    for name, mine, theirs, target in lines:
        print(f"{name:<24}{mine:>9.1f}{theirs:>11.2f}{mine / theirs:>7.1f}x{target or '':>8}")
    for row in ROWS:
        print(
            f"{'peak MiB, ' + row:<24}{ours[row]['peak_mib']:>9.0f}{peer[row]['peak_mib']:>11.0f}"
        )
    met = all(mine / theirs >= target for _, mine, theirs, target in lines)
    return 0 if met and ours["standard"]["peak_mib"] < MOST_MIB else 1


def profile() -> None:
    """Take one thing after another out of a frame at full detail, and print what each cost."""
    from robomem.sim.shapes import UNSEEN_GROUP
    from robomem.tasks.env import TaskEnv

    def milliseconds(draw: Callable[[int], object], repeats: int = 8) -> float:
        draw(0)
        began = time.process_time()
        for camera in (0, 1) * repeats:
            draw(camera)
        return 1000 * (time.process_time() - began) / (2 * repeats)

    with TaskEnv("12", cameras=False, detail="full") as env:
        env.reset(seed=SEED)
        began = time.process_time()
        env.sim.render("scene", IMAGE_SIZE)
        print(f"The first frame of a process takes {time.process_time() - began:.1f} s.")
        renderer = env.sim.cameras.renderer
        model = renderer.model
        times = [milliseconds(lambda camera: renderer.colour(camera, IMAGE_SIZE))]
        model.light_castshadow[:] = 0
        times.append(milliseconds(lambda camera: renderer.colour(camera, IMAGE_SIZE)))
        renderer.has_shadows = False  # which also ends supersampling and ambient occlusion
        times.append(milliseconds(lambda camera: renderer.colour(camera, 2 * IMAGE_SIZE)))
        times.append(milliseconds(lambda camera: renderer.colour(camera, IMAGE_SIZE)))
        model.geom_group[model.body_rootid[model.geom_bodyid] == env.sim.arm.root] = UNSEEN_GROUP
        times.append(milliseconds(lambda camera: renderer.colour(camera, IMAGE_SIZE)))
    print(f"Then a frame takes {times[0]:.0f} ms:")
    parts = ("shadows", "ambient occlusion", "supersampling", "the robot", "the rest")
    for part, before, after in zip(parts, times, [*times[1:], 0], strict=True):
        print(f"  {part:<20}{before - after:>6.1f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--side", row]:
            print(json.dumps(measure(row)))
        case ["--profile"]:
            profile()
        case [peer_python] if not peer_python.startswith("-"):
            sys.exit(compare(peer_python))
        case _:
            sys.exit(__doc__)
