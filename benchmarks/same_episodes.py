"""Whether this checkout plays a sample of each suite's episodes as an earlier one does.

git worktree add ../earlier 502ba0f
python benchmarks/same_episodes.py ../earlier

The earlier checkout plays each episode, and this one plays it three times, on the task as that run
stored it: from the earlier actions, and with its own agent under each version of the physics.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import tyro

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.agent.simulation import SimulationDriver
from robomem.evaluation.episode import play_actions, play_episode
from robomem.evaluation.results import EpisodeResult, Run, load_run
from robomem.tasks.env import TaskEnv

TASKS = (
    *("1", "4", "7", "12", "19", "20", "22", "25"),
    *("search", "scoops", "dust", "brush", "shell", "pour", "transfer"),
    *("where", "errand", "timer", "order", "novel-03", "novel-18", "sampled-5"),
)
SEEDS = {"oracle": 50, "blind": 51}  # validation seeds. `blind` fails, and so tests the scorer
_SAME_ACTION = 1e-4  # of a range of -1 to 1


def earlier_run(checkout: Path, policy: str, out: Path) -> Run:
    words = [sys.executable, "-m", "robomem", "eval", "--policy", policy, "--out", str(out)]
    words += ["--tasks", ",".join(TASKS), "--episodes", "1", "--seed", str(SEEDS[policy])]
    words += ["--workers", "1", "--videos", "0"]
    variables = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    subprocess.run(words, env=variables, check=True, stdout=subprocess.DEVNULL)
    return load_run(out)


def agreement(run: Run, saved: EpisodeResult, driver: SimulationDriver) -> dict[str, bool]:
    task, actions = run.settings.tasks[saved.task], run.load_actions(saved)
    with TaskEnv(task, cameras=False, physics=saved.physics) as env:
        replayed = play_actions(env, saved.seed, actions)
        then, own = play_episode(env, driver, saved.seed)
    with TaskEnv(task, cameras=False) as env:
        now, _ = play_episode(env, driver, saved.seed)
    is_as_long = own.shape == actions.shape
    return {
        "episodes": True,
        "its actions reach the same state, bit for bit": replayed.state_digest
        == saved.state_digest,
        "its physics: the same actions, bit for bit": np.array_equal(own, actions),
        f"its physics: the same actions, to {_SAME_ACTION}": is_as_long
        and np.abs(own - actions).max() <= _SAME_ACTION,
        "its physics: the same outcome and stages": ending(then) == ending(saved),
        "our physics: the same outcome and stages": ending(now) == ending(saved),
    }


def ending(result: EpisodeResult) -> tuple[str, int, str]:
    return result.outcome, result.stages_done, result.instruction


def main(earlier: tyro.conf.Positional[Path]) -> None:
    """`earlier` is the root of the other checkout."""
    if not (earlier / "src" / "robomem").is_dir():
        sys.exit(f"{earlier} is not a checkout of robomem.")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for policy in SEEDS:
            run = earlier_run(earlier, policy, Path(folder, policy))
            with closing(SimulationDriver(simulated_agent(policy))) as driver:
                for saved in run.results:
                    for check, holds in agreement(run, saved, driver).items():
                        counts[check][saved.suite] += int(holds)
    suites = list(counts["episodes"])
    print(f"{'':46}", *(f"{name:>10}" for name in (*suites, "all")))
    for check, count in counts.items():
        print(f"{check:46}", *(f"{number:10}" for number in (*count.values(), count.total())))


if __name__ == "__main__":
    tyro.cli(main)
