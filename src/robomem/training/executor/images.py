"""Reading the executor's images as training needs them, so that none are kept on disk."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader

from robomem.core.conventions import Image
from robomem.data.dataset import Dataset
from robomem.data.store import Store

_FRAMES_A_LOOK = 32  # a new look costs as much as a few frames
_MOST_TASKS_KEPT = 32  # each scene takes 20 MB in each worker, and of many tasks few come up again


class Request(NamedTuple):
    dataset: Dataset
    number: int  # of the episode
    steps: NDArray[np.int64]  # ascending
    look: int  # the first of those that a store draws, if its split has many


def read_images(
    requests: Sequence[Request], cameras: Sequence[str], workers: int, device: torch.device
) -> Iterator[Tensor]:
    """For each request, uint8 (steps, cameras, height, width, 3). This process is one worker."""
    is_pinned = device.type == "cuda"
    loader = DataLoader(
        requests,
        batch_size=None,
        collate_fn=partial(_tensor if is_pinned else _images, cameras),
        num_workers=workers - 1,
        pin_memory=is_pinned,
        prefetch_factor=4 if workers > 1 else None,
        generator=torch.Generator(),  # so that it draws nothing from the training's own
    )
    return (torch.as_tensor(images).to(device, non_blocking=True) for images in loader)


def _tensor(cameras: Sequence[str], request: Request) -> Tensor:
    """Tensors reach a GPU's process quickly, through shared memory, of which a CPU needs none."""
    return torch.from_numpy(_images(cameras, request))


def _images(cameras: Sequence[str], request: Request) -> Image:
    dataset, number, steps, look = request
    steps, rows = np.unique(steps, return_inverse=True)
    looks = [dataset]
    if isinstance(dataset, Store) and dataset.has_many_looks():
        looks = [dataset.redrawn(look + more) for more in range(1 + len(steps) // _FRAMES_A_LOOK)]
    size = dataset.image_size or 0
    images = np.empty((len(steps), len(cameras), size, size, 3), np.uint8)
    for first, drawn in enumerate(looks):
        some = slice(first, None, len(looks))
        views = drawn.views(number, cameras, steps[some].tolist())
        images[some] = np.stack([views[camera] for camera in cameras], 1)
    if len(set(dataset.episode_tasks)) > _MOST_TASKS_KEPT:
        dataset.close()
    return images[rows]
