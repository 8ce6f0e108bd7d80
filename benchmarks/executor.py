"""Compare the expert that teaches `flow` with the scripted skills, and time an executor.

python benchmarks/executor.py expert    # it resumes
python benchmarks/executor.py latency [--name runs/flow]
"""

import time
from statistics import median

import torch
import tyro
from studies import evaluated, print_table, tsr

import robomem
from robomem.agent.surroundings import TrueState
from robomem.core.conventions import CONTROL_HZ, PROMPT_KEY, VALIDATION_SEEDS, Array, Observation
from robomem.core.subtask import Subtask
from robomem.models.flow.checkpoint import FLOW
from robomem.models.flow.executor import FlowExecutor
from robomem.skills.expert import StateFeedbackExpert
from robomem.tasks.env import TaskEnv


class Expert:
    """The state-feedback expert, as an executor."""

    cameras = ()

    def use_true_state(self, truth: TrueState) -> None:
        self._truth = truth

    def reset(self) -> None:
        self._expert = StateFeedbackExpert(self._truth.env.sim)

    def act(self, observation: Observation) -> Array:
        return self._expert.act(Subtask.parse(observation[PROMPT_KEY]))


def expert(episodes: int = 2, workers: int | None = None) -> None:
    """Could the expert replace the scripted skills? Both, under `predimem`, on validation seeds.

    Args:
        episodes: Of each task.
        workers: By default, one a core.
    """
    shared, scores = {"episodes": episodes, "seed": VALIDATION_SEEDS.start, "workers": workers}, []
    for suite in ("arena", "memer", "two-arm"):
        scores.append([suite])
        for name, executor in (("skills", "skills"), ("expert", Expert)):
            options = shared | {"suite": suite, "executor": executor}
            scores[-1].append(tsr(evaluated(f"expert/{name}-{suite}", "predimem", **options)))
    print_table(["Suite", "`skills`", "The expert"], scores)


def latency(task: str = "12", name: str = FLOW) -> None:
    """Time each chunk of an episode that runs by the clock, with `predimem` on its own thread."""
    torch.set_num_threads(1)
    executor, period = FlowExecutor.load(name), 1 / CONTROL_HZ
    loop, chunks, late, actions = robomem.Agent(planner="predimem", threaded=True), [], 0, []
    loop.reset()
    with TaskEnv(task, executor.image_size) as env:
        observation, ending = env.reset(seed=0)
        while not ending:
            start = time.perf_counter()
            subtask = loop.plan(observation)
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


if __name__ == "__main__":
    tyro.extras.subcommand_cli_from_dict(
        {"expert": expert, "latency": latency}, description=__doc__
    )
