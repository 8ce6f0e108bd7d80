"""What the frozen vision tower makes of each frame, worked out once and kept on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from robomem.core.conventions import Image
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset, reading
from robomem.jobs.progress import track
from robomem.models.vlm.backbone import Backbone, EncodedFrame
from robomem.models.vlm.settings import VlmSettings

_FRAMES_A_PASS = 32


class FeatureCache:
    """It keeps each picture's tokens or, under a projector, each frame's patches."""

    def __init__(
        self, backbone: Backbone, dataset: Dataset, settings: VlmSettings, cache: Path
    ) -> None:
        views, self._stride = settings.views, settings.memory.stride(dataset.true_fps)
        self._backbone, self._dataset, self._views = backbone, dataset, views
        self._fingerprint = lru_cache(None)(dataset.fingerprint)
        self._blank = backbone.encode(views.blank())[0]
        self._summaries: dict[int, Tensor] = {}
        # What a tower makes of one image tells it from any other, however its folder is named.
        fingerprint = self._encode([views.blank()]).float().numpy().tobytes()
        name = hashlib.sha256(views.model_dump_json().encode() + fingerprint).hexdigest()[:24]
        self._folder = cache / f"features-{name}-every-{self._stride}"

    def fill(self, indices: Sequence[int]) -> None:
        missing = [index for index in indices if not self._path(index).exists()]
        for index in track(missing, "features", len(indices), len(indices) - len(missing)):
            cameras = self._views.cameras
            steps = range(0, len(self._dataset[index]), self._stride)
            moments = zip(
                *(self._dataset.frames(index, one, steps) for one in cameras), strict=True
            )
            frames = [self._views.pictures(dict(zip(cameras, one, strict=True))) for one in moments]
            starts = range(0, len(frames), _FRAMES_A_PASS)
            rows = [self._encode(frames[start : start + _FRAMES_A_PASS]) for start in starts]
            with atomic_path(self._path(index)) as scratch:
                save_file({"features": torch.cat(rows)}, scratch)

    def episode(self, index: int) -> Tensor:
        """All that is kept of an episode, a row for each frame."""
        with reading(self._path(index), SafetensorError):
            return load_file(self._path(index))["features"]

    def read(self, index: int, frames: Sequence[int]) -> list[EncodedFrame]:
        """What a prompt shows of each of an episode's `frames`. Any projector must be frozen."""
        if self._backbone.projector:
            rows = self._summarized(index)[list(frames), None, None, None]
        else:
            path = self._path(index)
            with reading(path, SafetensorError), safe_open(path, "pt") as file:
                rows = [file.get_slice("features")[frame] for frame in frames]
        return [EncodedFrame(replace(self._blank, features=one) for one in row) for row in rows]

    def _summarized(self, index: int) -> Tensor:
        assert self._backbone.projector is not None
        if index not in self._summaries:
            patches = self.episode(index).to(self._backbone.model.device)
            self._summaries[index] = self._backbone.projector.summarize(patches).cpu()
        return self._summaries[index]

    def _encode(self, frames: Sequence[Sequence[Image]]) -> Tensor:
        if self._backbone.projector:
            return self._backbone.patches(np.array(frames)).cpu()
        encoded = map(self._backbone.encode, frames)
        return torch.stack([torch.stack([one.features.cpu() for one in row]) for row in encoded])

    def _path(self, index: int) -> Path:
        return self._folder / f"{self._fingerprint(index)}.safetensors"
