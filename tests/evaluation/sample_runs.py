"""Runs for tests: real ones through the command line, and made-up ones for arithmetic."""

import json
from pathlib import Path

from robomem.agent.settings.agent_settings import simulated_agent
from robomem.cli.main import main
from robomem.evaluation.evaluate import plan_run
from robomem.evaluation.results import EpisodeResult, Run
from robomem.tasks.catalog import select_tasks

SHORT_TASK = Path(__file__).with_name("short_task.yaml")
POLICIES = Path(__file__).with_name("sample_policies.py")


def eval_arguments(policy, out, **options):
    options = {"tasks": SHORT_TASK, "episodes": 2, "workers": 1, "videos": 0, **options}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return ["eval", "--policy", str(policy), "--out", str(out), *flags]


def run_eval(policy, out, **options):
    return main(eval_arguments(policy, out, **options))


def read_episodes(out):
    lines = [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]
    return sorted(lines, key=lambda line: (line["task"], line["seed"]))


def made_up_run(path, stages_done, policy="blind", **fields):
    """`stages_done` maps each task to its episodes' stages out of 4, with None for an error."""
    tasks = select_tasks(names=list(stages_done))
    settings = plan_run(simulated_agent(policy), tasks, max(map(len, stages_done.values())))
    results = [
        EpisodeResult(
            suite="arena",
            task=task,
            seed=seed,
            success=done == 4,
            stages_done=done or 0,
            stages_total=4,
            steps=100,
            outcome={4: "success", None: "error"}.get(done, "wrong_choice"),
            **fields,
        )
        for task, episodes in stages_done.items()
        for seed, done in enumerate(episodes)
    ]
    return Run(path, settings, results)
