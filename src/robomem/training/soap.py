"""SOAP (arXiv 2409.11321) from pytorch-optimizer, with a state that safetensors can hold."""

from collections.abc import Iterable
from typing import Any

import torch
from pytorch_optimizer import SOAP
from torch import Tensor

from robomem.migrations.training import upgraded_soap_state

_BY_SIDE = ("GG", "Q")  # each side's covariance and basis, or [] for a side that is not rotated


class Soap(SOAP):
    """AdamW in the eigenbasis of each weight's gradients, which gives rare directions their due.

    A side that is longer than `longest_side`, as that of a table of words is, is not rotated.
    """

    def __init__(
        self,
        weights: Iterable[Tensor],
        weight_decay: float,
        lr: float = 1e-3,
        longest_side: int = 256,
    ) -> None:
        options = {"precondition_frequency": 20, "max_precondition_dim": longest_side}
        super().__init__(weights, lr, (0.95, 0.98), weight_decay=weight_decay, **options)

    def step(self, closure: Any = None) -> Any:
        """The state is left laid out as a saved one is, or a resumed run would round otherwise."""
        loss = super().step(closure)
        for state in self.state.values():
            state |= {name: state[name].contiguous() for name in ("exp_avg", "exp_avg_sq")}
            for name in _BY_SIDE:
                state[name] = [side.contiguous() if len(side) else side for side in state[name]]
        return loss

    def state_dict(self) -> dict[str, Any]:
        """Each weight's state is a flat mapping of names to tensors, as AdamW's is."""
        saved, flat = super().state_dict(), {}
        for index, state in saved["state"].items():
            flat[index] = {name: state[name].contiguous() for name in ("exp_avg", "exp_avg_sq")}
            flat[index]["step"] = torch.tensor(float(self.param_groups[0]["step"]))
            for name in _BY_SIDE:
                sides = enumerate(state[name])
                flat[index] |= {f"{name}_{at}": one.contiguous() for at, one in sides if len(one)}
        return saved | {"state": flat}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        (group,), nested = saved["param_groups"], {}
        for index, flat in saved["state"].items():
            weight = self.param_groups[0]["params"][index]
            flat = upgraded_soap_state(flat, weight.shape, group["max_precondition_dim"])
            group = group | {"step": int(flat["step"])}
            nested[index] = {
                **{name: flat[name] for name in ("exp_avg", "exp_avg_sq")},
                **{n: [flat.get(f"{n}_{at}", []) for at in range(weight.dim())] for n in _BY_SIDE},
                "precondition_frequency": group["precondition_frequency"],
                "shampoo_beta": group["betas"][1],
            }
        super().load_state_dict({"state": nested, "param_groups": [group]})
