"""Steps per CPU-second, reset time and memory, as ratios to robosuite in one run (Linux).

    python -m venv /tmp/peer
    /tmp/peer/bin/pip install robosuite==1.4.1 mujoco==2.3.7 "numpy<2" termcolor
    python benchmarks/speed.py /tmp/peer/bin/python

robosuite needs OpenGL: on Debian, `apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri`.
Each side runs in a process of its own, and they take turns, so that both meet the same load on
the machine. Ours plays a whole `oracle` episode of one task of each category, and its time
includes the policy and the scorer. With --house after the path, it plays `fetch` and `hunt` in six
rooms instead. It exits with 1 if a target is missed.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

Turn: TypeAlias = dict[str, float]

TASKS = ("2", "12", "7", "25")
SEED, IMAGE_SIZE = 50, 256
# For each row, the options of our environment and the least ratio to the peer.
ROWS: dict[str, tuple[dict[str, Any], float]] = {
    "standard": ({"detail": "fast"}, 200),
    "varied": ({"detail": "fast", "split": "varied"}, 120),
    "full detail": ({"detail": "full"}, 40),
    "no cameras": ({"cameras": False}, 60),
}
HOUSE_TASKS, SIX_ROOMS = ("fetch", "hunt"), {"dials": {"rooms": 6}}
HOUSE_ROWS: dict[str, tuple[dict[str, Any], float]] = {
    "house": (SIX_ROOMS | {"detail": "fast"}, 100),
    "house, full": (SIX_ROOMS | {"detail": "full"}, 25),
}
LEAST_RESET_RATIO, MOST_MIB = 30, 500


def play(row: str, task: str) -> Turn:
    from robomem.agent.settings.agent_settings import simulated_agent
    from robomem.agent.simulation import SimulationDriver
    from robomem.tasks.env import TaskEnv

    policy = SimulationDriver(simulated_agent("oracle"))
    with TaskEnv(task, IMAGE_SIZE, **(ROWS | HOUSE_ROWS)[row][0]) as env:
        env.reset(seed=SEED + 1)  # the peer has also reset once, in its constructor
        began = time.process_time()
        _, ending = env.reset(seed=SEED)
        reset_seconds, began = time.process_time() - began, time.process_time()
        policy.reset(env)
        while not ending:
            ending = env.step(policy.act())[4]
        seconds = time.process_time() - began
    if not ending["is_success"]:
        raise SystemExit(f"The oracle failed task {task}, so its timing means nothing.")
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"steps": env.steps, "seconds": seconds, "reset": reset_seconds, "peak_mib": peak_mib}


@contextmanager
def side(*command: str) -> Iterator[Callable[[str], Turn]]:
    """Start a process, and give a function that lets it take one turn at a task."""
    # One thread each, as in a worker of `robomem eval`.
    settings = {"MUJOCO_GL": "egl", "LP_NUM_THREADS": "0", "OMP_NUM_THREADS": "1"} | os.environ
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=settings, stdin=pipe, stdout=pipe, text=True) as process:

        def turn(task: str) -> Turn:
            print(task, file=process.stdin, flush=True)
            for line in process.stdout or ():
                if line.startswith("{"):
                    return json.loads(line)
            raise SystemExit(f"{' '.join(command)} has failed.")

        yield turn


def rate(turns: list[Turn]) -> float:
    return sum(turn["steps"] for turn in turns) / sum(turn["seconds"] for turn in turns)


def compare(peer_python: str, in_house: bool) -> int:
    rows, tasks = (HOUSE_ROWS, HOUSE_TASKS) if in_house else (ROWS, TASKS)
    script = str(Path(__file__).with_name("robosuite_side.py"))
    ours: dict[str, list[Turn]] = {row: [] for row in rows}
    peer: dict[str, list[Turn]] = {row: [] for row in rows}
    with side(peer_python, script, "on") as seeing, side(peer_python, script, "off") as blind:
        for row, (options, _) in rows.items():
            print(f"Timing {row} ...", file=sys.stderr)
            with side(sys.executable, __file__, "--side", row) as own:
                for task in tasks:
                    peer[row].append((blind if "cameras" in options else seeing)(task))
                    ours[row].append(own(task))
    lines = [(f"steps, {row}", rate(ours[row]), rate(peer[row]), rows[row][1]) for row in rows]
    # The peer's quickest reset is the hardest to beat.
    peer_resets = 1 / min(turns[0]["reset"] for turns in peer.values())
    for row, target in (
        [("house", 0)] if in_house else [("standard", LEAST_RESET_RATIO), ("varied", 0)]
    ):
        resets = len(tasks) / sum(turn["reset"] for turn in ours[row])
        lines.append((f"resets, {row}", resets, peer_resets, target))
    print(f"{'per CPU-second':<24}{'robomem':>9}{'robosuite':>11}{'ratio':>8}{'target':>8}")
    for name, mine, theirs, target in lines:
        print(f"{name:<24}{mine:>9.1f}{theirs:>11.2f}{mine / theirs:>7.1f}x{target or '':>8}")
    for row in rows:
        mine, theirs = ours[row][-1]["peak_mib"], peer[row][-1]["peak_mib"]
        print(f"{'peak MiB, ' + row:<24}{mine:>9.0f}{theirs:>11.0f}")
    met = all(mine / theirs >= target for _, mine, theirs, target in lines)
    return 0 if met and next(iter(ours.values()))[-1]["peak_mib"] < MOST_MIB else 1


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--side", row]:
            for task in sys.stdin:
                print(json.dumps(play(row, task.strip())), flush=True)
        case [peer_python, *flags] if not peer_python.startswith("-") and flags in (
            [],
            ["--house"],
        ):
            sys.exit(compare(peer_python, in_house=bool(flags)))
        case _:
            sys.exit(__doc__)
