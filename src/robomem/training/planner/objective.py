"""The planner's loss: its reply, and PrediMem's prediction of the next frame."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.compact.network import pad_frames
from robomem.models.compact.planner import CompactPlanner
from robomem.training.planner.examples import Example
from robomem.training.recipes import Recipe

_MISSED_KEYFRAME_COST = 3.0  # a needless nomination is merged away; a missed one is gone for good


class PlannerObjective(nn.Module):
    """Holds the predictive head, which is thereby no part of the saved planner."""

    def __init__(self, planner: CompactPlanner, recipe: Recipe) -> None:
        super().__init__()
        self.network = planner.network
        self._predictive_weight = recipe.predictive_weight
        self._nominates = recipe.memory.strategy == "keyframes"
        shape = planner.description.architecture
        self.predictor = nn.Sequential(
            nn.Linear(shape.width, shape.width),
            nn.GELU(),
            nn.Linear(shape.width, len(planner.cameras) * shape.frame_size),
            nn.Unflatten(-1, (len(planner.cameras), shape.frame_size)),
        )

    def forward(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        reading = self.network([one.instruction for one in batch], [one.context for one in batch])

        def target(name: str) -> Tensor:
            return pad_frames([getattr(one, name) for one in batch]).to(reading.hidden.device)

        logits, subtasks = reading.subtask_logits, target("subtasks")
        errors = functional.cross_entropy(logits.transpose(1, 2), subtasks, reduction="none")
        # No frame sees a later one, so each is a lesson of its own beside the newest.
        figures = {
            "subtask": (_mean(errors, reading.is_newest) + _mean(errors, target("is_asked")))
        }
        loss = figures["subtask"]
        if self._nominates:
            errors = functional.binary_cross_entropy_with_logits(
                reading.nomination_logits,
                target("to_nominate").float(),
                pos_weight=logits.new_tensor(_MISSED_KEYFRAME_COST),
                reduction="none",
            )
            figures["nomination"] = _mean(errors, reading.can_nominate)
            loss = loss + figures["nomination"]
        if self._predictive_weight:
            predicted = self.predictor(reading.hidden)
            errors = prediction_error(predicted, target("next_features"))
            figures["prediction"] = _mean(errors, target("has_next"))
            loss = loss + self._predictive_weight * figures["prediction"]
        accuracy = _mean((logits.argmax(-1) == subtasks).float(), reading.is_newest)
        return {"loss": loss, **figures, "accuracy": accuracy}


def prediction_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """MSE + 1 - cosine, camera by camera, of two (..., cameras, features)."""
    actual = actual.detach()
    cosine = functional.cosine_similarity(predicted, actual, dim=-1)
    return ((predicted - actual).square().mean(-1) + 1 - cosine).mean(-1)


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return torch.where(where, values, 0).sum() / where.sum().clamp(min=1)
