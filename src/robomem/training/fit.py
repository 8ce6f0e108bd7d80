"""The training loop. It works in rounds, and a run that resumes ends with the same weights."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.jobs.folder import OutputFolder
from robomem.jobs.progress import track
from robomem.training.recipes import Schedule

# Gives that many batches, and draws whatever is random from the generator.
Batches: TypeAlias = Callable[[np.random.Generator, int], Iterable[Any]]

_WARM_UP_SHARE = 0.05


def fit(
    stage: str,
    objective: nn.Module,
    batches: Batches,
    schedule: Schedule,
    folder: OutputFolder,
    seed: int,
) -> None:
    """Train `objective`, which maps a batch to named figures, among them the "loss" to lower."""
    accelerator = Accelerator()
    optimizer = torch.optim.AdamW(
        objective.to(accelerator.device).parameters(), betas=(0.9, 0.98), fused=True
    )
    state_file = folder.path / f"{stage}-state.safetensors"
    # With no line in the journal, the folder may have taken new settings since a state was saved.
    resumes = state_file.exists() and any(line["stage"] == stage for line in folder.records())
    done = _restore(state_file, objective, optimizer) if resumes else 0
    model, stepper = accelerator.prepare(objective.train(), optimizer)

    def run_round(start: int) -> Iterable[None]:
        stop = min(start + schedule.save_every, schedule.steps)
        totals: dict[str, float] = defaultdict(float)
        random = np.random.default_rng([seed, start])
        for step, batch in enumerate(batches(random, stop - start), start):
            for group in optimizer.param_groups:
                group["lr"] = _learning_rate(schedule, step)
            figures = model(batch)
            accelerator.backward(figures["loss"])
            accelerator.clip_grad_norm_(model.parameters(), 1.0)
            stepper.step()
            stepper.zero_grad()
            for name, value in figures.items():
                totals[name] += value.item() / (stop - start)
            yield None
        _save(state_file, objective, optimizer, stop)
        folder.append({"stage": stage, "step": stop, "figures": totals})

    starts = range(done, schedule.steps, schedule.save_every)
    for _ in track((_ for start in starts for _ in run_round(start)), stage, schedule.steps, done):
        pass
    objective.eval()


def _learning_rate(schedule: Schedule, step: int) -> float:
    warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * schedule.steps))
    return schedule.learning_rate * warm_up * (1 + math.cos(math.pi * step / schedule.steps)) / 2


def _save(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    with atomic_path(path) as scratch:
        save_file(tensors | {"progress/step": torch.tensor(step)}, scratch)


def _restore(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    with reading(path, SafetensorError, RuntimeError, KeyError):
        for key, value in load_file(path).items():
            group, name = key.split("/", 1)
            groups[group][name] = value
        model.load_state_dict(groups.pop("model"))
        step = int(groups.pop("progress")["step"])
    moments = {int(index): values for index, values in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return step
