"""Reading the executor's images as training needs them, so that none are kept on disk."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from robomem.core.conventions import Image
from robomem.data.dataset import Dataset
from robomem.data.store import Store


class Request(NamedTuple):
    dataset: Dataset
    number: int  # of the episode
    steps: list[int]
    look: int  # which one a store draws, if its split has many


def read_images(
    requests: Sequence[Request], cameras: Sequence[str], workers: int
) -> Iterator[Tensor]:
    """For each request, uint8 (steps, cameras, height, width, 3). This process is one worker."""
    loader = DataLoader(
        requests,
        batch_size=None,
        collate_fn=partial(_images, cameras),
        num_workers=workers - 1,
        generator=torch.Generator(),  # so that it draws nothing from the training's own
    )
    return map(torch.from_numpy, loader)


def _images(cameras: Sequence[str], request: Request) -> Image:
    dataset = request.dataset
    if isinstance(dataset, Store) and dataset.has_many_looks():
        dataset = dataset.redrawn(request.look)
    views = dataset.views(request.number, cameras, request.steps)
    return np.stack([views[camera] for camera in cameras], 1)
