"""SOAP (arXiv 2409.11321): AdamW in the eigenbasis of each matrix's gradients."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _SMOOTHING, _EPSILON = 0.95, 0.98, 1e-8
_STEPS_A_BASIS, _FIRST_STEPS = 20, 4


class Soap(torch.optim.Optimizer):
    """It gives rare directions their due, as those of a decision that few examples hold.

    A side of a matrix that is longer than `longest_side`, as a table of words is, is not rotated.
    """

    def __init__(
        self,
        weights: Iterable[Tensor],
        weight_decay: float,
        lr: float = 1e-3,
        longest_side: int = 256,
    ) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})
        self._longest_side = longest_side

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (one for one in group["params"] if one.grad is not None):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                # A convolution counts as a matrix with a row for each output.
                gradient = weight.grad.flatten(1) if weight.dim() > 2 else weight.grad
                direction = _direction(gradient, self.state[weight], self._longest_side)
                weight.sub_(direction.view_as(weight), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor], longest_side: int) -> Tensor:
    if not state:
        state |= {name: torch.zeros_like(gradient) for name in ("exp_avg", "exp_avg_sq")}
        state["step"] = torch.tensor(0.0)
    step = int(state["step"].add_(1))
    sides = [at for at in (0, 1) if gradient.dim() == 2 and gradient.shape[at] <= longest_side]
    for side in sides:
        _follow_side(gradient.T if side else gradient, side, state, step)
    bases = {side: state[f"basis_{side}"] for side in sides}
    state["exp_avg"].lerp_(gradient, 1 - _MOMENTUM)
    state["exp_avg_sq"].lerp_(_rotated(gradient, bases).square(), 1 - _SMOOTHING)
    spread = (state["exp_avg_sq"] / (1 - _SMOOTHING**step)).sqrt_().add_(_EPSILON)
    direction = _rotated(state["exp_avg"], bases) / spread / (1 - _MOMENTUM**step)
    return _rotated(direction, {side: basis.T for side, basis in bases.items()})


def _follow_side(rows: Tensor, side: int, state: dict[str, Tensor], step: int) -> None:
    """Keeps the covariance of the rows, and now and then turns the basis to its eigenvectors."""
    covariance, basis = f"covariance_{side}", f"basis_{side}"
    if covariance not in state:
        state[covariance] = rows @ rows.T
        vectors = torch.linalg.eigh(state[covariance].double())[1]
        state[basis] = vectors.flip(1).to(rows.dtype).contiguous()
    elif step <= _FIRST_STEPS or step % _STEPS_A_BASIS == 0:
        product = state[covariance] @ state[basis]
        order = (state[basis] * product).sum(0).argsort(descending=True)
        state["exp_avg_sq"] = state["exp_avg_sq"].index_select(side, order)
        state[basis] = torch.linalg.qr(product[:, order])[0].contiguous()
    state[covariance].addmm_(rows, rows.T, beta=_SMOOTHING, alpha=1 - _SMOOTHING)


def _rotated(matrix: Tensor, bases: dict[int, Tensor]) -> Tensor:
    for side, basis in bases.items():
        matrix = matrix @ basis if side else basis.T @ matrix
    return matrix
