"""Trying a memory before training, and training one that the reader's gradient cannot reach."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from robomem.core.errors import InputError
from robomem.jobs.folder import OutputFolder
from robomem.models.description import StackDescription
from robomem.models.planner import kind_of
from robomem.training.fit import fit
from robomem.training.soap import Soap
from robomem.training.stack.batches import draw, play
from robomem.training.stack.recipe import StackRecipe
from robomem.training.stack.replay import Replayer

_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 6, 200, 4000
_PROBED_EPISODES = 8


class _MemoryObjective(nn.Module):
    def __init__(self, memory: nn.Module) -> None:
        super().__init__()
        self.memory = memory

    def forward(self, losses: Sequence[Tensor]) -> dict[str, Tensor]:
        return {"loss": torch.stack([*losses]).mean()}


def train_memory(replayer: Replayer, recipe: StackRecipe, folder: OutputFolder) -> None:
    """A memory of frames or text learns from its own `loss`, and is frozen for the reader."""
    sequences, size = list(replayer.features), recipe.memory_alone.batch_size
    steps = min(max(_EPOCHS * len(sequences) / size, _LEAST_STEPS), _MOST_STEPS)

    def batches(random: np.random.Generator, count: int) -> Iterator[list[Tensor]]:
        for _ in range(count):
            losses: list[Tensor] = []
            while not losses:
                for drawn in draw(replayer, sequences, size, size, random):
                    losses += play(replayer, *drawn).memory_losses
            yield losses

    if recipe.memory_alone.steps != 0:
        objective, schedule = _MemoryObjective(replayer.memory), recipe.memory_alone.schedule(steps)
        fit(
            "memory", objective, batches, schedule, folder, recipe.seed, optimizer=Soap, on_cpu=True
        )
    replayer.memory.eval().requires_grad_(False)


def probe_memory(replayer: Replayer) -> StackDescription:
    """Play a few episodes, to describe what the memory recalls and to see that it can learn."""
    memory, recalled, learns = replayer.memory, None, False
    name, random = type(memory).__name__, np.random.default_rng(0)
    for variation, calls in draw(replayer, [*replayer.features], _PROBED_EPISODES, 1024, random):
        losses: Sequence[Tensor] = ()
        if replayer.is_trained:
            memory.train()
            losses = play(replayer, variation, calls[:1]).memory_losses
            memory.eval()
        examples = play(replayer, variation, calls).examples
        found = [example.call.memory for example in examples if example.call.memory is not None]
        learns |= any(getattr(value, "requires_grad", False) for value in [*found, *losses])
        if (recalled := max(found, key=len, default=None)) is not None and len(recalled):
            break
    if replayer.is_trained and not learns:
        raise InputError(
            f"No gradient reaches the weights of {name}. Return tokens that are computed from "
            "them, with no detach() or NumPy on the way, or give it a loss()."
        )
    if replayer.is_trained and hasattr(memory, "unroll"):
        for played, unrolled in zip(examples, replayer.unroll([variation], [calls]), strict=True):
            if not _agree(played.call.memory, unrolled.call.memory):
                raise InputError(
                    f"{name}.unroll must give, for each frame, the tokens that `recall` gives once "
                    "that frame is added, in the shape (episodes, frames, n, width). They differ."
                )
    width = recalled.shape[1] if isinstance(recalled, Tensor) else 0
    found_out = {"recalls": kind_of(recalled), "token_width": width}
    return replayer.description.model_copy(update=found_out)


def _agree(played: Any, unrolled: Any) -> bool:
    is_alike = isinstance(played, Tensor) and played.shape == unrolled.shape
    return is_alike and torch.allclose(played, unrolled, rtol=1e-2, atol=1e-3)
