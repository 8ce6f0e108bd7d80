"""Train the shipped `flow` executor, score it, and time it.

    python benchmarks/executor.py train [--ship]
    python benchmarks/executor.py table [--episodes 10]
    python benchmarks/executor.py latency

The first two resume.
"""

import time
from pathlib import Path
from statistics import median

import torch
import tyro
from studies import (
    ARENA_V0,
    CATEGORIES,
    CAUSE_HEADINGS,
    TRAINED,
    evaluated,
    failures,
    install,
    print_table,
    tsr,
)

import robomem
from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, VALIDATION_SEEDS
from robomem.models.flow.checkpoint import EXECUTOR_FILE, FLOW, executor_folder
from robomem.models.flow.executor import FlowExecutor
from robomem.tasks.env import TaskEnv

_DELAY_TASKS, _DELAYS = "2,7,12,20,25", (0, 0.5, 1, 2)


def train(ship: bool = False) -> None:
    """Learn from pushed demonstrations, and then from corrections of that executor's mistakes too.

    Args:
        ship: Replace the package's weights with the result.
    """
    pushed = _generated("pushed", "pushes", episodes=12, seed=100)
    first = _trained(0, [pushed], vision_steps=6000)
    corrected = _generated("corrected", first, episodes=4, seed=200)
    # Telling items apart by name takes more layouts than any motion does.
    named = _generated("named", "pushes", episodes=40, seed=300, tasks=["18", "19", "25", "26"])
    second = _trained(1, [pushed, corrected, named], vision_steps=5000, base=first)
    if ship:
        install(second, executor_folder(FLOW), EXECUTOR_FILE)


def _generated(
    name: str, learner: str | Path, episodes: int, seed: int, tasks: list[str] | None = None
) -> Path:
    out, chosen = Path(f"datasets/flow-{name}"), {"suite": ARENA_V0, "tasks": tasks}
    robomem.generate(
        out=out, corrections=learner, pause=1.5, episodes=episodes, seed=seed, **chosen
    )
    return out


def _trained(
    number: int, datasets: list[Path], vision_steps: int, base: Path | None = None
) -> Path:
    out = TRAINED / f"flow-{number}"
    if not (out / EXECUTOR_FILE).exists():
        steps = {"vision_encoder": {"steps": vision_steps}, "expert": {"steps": 6000}}
        robomem.train_executor(datasets, base=base, changes=steps, seed=number, out=out)
    options = {"suite": ARENA_V0, "episodes": 1, "seed": VALIDATION_SEEDS.start}
    _print_skills(evaluated(f"flow/round-{number}", "oracle", executor=out, **options))
    return out


def table(episodes: int = 10) -> None:
    """Score the shipped weights.

    Args:
        episodes: Of each task.
    """
    options, rows = {"executor": FLOW, "suite": ARENA_V0, "episodes": episodes}, []
    for name in ("oracle", "predimem", "no-history"):
        summary = evaluated(f"flow/{name}", name, **options)
        if name == "oracle":
            _print_skills(summary)
        by_category = [tsr(summary["by_category"][category]) for category in CATEGORIES]
        rows.append([f"`{name}`", *by_category, tsr(summary), f"{summary['csr']:.0f}"])
        rows[-1] += failures(summary)
    print_table(["Planner", *map(str.title, CATEGORIES), "All", "CSR", *CAUSE_HEADINGS], rows)
    options["tasks"] = _DELAY_TASKS
    scores = [
        tsr(evaluated(f"flow/delay-{one}", "predimem", planner_delay=one, **options))
        for one in _DELAYS
    ]
    print_table(["Planner's delay", *(f"{one} s" for one in _DELAYS)], [["TSR", *scores]])


def latency(task: str = "12") -> None:
    """Time each chunk of an episode that runs by the clock, with `predimem` on its own thread."""
    torch.set_num_threads(1)
    executor, period = FlowExecutor.load(FLOW), 1 / CONTROL_HZ
    loop, chunks, late, actions = robomem.DualLoop.load("predimem", threaded=True), [], 0, []
    with TaskEnv(task, executor.image_size) as env:
        observation, ending = env.reset(seed=0)
        while not ending:
            start = time.perf_counter()
            subtask = loop.step(observation)
            if not actions:
                asked = time.perf_counter()
                actions = list(executor.act(observation | {PROMPT_KEY: subtask}))
                chunks.append(time.perf_counter() - asked)
            observation, *_, ending = env.step(actions.pop(0))
            late += (left := start + period - time.perf_counter()) < 0
            time.sleep(max(left, 0))
    loop.close()
    first, *others = (1000 * seconds for seconds in chunks)
    print(f"The first chunk: {first:.1f} ms. The longest other: {max(others):.1f} ms.")
    print(f"The median of {len(chunks)}: {1000 * median(chunks):.1f} ms.")
    print(f"That is {median(chunks) / period:.2f} of a control step, on one thread.")
    print(
        f"{late} of {env.steps} steps were late, simulator included. Outcome: {ending['outcome']}."
    )


def _print_skills(summary: dict) -> None:
    skills = summary["by_skill"]
    rates = ["{success:.1f} ({ci[0]:.0f}-{ci[1]:.0f})".format(**one) for one in skills.values()]
    attempts = [one["attempts"] for one in skills.values()]
    print_table(["", *skills], [["Success %", *rates], ["Attempts", *attempts]])


if __name__ == "__main__":
    commands = {"train": train, "table": table, "latency": latency}
    tyro.extras.subcommand_cli_from_dict(commands, description=__doc__)
