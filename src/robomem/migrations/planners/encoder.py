"""The compact planner's frame encoder: it looks for each name that it knows, and describes it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.conventions import SIDES
from robomem.core.extras import require_extra
from robomem.migrations.planners.description import FLAGS, PROPERTIES, Architecture
from robomem.models.pretrained import load_pretrained

PIXELS_A_CELL = 8
_PATCH_SIDE = 4
_PATCH = 14  # pixels, of a pretrained transformer that does not say
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Views(NamedTuple):
    """One camera's images, of those frames of a batch that have that camera."""

    rows: Tensor
    images: Tensor  # uint8 (rows, height, width, 3)


class Percept(NamedTuple):
    scene: Tensor  # (frames, features)
    things: Tensor  # (frames, names, properties), with the flags as logits
    attention: dict[str, Tensor]  # by camera, (rows, names, cells + 1): the last is "nowhere"


class FrameEncoder(nn.Module):
    def __init__(self, shape: Architecture, cameras: Sequence[str], names: int) -> None:
        super().__init__()
        self.cameras, channels = list(cameras), shape.channels
        kinds = list(dict.fromkeys(map(_kind, self.cameras)))
        self._tower_of = {camera: kinds.index(_kind(camera)) for camera in self.cameras}
        self._backbone = shape.pretrained_encoder and _FrozenTransformer(shape)
        inputs = self._backbone.channels if self._backbone else None
        self.towers = nn.ModuleList(_Tower(shape, inputs) for _ in kinds)
        self.names = nn.Embedding(names, channels)
        self.queries = nn.ModuleList(nn.Linear(channels, channels + 1) for _ in kinds)
        self.findings = nn.ModuleList(nn.Linear(channels + 3, 2 * channels) for _ in self.cameras)
        self.summaries = nn.ModuleList(nn.Linear(2 * channels, 2 * channels) for _ in self.cameras)
        self.scene = nn.Sequential(
            nn.ReLU(),
            nn.Linear(2 * channels, shape.features, bias=False),
            nn.BatchNorm1d(shape.features, affine=False),
        )
        self.context = nn.Linear(2 * channels, 2 * channels)
        self.identity = nn.Linear(channels, 2 * channels)
        self.describe = nn.Sequential(
            nn.ReLU(),
            nn.Linear(2 * channels, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, len(PROPERTIES)),
        )
        self.register_buffer("cells", cell_centres(shape.image_size), persistent=False)

    def forward(self, views: Mapping[str, Views], names: Tensor) -> Percept:
        """`names` is (frames, names): the numbers of those to look for in each frame."""
        embedded = self.names(names)
        things = self.identity(embedded).float()
        summary, attention = things.new_zeros(len(names), things.shape[-1]), {}
        for camera, (maps, whole) in self._look(views).items():
            rows, number = views[camera].rows, self.cameras.index(camera)
            query = self.queries[self._tower_of[camera]](embedded[rows])
            logits = query[..., :-1] @ maps.transpose(1, 2) / maps.shape[-1] ** 0.5
            attention[camera] = torch.cat([logits, query[..., -1:]], -1).float().log_softmax(-1)
            weights = attention[camera].exp()
            places = weights[..., :-1] @ (4 * self.cells - 2)
            found = torch.cat([weights[..., :-1] @ maps, places, weights[..., -1:]], -1)
            things = things.index_add(0, rows, self.findings[number](found).float())
            summary = summary.index_add(0, rows, self.summaries[number](whole).float())
        things = things + self.context(summary.relu())[:, None]
        return Percept(self.scene(summary).float(), self.describe(things).float(), attention)

    def features(self, views: Mapping[str, Tensor]) -> Tensor:
        """From uint8 (frames, height, width, 3) by camera, to the vectors that memory holds."""
        rows = torch.arange(len(next(iter(views.values()))), device=self.cells.device)
        names = torch.arange(self.names.num_embeddings, device=rows.device).expand(len(rows), -1)
        percept = self({camera: Views(rows, one) for camera, one in views.items()}, names)
        flags, amounts = percept.things.tensor_split([len(FLAGS)], -1)
        seen, others = flags.sigmoid().tensor_split([1], -1)
        things = torch.cat([seen, seen * others, seen * amounts], -1)
        return torch.cat([percept.scene, things.flatten(1)], -1)

    def _look(self, views: Mapping[str, Views]) -> dict[str, tuple[Tensor, Tensor]]:
        """Cameras of one kind pass their tower together, so that they share its statistics."""
        seen: dict[str, tuple[Tensor, Tensor]] = {}
        for number, tower in enumerate(self.towers):
            if cameras := [one for one in views if self._tower_of[one] == number]:
                pixels = torch.cat([views[one].images for one in cameras])
                inputs = (self._backbone or _patches)(pixels)
                counts = [len(views[one].rows) for one in cameras]
                parts = zip(*(part.split(counts) for part in tower(inputs)), strict=True)
                seen |= dict(zip(cameras, parts, strict=True))
        return seen


class _Tower(nn.Module):
    """Gives a map of (images, cells, channels), and a summary of each whole image."""

    def __init__(self, shape: Architecture, inputs: int | None) -> None:
        super().__init__()
        channels, side = shape.channels, shape.image_size // PIXELS_A_CELL
        half = channels // 2
        from_pixels = [_layer(3 * _PATCH_SIDE**2, half, 1), _layer(half, channels, 3, 2)]
        first = [_layer(inputs, channels, 1)] if inputs else from_pixels
        self.fine = nn.Sequential(*first, _layer(channels, channels, 3))
        self.coarse = nn.Sequential(_layer(channels, channels, 3, 2), _layer(channels, channels, 3))
        self.position = nn.Parameter(torch.randn(side, side, channels) / 10)
        self.whole = nn.Sequential(
            _layer(channels, half, 1),
            nn.Flatten(),
            nn.Linear(half * (side // 2) ** 2, 2 * channels, bias=False),
            nn.BatchNorm1d(2 * channels),
            nn.ReLU(),
        )
        self.spread = nn.Linear(2 * channels, channels)
        self.mix = nn.Sequential(nn.Linear(channels, channels), nn.ReLU())
        self.peaks = _Peaks(channels) if shape.finds_peaks else None

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(inputs)
        coarse = self.coarse(fine)
        whole = self.whole(coarse)
        around = coarse.permute(0, 2, 3, 1) + self.spread(whole)[:, None, None]
        cells = fine.permute(0, 2, 3, 1) + self.position.to(fine.dtype)
        # Each coarse cell lies over two by two fine ones.
        cells = cells.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)) + around[:, :, None, :, None]
        return self.mix(cells.flatten(1, 4)), whole + self.peaks(fine) if self.peaks else whole


class _Peaks(nn.Module):
    """The strength and place of each channel's strongest response."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.detect = nn.Conv2d(channels + 2, channels, 1)
        self.summarise = nn.Sequential(
            nn.Linear(3 * channels, 2 * channels, bias=False), nn.BatchNorm1d(2 * channels)
        )

    def forward(self, maps: Tensor) -> Tensor:
        cells = 4 * cell_centres(maps.shape[-1] * PIXELS_A_CELL).to(maps) - 2
        places = cells.T.unflatten(1, maps.shape[-2:]).expand(len(maps), -1, -1, -1)
        responses = self.detect(torch.cat([maps, places], 1)).flatten(2)
        where = (2 * responses).softmax(-1) @ cells
        return self.summarise(torch.cat([responses.amax(-1), where.flatten(1)], -1))


class _FrozenTransformer:
    """It is no module, so its weights stay on the hub and out of the checkpoint."""

    def __init__(self, shape: Architecture) -> None:
        require_extra("vlm", "A pretrained encoder")
        from transformers import AutoModel

        self._model = load_pretrained(AutoModel, str(shape.pretrained_encoder)).eval()
        self._side = shape.image_size // PIXELS_A_CELL
        self.channels: int = self._model.config.hidden_size

    @torch.no_grad()
    def __call__(self, pixels: Tensor) -> Tensor:
        size = self._side * getattr(self._model.config, "patch_size", _PATCH)
        mean, spread = (
            torch.tensor(one, device=pixels.device)[:, None, None]
            for one in (_IMAGENET_MEAN, _IMAGENET_SPREAD)
        )
        colours = (pixels.permute(0, 3, 1, 2) / 255 - mean) / spread
        scaled = functional.interpolate(colours, size, mode="bilinear")
        patches = self._model.to(pixels.device)(scaled).last_hidden_state[:, -(self._side**2) :]
        return patches.transpose(1, 2).unflatten(2, (self._side, self._side))


def cell_centres(image_size: int) -> Tensor:
    """(cells, 2): across and down, as shares of the image's side."""
    side = image_size // PIXELS_A_CELL
    steps = (torch.arange(side) + 0.5) / side
    return torch.cartesian_prod(steps, steps).flip(-1)


def _patches(pixels: Tensor) -> Tensor:
    """From uint8 (images, height, width, 3) to a channel for each number of a small square.

    On a CPU, a layer over these is far quicker than a strided one over three colours.
    """
    count, _, width, _ = pixels.shape
    # A square's row is 12 bytes, which move fastest as three words.
    words = pixels.view(count, -1, _PATCH_SIDE, width * 3).view(torch.int32).unflatten(-1, (-1, 3))
    squares = words.transpose(2, 3).flatten(3).view(torch.uint8)
    return squares.float().mul_(2 / 255).sub_(1).permute(0, 3, 1, 2)


def _kind(camera: str) -> str:
    """Both wrists' cameras are of one kind with a single arm's."""
    return "wrist" if camera in (f"{side}_wrist" for side in SIDES) else camera


def _layer(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=int(size == 3), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
