"""`robomem train`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal

from robomem.api.executor_training import train_executor
from robomem.api.training import PlannerTrainingOptions, TrainingOptions, train_planner
from robomem.api.validation import SCORES_FILE
from robomem.core.errors import InputError
from robomem.core.json_files import read_json
from robomem.core.options import Flag, Options, flag_of
from robomem.models.checkpoint import read_description
from robomem.report.training_page import CURVES_FILE


class _Model(Options):
    model: Annotated[Literal["planner", "executor"], Flag(is_positional=True)]
    """What to train."""


class TrainOptions(PlannerTrainingOptions, _Model):
    """The model comes first on the command line, and then the datasets."""


def main(options: TrainOptions) -> None:
    """Train a planner or an executor. The same command resumes an interrupted run."""
    if options.model == "planner":
        train_planner(options)
    else:
        for name in options.model_fields_set - {"model", *TrainingOptions.model_fields}:
            raise InputError(f"{flag_of(name)} is for a planner, not an executor.")
        shared = options.of(TrainingOptions)
        train_executor(**{name: value for name, value in shared.items() if value is not None})
    out = options.out
    if not (out / CURVES_FILE).exists():  # of several processes, the main one writes it
        return
    print(f"Checkpoint: {out.resolve()}\nLoss curves: {(out / CURVES_FILE).resolve()}")
    if (out / SCORES_FILE).exists():
        _print_scores(out)
    if options.model == "planner":
        print("Run it with:", shlex.join(_flags_of(out)))


def _print_scores(out: Path) -> None:
    scores = read_json(out / SCORES_FILE)
    if held_out := scores["held_out"]:
        accuracies = (
            f"{kind} accuracy {value:.1f}%"
            for kind in ("trajectory", "boundary")
            if (value := held_out[f"{kind}_accuracy"]) is not None
        )
        print(f"On {held_out['episodes']} held-out episodes: {', '.join(accuracies)}.")
    for run in scores["closed_loop"]:
        low, high = run["tsr_ci"]
        print(
            f"With skills, on {run['episodes']} validation episodes: TSR {run['tsr']:.0f}% "
            f"({low:.0f}-{high:.0f}). See {(out / run['run'] / 'report.html').resolve()}",
            *run["problems"],
            sep="\n",
        )


def _flags_of(checkpoint: Path) -> list[str]:
    """A checkpoint never runs a user's code by itself, so they must name it again."""
    description, flags = read_description(checkpoint), ["--planner", str(checkpoint)]
    if not description.memory.is_built_in:
        flags += ["--memory", description.memory.strategy]
    if own := {
        role: name for role in ("encoder", "reader") if (name := vars(description).get(role))
    }:
        flags += ["--planner-kwargs", json.dumps(own)]
    return flags
