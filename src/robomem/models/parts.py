"""Making an encoder or a reader from its class, whether that is ours or a user's."""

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
