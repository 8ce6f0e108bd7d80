"""Steps per CPU-second, reset time and memory, as ratios to robosuite in one run (Linux).

    python -m venv /tmp/peer
    /tmp/peer/bin/pip install robosuite==1.4.1 mujoco==2.3.7 "numpy<2" termcolor
    python benchmarks/speed.py /tmp/peer/bin/python

Each side runs in a process of its own, with the same environment variables. Ours plays a whole
`oracle` episode of one task of each category, and its time includes the policy and the scorer.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

TASKS = ("2", "12", "7", "25")
SEED = 50
TARGETS = {"steps, cameras on": 25, "steps, cameras off": 12, "reset": 30}
MOST_MIB = 500


def measure(cameras: bool) -> dict[str, float]:
    from robomem.policies.loading import load_policy
    from robomem.policies.spec import policy_spec
    from robomem.tasks.env import TaskEnv

    policy = load_policy(policy_spec("oracle"))
    steps, step_seconds, reset_seconds = 0, 0.0, 0.0
    for task in TASKS:
        with TaskEnv(task, image_size=256, cameras=cameras) as env:
            env.reset(seed=SEED + 1)  # the peer has also reset once, in its constructor
            began = time.process_time()
            _, ending = env.reset(seed=SEED)
            reset_seconds += time.process_time() - began
            began = time.process_time()
            policy.reset(env, SEED)
            while not ending:
                ending = env.step(policy.act())[4]
            step_seconds += time.process_time() - began
            steps += env.steps
            if not ending["is_success"]:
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
    for cameras in ("on", "off"):
        print(f"Timing with cameras {cameras} ...", file=sys.stderr)
        peer[cameras] = run_side(peer_python, peer_script, cameras)
        ours[cameras] = run_side(sys.executable, __file__, "--side", cameras)
    per_second = {
        "steps, cameras on": (ours["on"]["rate"], peer["on"]["rate"]),
        "steps, cameras off": (ours["off"]["rate"], peer["off"]["rate"]),
        # The peer's reset with cameras off is the quicker, and so the harder to beat.
        "reset": (1 / ours["on"]["reset"], 1 / min(side["reset"] for side in peer.values())),
    }
    print(f"{'per CPU-second':<20}{'robomem':>9}{'robosuite':>11}{'ratio':>8}{'target':>8}")
    for name, (mine, theirs) in per_second.items():
        print(f"{name:<20}{mine:>9.1f}{theirs:>11.2f}{mine / theirs:>7.1f}x{TARGETS[name]:>7}x")
    peak = ours["on"]["peak_mib"]
    print(f"{'peak MiB':<20}{peak:>9.0f}{peer['on']['peak_mib']:>11.0f}{'':>8}{MOST_MIB:>8}")
    met = all(mine / theirs >= TARGETS[name] for name, (mine, theirs) in per_second.items())
    return 0 if met and peak < MOST_MIB else 1


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--side", cameras]:
            print(json.dumps(measure(cameras == "on")))
        case [peer_python] if not peer_python.startswith("-"):
            sys.exit(compare(peer_python))
        case _:
            sys.exit(__doc__)
