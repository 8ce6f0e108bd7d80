"""The losses of an executor's stages. The policy's is pi0's."""

import torch
from torch import Tensor, nn

from robomem.models.flow.executor import FlowExecutor
from robomem.models.flow.pointer import Pointer
from robomem.training.augmentation import augment, cluttered
from robomem.training.executor.batches import FlowBatch, PointerBatch
from robomem.training.precision import fastest_precision

_POINTERS_AUGMENTED_SHARE, _GOAL_WEIGHT = 0.7, 0.5


class PointerObjective(nn.Module):
    def __init__(self, pointer: Pointer) -> None:
        super().__init__()
        self.pointer = pointer

    def forward(self, batch: PointerBatch) -> dict[str, Tensor]:
        images, goals, is_ahead = (one.to(batch.images.device) for one in batch[1:])
        knocks = augment(images, _POINTERS_AUGMENTED_SHARE)
        with fastest_precision(images.device):
            losses = self.pointer.losses(images, batch.asked, goals, knocks)
        return {"loss": _mean_where(losses, is_ahead)}


class FlowObjective(nn.Module):
    def __init__(self, executor: FlowExecutor, trains_vision: bool) -> None:
        super().__init__()
        self.expert, self._see = executor.expert, executor.see
        self.vision_encoder = executor.vision_encoder if trains_vision else None

    def forward(self, batch: FlowBatch) -> dict[str, Tensor]:
        device = self.expert.entry.weight.device
        tensors = (one.to(device) for one in batch[1:])
        seen, guides, states, ways, is_on_the_way, actions, counts, noise, time = tensors
        if self.vision_encoder:
            with fastest_precision(device):
                seen = self._see(seen, batch.subtasks, guides)
        situation = self.expert.situation(seen, states, batch.subtasks)
        loss = _mean_where(self.expert.errors(situation, actions, noise, time).mean(0), counts)
        if not guides.numel():
            return {"loss": loss}
        # A chunk shows only which way to go. Three numbers of the situation learn how far.
        goal = _mean_where((situation[:, -3:] - ways).abs().mean(1), is_on_the_way)
        return {"loss": loss + _GOAL_WEIGHT * goal, "goal": goal}


class AlignerObjective(nn.Module):
    def __init__(self, executor: FlowExecutor) -> None:
        super().__init__()
        self.aligners = executor.aligners

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        knocks = augment(images.flatten(0, 1), 1).unflatten(0, images.shape[:2])
        views = map(cluttered, images.permute(1, 0, 4, 2, 3).float())
        with fastest_precision(images.device):
            found = [one.knocks(view) for one, view in zip(self.aligners, views, strict=True)]
        return {"loss": (torch.stack(found, 1) - knocks).abs().sum(2).mean()}


def _mean_where(values: Tensor, counts: Tensor) -> Tensor:
    return (values * counts).sum() / counts.sum().clamp(min=1)
