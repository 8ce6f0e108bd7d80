"""Test the claims of RoboMemArena and MemER on small planners, each with three training seeds.

    python benchmarks/claims.py [predimem no-head ...]

Every step resumes. The scored episodes are kept for `make figures`, as the studies `claims`,
`claims-stalls` and `claims-unseen`. All planners keep the shipped encoder.
"""

from pathlib import Path
from typing import Any

import torch
import tyro
from results import keep

import robomem
from robomem.core.errors import unknown_choice
from robomem.core.files import overlay
from robomem.jobs.pool import keeping_workers
from robomem.models.checkpoint import DESCRIPTION_FILE

OUT, SEEDS = Path("runs/claims"), range(3)
_DATA = {"suite": "arena", "episodes": 16, "seed": 1000, "pause": 1, "grasps": "known"}
_SCORED = {"suite": "arena", "episodes": 4, "videos": 0}
_SHARED = {"encoder": {"steps": 0}, "held_out": 0, "validation_episodes": 0}
# The base's reader would favour the settings that it learnt under.
_ANEW = {"new_reader": True, "planner": {"steps": 700, "batch_size": 96}}
# Each differs from the first in one thing.
ABLATIONS: dict[str, dict[str, Any]] = {
    "predimem": {},
    "no-head": {"predictive_weight": 0},
    "two-keyframes": {"memory": {"capacity": 2}},
    "short-window": {"memory": {"window": 2}},
    "text": {"memory": {"strategy": "subtasks"}},
}
# The base has met many looks and tasks. It is tuned on one look of the arena, as a user would.
_TUNED = {"planner": {"steps": 300, "batch_size": 96}}
_MERGED_UNDER = {"claims-stalls": {"stalls": 2}, "claims-unseen": {"split": "unseen"}}
MERGING, _ALPHA = "merging", 0.8


def main(names: tuple[str, ...] = (*ABLATIONS, MERGING), /, workers: int | None = None) -> None:
    """Train and score.

    Args:
        names: The ablations, and `merging`.
        workers: Processes. By default one a core.
    """
    for name in set(names) - {*ABLATIONS, MERGING}:
        raise SystemExit(unknown_choice("claim", name, [*ABLATIONS, MERGING]))
    torch.set_num_threads(1)
    with keeping_workers():
        for name in names:
            for seed in SEEDS:
                if name == MERGING:
                    _merging(seed, workers)
                    continue
                changes = overlay(_ANEW, ABLATIONS[name])
                planner = _trained(f"{name}+{seed}", "predimem", "varied", changes, seed)
                _score(f"claims/{planner.name}", planner, workers)


def _merging(seed: int, workers: int | None) -> None:
    tuned = _trained(f"tuned+{seed}", "memer", "standard", _TUNED, seed)
    if not (merged := OUT / f"merged+{seed}").exists():
        robomem.merge("base", tuned, alpha=_ALPHA, out=merged)
    for study, options in _MERGED_UNDER.items():
        for planner in (tuned, merged):
            _score(f"{study}/{planner.name}", planner, workers, **options)


def _trained(name: str, recipe: str, split: str, changes: dict[str, Any], seed: int) -> Path:
    if not ((out := OUT / name) / DESCRIPTION_FILE).exists():
        data = robomem.generate(**_DATA, split=split, out=OUT / f"data-{split}")
        options = {"changes": _SHARED | changes, "seed": seed, "cache": OUT / "cache"}
        robomem.train_planner(data, recipe=recipe, base="base", out=out, **options)
    return out


def _score(name: str, planner: Path, workers: int | None, **options: Any) -> None:
    out = OUT / "scored" / name
    run = robomem.evaluate(planner=planner, workers=workers, out=out, **_SCORED, **options)
    keep(name, run.path)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
