"""Our encoder beside a pretrained one, on fifty demonstrations that have only images and labels.

    python benchmarks/encoders.py [--task 12] [--episodes 20] [--no-bf16]

The demonstrations go through LeRobot's format, so that training knows nothing of the simulator.
"""

import time
from pathlib import Path

import tyro
from studies import TRAINED, evaluated, print_table, tsr

import robomem
from robomem.cli.main import main as robomem_command

_ENCODERS = {"ours": None, "dinov2-small": "facebook/dinov2-small"}


def main(task: str = "12", episodes: int = 20, bf16: bool = True) -> None:
    """Train the recipe `tutorial` with each, and print TSR under `standard` and `light`.

    Args:
        task: An arena task.
        episodes: Evaluation episodes under each split.
        bf16: Turn it off on a processor that has no bf16 instructions.
    """
    store, plain = (Path("datasets", f"fifty-{task}-{kind}") for kind in ("store", "lerobot"))
    robomem.generate(tasks=task, episodes=50, pause=2, out=store)
    robomem_command(f"export {store} --format lerobot --image-size 96 --out {plain}".split())
    rows = []
    for name, model in _ENCODERS.items():
        start, changes = time.perf_counter(), {"architecture": {"pretrained_encoder": model}}
        out = TRAINED / f"fifty-{task}-{name}"
        robomem.train_planner(plain, recipe="tutorial", changes=changes | {"bf16": bf16}, out=out)
        rows.append([name, f"{(time.perf_counter() - start) / 60:.0f}"])
        for split in ("standard", "light"):
            chosen = {"tasks": task, "split": split, "episodes": episodes}
            rows[-1].append(tsr(evaluated(f"{out.name}/{split}", out, **chosen)))
    print_table(["Encoder", "Minutes of training", "`standard`", "`light`"], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
