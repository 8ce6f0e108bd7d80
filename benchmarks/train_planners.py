"""Train planners on equal terms: one encoder, one base, and one short fine-tuning for each.

    python benchmarks/train_planners.py [--names uniform recurrent] [--no-bf16]
    python benchmarks/train_planners.py --new-base [--ship]
    python benchmarks/train_planners.py --practise memer

The checkpoints go to runs/trained, and every step resumes.
"""

import os
from pathlib import Path
from typing import Any

import tyro
from safetensors.torch import load_file, save_file
from studies import TRAINED, install

import robomem
from robomem.models.checkpoint import DESCRIPTION_FILE, WEIGHTS_FILE
from robomem.models.shipped import SHARED_ENCODER, SHIPPED, checkpoint_folder
from robomem.training.merge import merge
from robomem.training.recipes import FINE_TUNING_RECIPES, RECIPES

# Batches come in hundreds of shapes. With oneDNN's usual cache, a third of a step is recompiling.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "30000")

_DATASETS = Path("datasets/planners")
_SHARED = {"split": "varied", "pause": 2, "grasps": "known"}


def _endurance(delay: int, load: int, distractors: int, episodes: int, seed: int) -> dict:
    dials = {"delay": delay, "load": load, "distractors": distractors}
    return {"suite": "endurance", "dials": dials, "episodes": episodes, "seed": seed}


_ENDURANCE = {
    "endurance-20": _endurance(20, 3, 10, episodes=28, seed=100),
    "endurance-120": _endurance(120, 3, 4, episodes=20, seed=200),
    "endurance-60": _endurance(60, 6, 6, episodes=10, seed=300),
    "endurance-240": _endurance(240, 2, 4, episodes=6, seed=400),
    "signals": _endurance(15, 4, 8, episodes=30, seed=600) | {"tasks": "errand,tally"},
}
_FOR_ALL: dict[str, dict[str, Any]] = {
    "arena": {"episodes": 16},
    "sampled": {"tasks": "sampled-0..239", "episodes": 1},
    "memer": {"suite": "memer", "episodes": 48},
    "two-arm": {"suite": "two-arm", "episodes": 32},
    "shell": {"tasks": "shell", "episodes": 72, "seed": 216},
    **_ENDURANCE,
}
# `flow` on the arena knows only the standard look. Its episodes are drawn under others afterwards.
_FLOW = {"executor": "flow", "split": "standard"}
# These teach more English and other motions, and nothing new to see.
_FOR_READERS = _FOR_ALL | {
    "more-sampled": {"tasks": "sampled-240..699", "episodes": 1},
    "searches": {"tasks": "4,5,11", "episodes": 18, "seed": 600},
    "flow": _FLOW | {"episodes": 3, "seed": 300},
}
# DAgger: the base plays, and the oracle labels.
_ROLLOUTS = {
    "own-stalls": {"stalls": 2, "planner_delay": 1, "pause": 0, "episodes": 2, "seed": 400},
    "own-flow": _FLOW | {"planner_delay": 0, "pause": 0, "episodes": 2, "seed": 500},
}
# The last stage is mostly `endurance`. A little of the rest keeps that from being forgotten.
_FOR_PRACTICE = _ENDURANCE | {
    "few-arena": {"episodes": 4, "seed": 700},
    "few-sampled": {"tasks": "sampled-0..59", "episodes": 1, "seed": 700},
    "few-memer": {"suite": "memer", "episodes": 6, "seed": 700},
    "few-two-arm": {"suite": "two-arm", "episodes": 4, "seed": 700},
}
# An episode of these has one decision to learn from.
_MORE_DECISIONS = {
    "errands": _endurance(10, 4, 6, episodes=160, seed=700) | {"tasks": "errand"},
    "tallies": _endurance(10, 4, 6, episodes=40, seed=700) | {"tasks": "tally"},
    "boxes": _endurance(30, 3, 12, episodes=25, seed=700) | {"tasks": "where,latest"},
}
_MERGE_ALPHA = 0.8
_ENCODER_STEPS, _BASE_STEPS = (7000, 4000), (5000, 6000)  # by round
_LAST_ROUND = len(_BASE_STEPS) - 1
_REVIEW = {
    "hard_share": 0.35,
    "planner": {"steps": 3000, "learning_rate": 2.5e-3, "save_every": 250},
}
# The base has not learnt to nominate, nor to read many cues at once.
_LONGER = {"steps": 1400, "learning_rate": 1.5e-3}
# So many steps wear away what its review taught. `memer` gets that back by merging with it.
_REVIEWED = {"planner": _LONGER | {"save_every": 350}, "hard_share": 0.3}
_CHANGES = {"memer": {"planner": _LONGER}, "predimem": _REVIEWED, "curator": _REVIEWED}
# The last stage's rounds: their data, and the steps and learning rates of a planner and a curator.
_PRACTICE = (
    (_FOR_PRACTICE, (1400, 1.5e-3), (2000, 1.5e-3)),
    (_FOR_PRACTICE | _MORE_DECISIONS, (2800, 2e-3), (1000, 1e-3)),
)


class Training:
    def __init__(self, bf16: bool = True, new_base: bool = False) -> None:
        self._is_base_new = new_base
        self._changes = {"splits": ["varied", "varied", "standard"], "bf16": bf16}

    def base(self) -> Path:
        if not self._is_base_new:
            return checkpoint_folder("base")
        start, changes = self._round(_LAST_ROUND), {"encoder": None} | _REVIEW
        return self._trained("base", "base", self._all_data(), start, changes)

    def planner(self, name: str) -> Path:
        """As it is shipped."""
        changes = _CHANGES.get(name, {})
        if name == "memer":
            return self.merged(name, self.tuned("memer-unmerged", name, **changes))
        if name == "curator-from-labels":
            return self.taught_by_labels()
        tuned = self.tuned(name, name, **changes)
        return self.practised(name, tuned) if name == "curator" else tuned

    def practised(self, name: str, start: Path) -> Path:
        """After the last stage, on `endurance`."""
        for number, (data, planner, curator) in enumerate(_PRACTICE, 1):
            changes = {"planner": _schedule(*planner) | {"save_every": 350}}
            changes = changes | {"hard_share": 0.25, "confused_share": 0.5}
            if RECIPES[name].curator:
                changes |= {"curator": _schedule(*curator), "sparse_share": 0.7}
            folder = f"{name}-practised" + ("" if number == len(_PRACTICE) else f"-{number}")
            start = self._trained(folder, name, data, start, changes)
        return start

    def taught_by_labels(self) -> Path:
        """`curator`'s reader with a new curator, which has the recipe's steps and no practice."""
        name, data = "curator-from-labels", _FOR_PRACTICE | _MORE_DECISIONS
        curator = self.planner("curator") if self._is_base_new else checkpoint_folder("curator")
        unchanged = {"planner": _schedule(1, 1e-9)}
        reader = self._trained("reader-alone", "uniform", _FOR_PRACTICE, curator, unchanged)
        return self._trained(name, name, data, reader, unchanged | {"confused_share": 0.5})

    def tuned(self, name: str, recipe: str, **changes: Any) -> Path:
        return self._trained(name, recipe, self._all_data(), self.base(), changes)

    def merged(self, name: str, tuned: Path) -> Path:
        if not (TRAINED / name / DESCRIPTION_FILE).exists():
            merge(str(self.base()), tuned, _MERGE_ALPHA, TRAINED / name)
        return TRAINED / name

    def _round(self, number: int) -> Path:
        """The encoder learns, and then the network that reads it."""
        if (TRAINED / f"base-{number}" / DESCRIPTION_FILE).exists():
            return TRAINED / f"base-{number}"
        changes = {"encoder": {"steps": _ENCODER_STEPS[number]}, "planner": {"steps": 1}}
        start = self._round(number - 1) if number else None
        encoder = self._trained(f"encoder-{number}", "base", _FOR_ALL, start, changes)
        changes = {"encoder": None, "planner": {"steps": _BASE_STEPS[number]}}
        return self._trained(f"base-{number}", "base", _FOR_READERS, encoder, changes)

    def _all_data(self) -> dict[str, dict]:
        player = self._round(_LAST_ROUND) if self._is_base_new else self.base()
        return _FOR_READERS | {name: one | {"planner": player} for name, one in _ROLLOUTS.items()}

    def _trained(
        self, name: str, recipe: str, data: dict[str, dict], base: Path | None, changes: dict
    ) -> Path:
        if not (TRAINED / name / DESCRIPTION_FILE).exists():
            stores = [_generated(one, options) for one, options in data.items()]
            options = {"recipe": recipe, "base": base, "changes": self._changes | changes}
            robomem.train_planner(stores, out=TRAINED / name, **options)
        return TRAINED / name


def _schedule(steps: int, learning_rate: float) -> dict[str, float]:
    return {"steps": steps, "learning_rate": learning_rate}


def _generated(name: str, options: dict[str, Any]) -> Path:
    if not (_DATASETS / name / "index.html").exists():  # which is written last
        robomem.generate(out=_DATASETS / name, **(_SHARED | options))
    return _DATASETS / name


def _ship(folder: Path, name: str) -> None:
    """The encoder is the same in all, so it is kept once."""
    install(folder, checkpoint_folder(name))
    tensors = load_file(folder / WEIGHTS_FILE)
    encoder = {key: tensors.pop(key) for key in list(tensors) if key.startswith("encoder.")}
    save_file(tensors, checkpoint_folder(name) / WEIGHTS_FILE)
    save_file(encoder, SHARED_ENCODER)


def main(
    names: tuple[str, ...] = FINE_TUNING_RECIPES,
    practise: tuple[str, ...] = (),
    new_base: bool = False,
    ship: bool = False,
    bf16: bool = True,
) -> None:
    """Make the demonstrations, and train on them.

    Args:
        names: The recipes to fine-tune with.
        practise: Only give these shipped planners the curator's last stage, as NAME-practised.
        new_base: Train the encoder and the base too, in place of taking the shipped ones.
        ship: Replace the package's planners, and their base.
        bf16: Turn it off on a processor that has no bf16 instructions.
    """
    training = Training(bf16, new_base)
    if practise and (names != FINE_TUNING_RECIPES or new_base or ship):
        raise SystemExit("--practise takes no --names, --new-base or --ship.")
    for name in practise:
        training.practised(name, checkpoint_folder(name))
    for name in () if practise else names:
        training.planner(name)
    if ship:  # all of them, since they share one encoder
        for name in SHIPPED:
            if name != "base" or new_base:
                _ship(training.base() if name == "base" else training.planner(name), name)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
