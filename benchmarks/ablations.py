"""The papers' ablations, where a prior has something to give: on `unseen` and on `novel`.

    python benchmarks/ablations.py predictive-head|merging [--seeds 3] [--episodes 2]

Each variant is fine-tuned from the shipped base for its recipe's 600 steps, on the data of
benchmarks/train_planners.py.
"""

from pathlib import Path
from typing import Literal

import tyro
from studies import SCORED, evaluated, print_table, tsr
from train_planners import Training

import robomem
from robomem.evaluation.statistics import wilson_interval

_SETTINGS = {"unseen": {"split": "unseen"}, "novel": {"suite": "novel"}}


def _variants(ablation: str, seed: int) -> dict[str, Path]:
    training = Training()
    if ablation == "merging":
        tuned = training.tuned(f"memer-unmerged-{seed}", "memer", seed=seed)
        return {"memer": training.merged(f"memer-{seed}", tuned), "memer-unmerged": tuned}
    return {
        name: training.tuned(f"{name}-{seed}", "predimem", seed=seed, **changes)
        for name, changes in (("predimem", {}), ("predimem-no-head", {"predictive_weight": 0}))
    }


def main(
    ablation: Literal["predictive-head", "merging"], /, seeds: int = 3, episodes: int = 2
) -> None:
    """Print TSR for each training seed, and over all of them with a 95% interval.

    Args:
        seeds: Training seeds.
        episodes: Of each task, for each training seed.
    """
    by_seed, rows = [_variants(ablation, seed) for seed in range(seeds)], []
    for name in by_seed[0]:
        rows.append([name])
        for setting, options in _SETTINGS.items():
            runs = [f"ablations/{variants[name].name}-{setting}" for variants in by_seed]
            for run, variants in zip(runs, by_seed, strict=True):
                evaluated(run, variants[name], episodes=episodes, **options)
            scored = [robomem.load_run(SCORED / run) for run in runs]
            wins = [episode.success for run in scored for episode in run.episodes]
            interval = wilson_interval(sum(wins) / len(wins), len(wins))
            pooled = {"tsr": 100 * sum(wins) / len(wins), "tsr_ci": [100 * at for at in interval]}
            rows[-1] += [", ".join(f"{run.tsr:.0f}" for run in scored), tsr(pooled)]
    headings = [f"`{one}`, {part}" for one in _SETTINGS for part in ("by seed", "all")]
    print_table(["Variant", *headings], rows)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
