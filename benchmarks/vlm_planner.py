"""Fine-tune SmolVLM2-256M on a counting task and an occlusion task, and score it.

    python benchmarks/vlm_planner.py [--bf16] [--episodes 3] [--trials 2]

Every step is a `robomem` command, which is printed, and which resumes.
"""

import json
from pathlib import Path

import tyro
from planners import DEMONSTRATIONS, SCORED, TRAINED, evaluated, print_table, robomem, tsr

from robomem.models.checkpoint import DESCRIPTION_FILE, read_description
from robomem.training.vlm.recipes import VLM_RECIPES

_TASKS, _TRAINING_EPISODES = "7,12", 12
_HELD_OUT = Path("datasets/held-out-vlm")
_MODEL = VLM_RECIPES["smolvlm"].model


def main(bf16: bool = False, episodes: int = 3, trials: int = 2) -> None:
    """Train, merge and score.

    Args:
        bf16: Train in bfloat16, which is quicker on a GPU or a processor that has it.
        episodes: Held-out episodes of each task, to score offline.
        trials: Episodes of each task in closed loop.
    """
    tuned, merged, untuned = (TRAINED / f"smolvlm{end}" for end in ("", "-merged", "-untuned.yaml"))
    if not DEMONSTRATIONS.exists():
        robomem("generate", "--pause", 2, "--episodes", 40, "--out", DEMONSTRATIONS)
    TRAINED.mkdir(parents=True, exist_ok=True)
    (changes := tuned.with_suffix(".yaml")).write_text(json.dumps({"bf16": bf16}))
    data = [DEMONSTRATIONS, "--tasks", _TASKS, "--episodes", _TRAINING_EPISODES]
    for recipe, base in (("smolvlm-warm-up", _MODEL), ("smolvlm", TRAINED / "smolvlm-warm-up")):
        if not (TRAINED / recipe / DESCRIPTION_FILE).exists():
            options = ["--recipe", recipe, "--base", base, "--changes", changes]
            robomem("train", "planner", *data, *options, "--out", TRAINED / recipe)
    if not merged.exists():
        robomem("merge", _MODEL, tuned, "--out", merged)
    # The untuned model gets the same frames and list of subtasks, and the prompt that explains.
    settings = read_description(tuned).model_dump(include={"memory", "views", "subtasks"})
    untuned.write_text(json.dumps({"model": _MODEL} | settings))

    held_out = ["--tasks", _TASKS, "--episodes", episodes]
    robomem("generate", "--pause", 2, "--seed", 1000, *held_out, "--out", _HELD_OUT)
    rows = []
    for name, policy, memory in (
        ("tuned", tuned, {}),
        ("tuned, no keyframes", tuned, {"capacity": 0}),
        ("merged", merged, {}),
        ("untuned", untuned, {}),
    ):
        out = SCORED / f"smolvlm-{name.replace(', ', '-').replace(' ', '-')}"
        options = ["--policy", policy, "--memory", json.dumps(memory), "--out", out, "--json"]
        score = json.loads(robomem("score", _HELD_OUT, *options))
        figures = ("trajectory_accuracy", "boundary_accuracy", "decision_accuracy", "mean_call_ms")
        rows.append([name, *(f"{score[one]:.0f}" for one in figures)])
    print_table(["Model", "Trajectory %", "Boundary %", "Decisions %", "ms a call"], rows)
    print(f"{score['calls']} calls, of which {score['decisions']} at memory decisions.")
    for task, part in score["by_task"].items():
        print(f"The commonest label of task {task} scores {part['commonest_label']:.0f}%.")
    summary = evaluated("smolvlm-closed-loop", tuned, "--tasks", _TASKS, "--episodes", trials)
    print(f"Closed loop: TSR {tsr(summary)}, CSR {summary['csr']:.0f}, {dict(summary['causes'])}")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
