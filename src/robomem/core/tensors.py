"""Handling a user's tensors and modules without importing torch."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def modules_of(part: object) -> list[Any]:
    """The part if it is a `torch.nn.Module`, or else those of its attributes that are."""
    return (
        [part] if is_module(part) else [*filter(is_module, getattr(part, "__dict__", {}).values())]
    )


def as_numpy(values: Any) -> NDArray[Any]:
    """An array of a framework's tensor, which may be on a GPU, in bfloat16 or with a gradient."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    return np.asarray(values)


def tensor_maker(module: Any) -> Callable[[Any], Any]:
    """A function that copies values to a tensor with the device and float type of `module`."""
    torch = sys.modules["torch"]
    weights = next((one for one in module.parameters() if one.is_floating_point()), None)
    device, dtype = ("cpu", torch.float32) if weights is None else (weights.device, weights.dtype)
    return partial(_new_tensor, device=device, dtype=dtype)


def _new_tensor(values: Any, device: Any, dtype: Any) -> Any:
    tensor = values if is_tensor(values) else sys.modules["torch"].from_numpy(np.array(values))
    return tensor.to(device, dtype, copy=is_tensor(values))


def protected_copy(values: Any) -> Any:
    """A read-only copy of an array, or a copy of a tensor, since torch has no read-only ones."""
    if is_tensor(values):
        return values.clone()
    copy = np.array(values)
    copy.setflags(write=False)
    return copy


@contextmanager
def evaluating(part: object) -> Iterator[None]:
    """If a part is a `torch.nn.Module`, put it in `eval()` mode for a while."""
    module: Any = part
    modes = {one: one.training for one in module.modules()} if is_module(part) else {}
    if not any(modes.values()):
        yield
        return
    module.eval()
    try:
        yield
    finally:
        module.train(modes[module])  # which a subclass may override
        for one, was_training in modes.items():
            one.training = was_training
