"""How often a model's plans for the built-in tasks pass the checker, and how often they are right.

    python benchmarks/decomposition.py --model NAME [--endpoint URL] [--tasks 1,6] [--rounds 3]

A plan is right if it gives the task's own subtasks, however the hidden variables fall. Beside the
model stands a random choice among the possible steps, of which stopping is one if the plan passes.
"""

import time
from collections.abc import Sequence
from itertools import takewhile
from statistics import fmean

import numpy as np
import tyro

from robomem.api.decomposition import DecomposeOptions
from robomem.generation.decomposition.decompose import DEFAULT_MAX_STEPS, Decomposer
from robomem.generation.decomposition.possible_steps import PossibleSteps
from robomem.generation.decomposition.proposal import Proposal
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task


def random_plans(task: Task, count: int) -> list[Proposal]:
    possible, random, plans = PossibleSteps(task, DEFAULT_MAX_STEPS), np.random.default_rng(0), []
    for _ in range(count):
        steps: list[str] = []
        lines, can_end = possible(steps)
        while lines and (chosen := random.integers(len(lines) + can_end)) < len(lines):
            steps.append(lines[chosen])
            lines, can_end = possible(steps)
        plans.append(Proposal.from_reply(task, "\n".join(steps)))
    return plans


def share_begun_right(task: Task, proposal: Proposal) -> float:
    """The share of the task's own steps that come before the proposal's first wrong one."""
    pairs = zip(task.plan, proposal.steps, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) / len(task.plan)


def print_row(name: str, plans: Sequence[tuple[Task, Proposal]]) -> None:
    passing = sum(proposal.passes for _, proposal in plans)
    right = sum(proposal.equals_plan_of(task) for task, proposal in plans)
    begun = fmean(share_begun_right(*pair) for pair in plans)
    print(f"| {name} | {passing} of {len(plans)} | {right} of {len(plans)} | {begun:.0%} |")


def main(
    model: str,
    endpoint: str | None = None,
    device: str = "cpu",
    tasks: str = "",
    rounds: int = 3,
    free_text: bool = False,
    random_draws: int = 10,
) -> None:
    chosen = select_tasks(names=tasks.split(",") if tasks else [])
    chat = DecomposeOptions(task="", out="", model=model, endpoint=endpoint, device=device).chat()
    start, proposed = time.process_time(), []
    for task in chosen:
        *earlier, last = Decomposer(task, rounds, free_text).proposals(chat)
        proposed.append((task, last))
        verdict = last.problem or ("right" if last.equals_plan_of(task) else "another plan")
        print(
            f"task {task.id}, round {len(earlier) + 1}: {verdict}",
            *last.steps,
            sep="\n  ",
            flush=True,
        )
    print(f"{(time.process_time() - start) / len(chosen):.1f} s of this process's CPU for a task\n")
    print("| Chooser | Pass the checker | Equal the task's own plan | Right up to a slip |")
    print_row(model, proposed)
    if random_draws:
        drawn = [(task, one) for task in chosen for one in random_plans(task, random_draws)]
        print_row("At random", drawn)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
