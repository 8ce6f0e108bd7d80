"""Weights in eight bits, as the shipped planners keep them. Each row has a scale of its own."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

_SCALES = ":scales"
_LEAST_PACKED = 1024  # numbers in a matrix


def packed(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Vectors and small matrices stay as they are."""
    small = dict(tensors)
    for name, tensor in tensors.items():
        if tensor.is_floating_point() and tensor.dim() > 1 and tensor.numel() >= _LEAST_PACKED:
            scales = tensor.abs().amax([*range(1, tensor.dim())], keepdim=True) / 127 + 1e-12
            small[name], small[name + _SCALES] = (tensor / scales).round().to(torch.int8), scales
    return small


def names_in(file: Any) -> list[str]:
    """Those of the tensors in an open safetensors file, packed or not."""
    return [name for name in file.keys() if not name.endswith(_SCALES)]  # noqa: SIM118


def tensor_in(file: Any, name: str) -> Tensor:
    tensor = file.get_tensor(name)
    is_packed = tensor.dtype == torch.int8 and name + _SCALES in file.keys()  # noqa: SIM118
    return tensor * file.get_tensor(name + _SCALES) if is_packed else tensor
