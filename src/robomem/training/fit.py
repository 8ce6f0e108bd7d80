"""The training loop. It works in rounds, and a run that resumes ends with the same weights."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from accelerate import Accelerator, DistributedType
from torch import nn

from robomem.core.errors import InputError
from robomem.jobs.folder import OutputFolder
from robomem.jobs.progress import track
from robomem.training.recipes import Schedule
from robomem.training.saved_state import SavedState
from robomem.training.sharding import is_sharded

# Gives that many batches, and draws whatever is random from the generator.
Batches: TypeAlias = Callable[[np.random.Generator, int], Iterable[Any]]
Optimizer: TypeAlias = Callable[[list[nn.Parameter], float], torch.optim.Optimizer]

_WARM_UP_SHARE = 0.05


class Stream(NamedTuple):
    """Batches that depend only on their step, and so can be prepared ahead across rounds."""

    from_step: Callable[[int], Iterator[Any]]

    def as_batches(self, start: int) -> Batches:
        stream = self.from_step(start)
        return lambda _, count: islice(stream, count)


def adamw(weights: list[nn.Parameter], weight_decay: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)


def find_accelerator() -> Accelerator:
    """Without `cpu`, several processes on a machine with no GPU would each train alone."""
    accelerator = Accelerator(cpu=not torch.cuda.is_available())
    if accelerator.distributed_type in (DistributedType.FSDP, DistributedType.DEEPSPEED):
        raise InputError(
            "robomem shards the model itself. Launch it without accelerate's FSDP or DeepSpeed "
            "settings: accelerate launch --multi_gpu --num_processes N."
        )
    return accelerator


class Trainer:
    """Takes steps on `objective`, which maps a batch to named figures, among them "loss".

    With `micro_batch`, a batch is a list and each figure a mean over it. Every process is given the
    same batch and accumulates gradients over its share, so the number of processes changes nothing.
    """

    def __init__(
        self,
        objective: nn.Module,
        weight_decay: float,
        micro_batch: int | None,
        optimizer: Optimizer = adamw,
        on_cpu: bool = False,
    ) -> None:
        self.accelerator = find_accelerator()
        self._micro_batch, self._sharded = micro_batch, is_sharded(objective)
        self._model = objective.train()
        if not self._sharded:
            self._model = self.accelerator.prepare(objective, device_placement=[not on_cpu])
        self._trained = [weight for weight in objective.parameters() if weight.requires_grad]
        self.optimizer = optimizer(self._trained, weight_decay)
        self._stepper = self.accelerator.prepare(self.optimizer, device_placement=[not on_cpu])

    def step(self, batch: Any, learning_rate: float) -> dict[str, float]:
        """Returns this process's figures. Their mean over the processes is the batch's."""
        totals: dict[str, float] = defaultdict(float)
        passes = self._passes(batch)
        for number, (part, weight) in enumerate(passes, 1):
            # Sharded gradients are reduced at once: putting it off would keep them whole.
            reduces = self._sharded or number == len(passes)
            with nullcontext() if reduces else self.accelerator.no_sync(self._model):
                figures = self._model(part)
                self.accelerator.backward(weight * figures["loss"])
            for name, value in figures.items():
                totals[name] += weight * value.item()
        self.accelerator.clip_grad_norm_(self._trained, 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate
        self._stepper.step()
        self._stepper.zero_grad()
        return totals

    def _passes(self, batch: Any) -> list[tuple[Any, float]]:
        """This process's micro-batches, each with its weight in the loss."""
        if not (size := self._micro_batch):
            return [(batch, 1.0)]
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        # Neighbours stay together, since an objective may pack them.
        share = batch[rank * len(batch) // processes : (rank + 1) * len(batch) // processes]
        parts = [share[at : at + size] for at in range(0, len(share), size)]
        passes = [(part, len(part) * processes / len(batch)) for part in parts]
        # A pass needs every process's shards, so one with less to do makes a pass that counts 0.
        if self._sharded and len(passes) < math.ceil(len(batch) / (processes * size)):
            passes.append((batch[:1], 0.0))
        return passes


def fit(
    stage: str,
    objective: nn.Module,
    batches: Batches | Stream,
    schedule: Schedule,
    folder: OutputFolder,
    seed: int,
    micro_batch: int | None = None,
    optimizer: Optimizer = adamw,
    on_cpu: bool = False,
) -> None:
    """Train `objective` with a `Trainer`, from the state that `folder` has of `stage`, if any."""
    trainer = Trainer(objective, schedule.weight_decay, micro_batch, optimizer, on_cpu)
    accelerator, state = trainer.accelerator, SavedState(folder.path, stage)
    # With no line in the journal, the folder may have taken new settings since a state was saved.
    resumes = state.path.exists() and any(line["stage"] == stage for line in folder.records())
    done = state.restore(objective, trainer.optimizer) if resumes else 0
    draw = batches.as_batches(done) if isinstance(batches, Stream) else batches

    def run_round(start: int) -> Iterator[None]:
        stop = min(start + schedule.save_every, schedule.steps)
        totals: dict[str, float] = defaultdict(float)
        random = np.random.default_rng([seed, start])
        torch.manual_seed(seed * 2**32 + start)  # for an objective that draws noise of its own
        for step, batch in enumerate(draw(random, stop - start), start):
            for name, value in trainer.step(batch, _learning_rate(schedule, step)).items():
                totals[name] += value / (stop - start)
            yield None
        means = accelerator.reduce(torch.tensor([*totals.values()]).to(accelerator.device), "mean")
        state.save(objective, trainer.optimizer, stop, accelerator)
        if accelerator.is_main_process:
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
