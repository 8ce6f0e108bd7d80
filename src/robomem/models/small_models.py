"""What the compact planner and the learned executor share: their input and their weights file."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path


def stack_views(images: Sequence[Image], size: int) -> Image:
    bicubic = PIL.Image.Resampling.BICUBIC
    views = (PIL.Image.fromarray(one).resize((size, size), bicubic) for one in images)
    return np.stack([np.asarray(view) for view in views])


def save_tensors(model: nn.Module, path: Path) -> None:
    halved = {
        name: tensor.half().contiguous() if tensor.is_floating_point() else tensor
        for name, tensor in model.state_dict().items()
    }
    with atomic_path(path) as scratch:
        save_file(halved, scratch)


def read_tensors(path: Path) -> dict[str, Tensor]:
    """A safetensors file's tensors. The first release called the vision encoder `eyes`."""
    tensors = load_file(path)
    return {re.sub(r"\beyes\.", "vision_encoder.", name): tensors[name] for name in tensors}


def load_tensors(model: nn.Module, paths: Path | Sequence[Path], description_file: str) -> None:
    files = [paths] if isinstance(paths, Path) else paths
    try:
        model.load_state_dict({k: v for file in files for k, v in read_tensors(file).items()})
    except (SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{files[0]} is damaged, or does not fit {description_file}: {error}"
        ) from error
