"""How often a model's plans for the built-in tasks pass the checker, and how often they are right.

    python benchmarks/decomposition.py --model NAME [--endpoint URL] [--tasks 1,6] [--rounds 3]

A plan is right if it gives the task's own subtasks, however the hidden variables fall.
"""

import time
from typing import Annotated

import tyro

from robomem.cli.decompose import ModelOptions
from robomem.generation.decomposition.decompose import Decomposer
from robomem.tasks.catalog import select_tasks


def main(
    model: Annotated[ModelOptions, tyro.conf.OmitArgPrefixes], tasks: str = "", rounds: int = 3
) -> None:
    chosen = select_tasks(names=tasks.split(",") if tasks else [])
    chat, start = model.load(), time.perf_counter()
    first_pass = passes = right = replies = 0
    for task in chosen:
        proposals = list(Decomposer(task, rounds).proposals(chat))
        last, is_right = proposals[-1], proposals[-1].equals_plan_of(task)
        first_pass += proposals[0].passes
        passes += last.passes
        right += is_right
        replies += len(proposals)
        verdict = last.problem or ("right" if is_right else "passes, but is another plan")
        print(f"task {task.id}, round {len(proposals)}: {verdict}", flush=True)
    print(f"pass the checker at once: {first_pass} of {len(chosen)}")
    print(f"pass within {rounds} rounds: {passes} of {len(chosen)}")
    print(f"equal the task's own plan: {right} of {len(chosen)}")
    print(f"{(time.perf_counter() - start) / replies:.1f} s a reply, over {replies} replies")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
