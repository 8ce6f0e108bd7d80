"""What the small networks share: their input and their weights file."""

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
from robomem.migrations.training import upgraded_names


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
    return upgraded_names(load_file(path))


def load_tensors(model: nn.Module, path: Path, description_file: str) -> None:
    try:
        model.load_state_dict(read_tensors(path))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{path} is damaged, or does not fit {description_file}: {error}"
        ) from error
