"""The training loop. It works in rounds, and a run that resumes ends with the same weights."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from accelerate import Accelerator
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import nn

from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.jobs.folder import OutputFolder
from robomem.jobs.progress import track
from robomem.models.small_models import read_tensors
from robomem.training.recipes import Schedule

# Gives that many batches, and draws whatever is random from the generator.
Batches: TypeAlias = Callable[[np.random.Generator, int], Iterable[Any]]

_WARM_UP_SHARE = 0.05


def find_accelerator() -> Accelerator:
    """Without `cpu`, several processes on a machine with no GPU would each train alone."""
    return Accelerator(cpu=not torch.cuda.is_available())


def fit(
    stage: str,
    objective: nn.Module,
    batches: Batches,
    schedule: Schedule,
    folder: OutputFolder,
    seed: int,
    micro_batch: int | None = None,
) -> None:
    """Train `objective`, which maps a batch to named figures, among them the "loss" to lower.

    With `micro_batch`, a batch is a list and each figure a mean over it. Every process draws the
    same batch and accumulates gradients over its share, so the number of processes changes nothing.
    """
    accelerator = find_accelerator()
    trained = [one for one in objective.to(accelerator.device).parameters() if one.requires_grad]
    optimizer = torch.optim.AdamW(
        trained, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )
    state_file = folder.path / f"{stage}-state.safetensors"
    # With no line in the journal, the folder may have taken new settings since a state was saved.
    resumes = state_file.exists() and any(line["stage"] == stage for line in folder.records())
    done = _restore(state_file, objective, optimizer) if resumes else 0
    model, stepper = accelerator.prepare(objective.train(), optimizer)

    def find_gradients(batch: Any) -> Iterable[tuple[str, float]]:
        parts, weights = [batch], [1.0]
        if micro_batch:
            share = batch[accelerator.process_index :: accelerator.num_processes]
            parts = [share[at : at + micro_batch] for at in range(0, len(share), micro_batch)]
            weights = [len(part) * accelerator.num_processes / len(batch) for part in parts]
        for part, weight in zip(parts, weights, strict=True):
            with nullcontext() if part is parts[-1] else accelerator.no_sync(model):
                figures = model(part)
                accelerator.backward(weight * figures["loss"])
            yield from ((name, weight * value.item()) for name, value in figures.items())

    def run_round(start: int) -> Iterable[None]:
        stop = min(start + schedule.save_every, schedule.steps)
        totals: dict[str, float] = defaultdict(float)
        random = np.random.default_rng([seed, start])
        for step, batch in enumerate(batches(random, stop - start), start):
            for group in optimizer.param_groups:
                group["lr"] = _learning_rate(schedule, step)
            for name, value in find_gradients(batch):
                totals[name] += value / (stop - start)
            accelerator.clip_grad_norm_(trained, 1.0)
            stepper.step()
            stepper.zero_grad()
            yield None
        means = accelerator.reduce(torch.tensor([*totals.values()]).to(accelerator.device), "mean")
        if accelerator.is_main_process:
            _save(state_file, objective, optimizer, stop)
            figures = dict(zip(totals, means.tolist(), strict=True))
            folder.append({"stage": stage, "step": stop, "figures": figures})

    steps = (
        _ for start in range(done, schedule.steps, schedule.save_every) for _ in run_round(start)
    )
    for _ in track(steps, stage, schedule.steps, done) if accelerator.is_main_process else steps:
        pass
    objective.eval()


def _learning_rate(schedule: Schedule, step: int) -> float:
    warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * schedule.steps))
    return schedule.learning_rate * warm_up * (1 + math.cos(math.pi * step / schedule.steps)) / 2


def _changing(model: nn.Module) -> dict[str, torch.Tensor]:
    """Frozen weights are left out: under LoRA they are nearly all."""
    names = {name for name, weight in model.named_parameters() if weight.requires_grad}
    names |= {name for name, _ in model.named_buffers()}
    return {name: value for name, value in model.state_dict().items() if name in names}


def _save(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"model/{name}": value for name, value in _changing(model).items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    with atomic_path(path) as scratch:
        save_file(tensors | {"progress/step": torch.tensor(step)}, scratch)


def _restore(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    groups: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    with reading(path, SafetensorError, RuntimeError, KeyError):
        for key, value in read_tensors(path).items():
            group, name = key.split("/", 1)
            groups[group][name] = value
        saved = groups.pop("model")
        model.load_state_dict({name: saved[name] for name in _changing(model)}, strict=False)
        step = int(groups.pop("progress")["step"])
    moments = {int(index): values for index, values in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return step
