"""The audit's checks of looks alone, on every task: `python benchmarks/looks.py`.

No look changes the physics, so the oracle plays each episode once, and its moments are drawn under
each split. That is much quicker than `robomem audit --split`, which also checks the rest.
"""

import sys

import numpy as np
import tyro

from robomem.core.conventions import SUITES
from robomem.evaluation.audit.checks import LEAST_CUE_PIXELS, SIGNIFICANCE
from robomem.evaluation.audit.cues import cue_moments
from robomem.evaluation.audit.decision_points import FIXED_DRAWS, play_to_each_position
from robomem.evaluation.audit.looks import Moment, probe_looks
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

SPLITS = ("varied", "sensor", "unseen")
_SHORT, _MOST_MOMENTS_WITHOUT_CUES = {"delay": 10, "top": 3}, 12


def played(task: Task, episodes: int) -> tuple[list[Moment], int]:
    """The moments of the oracle's episodes, spread over the variants, and how many it solved."""
    moments, solved = [], 0
    with TaskEnv(task, cameras=False, split=SPLITS[-1]) as env:
        env.reset(seed=0, options=FIXED_DRAWS)
        variants = env.decisions.variants
        for seed, number in enumerate(np.linspace(0, len(variants) - 1, episodes, dtype=int)):
            executor, ending = SkillsExecutor(), {}
            positions = play_to_each_position(env, executor, int(number), seed)
            snapshots = [env.sim.snapshot() if is_caught else None for _, is_caught in positions]
            moments += cue_moments(variants, variants[number], snapshots)
            while not ending:
                ending = env.step(executor.act(str(env.next_subtask())))[4]
            solved += ending["is_success"]
    others = [moment for moment in moments if moment.hidden and not moment.cues]
    stride = -(-len(others) // _MOST_MOMENTS_WITHOUT_CUES) or 1
    return [moment for moment in moments if moment.cues] + others[::stride], solved


def main(tasks: str = "", episodes: int = 3, looks: int = 10, detail: str = "full") -> int:
    """Print, for each task and split, the fewest pixels of a cue and the most of what is hidden.

    Args:
        tasks: Ids, such as 4,shell. By default, every task of every suite.
        episodes: Of the oracle, for each task.
        looks: Each moment is drawn under the looks of this many evaluation seeds.
        detail: fast or full.
    """
    every = [task for suite in SUITES for task in select_tasks(suite)]
    failed = False
    for task in select_tasks(names=tasks.split(",")) if tasks else every:
        task = task.with_dials({name: _SHORT[name] for name in task.dials if name in _SHORT})
        moments, solved = played(task, episodes)
        cells = [f"{task.suite:<10}{task.id:<10} oracle {solved}/{episodes}"]
        problems = ["the oracle failed"] * (solved < episodes)
        for split in SPLITS:
            with TaskEnv(task, cameras=False, split=split, detail=detail) as env:
                probe = probe_looks(env, moments, range(looks))
            cue, hidden = probe.least_cue_pixels, probe.most_hidden_pixels
            cells.append(f"{split}: cue {cue!s:>4} px, hidden {hidden} px, p {probe.p_value:.3f}")
            problems += probe.problems(LEAST_CUE_PIXELS, SIGNIFICANCE)
        print(*cells, *problems, sep=" | ", flush=True)
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(tyro.cli(main, description=__doc__))
