"""The planner's loss: its reply, and PrediMem's prediction of the next frame."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.models.compact.calls import pad_frames, perceptron
from robomem.models.compact.planner import CompactPlanner
from robomem.training.planner.encoder_pretraining import mean_where
from robomem.training.planner.examples import Example
from robomem.training.recipes import CompactRecipe

_MISSED_KEYFRAME_COST = 3.0  # a needless nomination is merged away; a missed one is gone for good
_MISSED_CUE_COST = 20.0  # the robot's own motions have many keyframes, and a cue has one


class PlannerObjective(nn.Module):
    """Holds the predictive head, which is thereby no part of the saved planner."""

    def __init__(self, planner: CompactPlanner, recipe: CompactRecipe) -> None:
        super().__init__()
        self.network, self._recipe = planner.network, recipe
        width = self.network.hidden_size
        self.predictor = perceptron(width, width, self.network.slot_size)

    def forward(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        network, recipe = self.network, self._recipe
        device = next(self.parameters()).device
        with torch.autocast(device.type, torch.bfloat16, enabled=recipe.bf16):
            reading = network([one.call for one in batch])

        def target(name: str) -> Tensor:
            return pad_frames([getattr(one, name) for one in batch]).to(device)

        errors, is_right = network.errors(reading, [one.subtasks for one in batch])
        weights = target("weights") / target("weights").sum()
        figures = {"subtask": (weights * errors).sum()}
        loss = figures["subtask"]
        if recipe.memory.takes_nominations:
            errors = functional.binary_cross_entropy_with_logits(
                network.nomination_logits(reading),
                target("to_nominate").float(),
                pos_weight=torch.where(target("is_cue"), _MISSED_CUE_COST, _MISSED_KEYFRAME_COST),
                reduction="none",
            )
            order = torch.arange(errors.shape[1], device=device)
            ends = order.new_tensor([[one.call.keyframes, len(one.weights) - 1] for one in batch])
            # The window, less its newest frame: a keyframe is known by what follows.
            figures["nomination"] = mean_where(
                errors, (order >= ends[:, :1]) & (order < ends[:, 1:])
            )
            loss = loss + figures["nomination"]
        if recipe.predictive_weight:
            actual = network.slot_features(reading, [one.next_features for one in batch])
            errors = prediction_error(
                self.predictor(reading.hidden)[..., None, :], actual[..., None, :]
            )
            figures["prediction"] = mean_where(
                errors, reading.is_present & target("has_next")[..., None]
            )
            loss = loss + recipe.predictive_weight * figures["prediction"]
        return {"loss": loss, **figures, "accuracy": (weights * is_right).sum()}


def prediction_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """MSE + 1 - cosine, camera by camera, of two (..., cameras, features)."""
    actual = actual.detach()
    cosine = functional.cosine_similarity(predicted, actual, dim=-1)
    return ((predicted - actual).square().mean(-1) + 1 - cosine).mean(-1)
