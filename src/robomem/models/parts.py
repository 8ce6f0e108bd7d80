"""Making an encoder or a reader from its class, whether that is ours or a user's.

Each is a `torch.nn.Module`, whose class is given those of its arguments that it names.

- An encoder may name `cameras`, `image_size` and `channels`. `forward(images)` maps images by
  camera, each (batch, 3, size, size) from 0 to 1, to (batch, any width). It may wrap a pretrained
  network, and freeze it with `requires_grad_(False)`. Like `ConvolutionalEncoder`, it may return
  three such tensors, and set `foreground`.
- A reader may name `width`. `forward(tokens, lengths)` maps (batch, n, width) to the same shape.
  Each row ends with the newest frame, and then padding.

To run the checkpoint, name the part again: `--planner-kwargs '{"reader": "parts.py:Reader"}'`.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from torch import nn

from robomem.core.errors import InputError


def make_module(factory: Callable[..., Any], role: str, **offered: Any) -> nn.Module:
    """Call `factory` with those of the `offered` arguments that it names."""
    named = signature(factory).parameters
    module = factory(**{name: value for name, value in offered.items() if name in named})
    if not isinstance(module, nn.Module):
        raise InputError(f"The {role} must be a torch.nn.Module, not a {type(module).__name__}.")
    return module
