"""A loss that both kinds of planner use."""

from torch import Tensor
from torch.nn import functional


def prediction_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """PrediMem's MSE + 1 - cosine of two (..., parts, features), averaged over the parts."""
    actual = actual.detach()
    cosine = functional.cosine_similarity(predicted, actual, dim=-1)
    return ((predicted - actual).square().mean(-1) + 1 - cosine).mean(-1)
