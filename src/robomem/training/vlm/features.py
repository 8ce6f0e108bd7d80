"""What the frozen vision tower makes of each frame, worked out once and kept on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from robomem.core.conventions import Image
from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.data.frame_cache import FrameCache
from robomem.jobs.progress import track
from robomem.models.vlm.backbone import Backbone, EncodedImage
from robomem.models.vlm.settings import Views


class FeatureCache:
    def __init__(self, backbone: Backbone, frames: FrameCache, views: Views) -> None:
        self._backbone, self._frames, self._views = backbone, frames, views
        self._blank = backbone.encode_image(views.blank()[0])
        # What a tower makes of one image tells it from any other, however its folder is named.
        fingerprint = self._blank.features.float().cpu().numpy().tobytes()
        name = hashlib.sha256(views.model_dump_json().encode() + fingerprint).hexdigest()[:24]
        self._folder = frames.folder / f"features-{name}"

    def fill(self, indices: Sequence[int]) -> None:
        missing = [index for index in indices if not self._path(index).exists()]
        for index in track(missing, "features", len(indices), len(indices) - len(missing)):
            cameras = self._views.cameras
            moments = zip(*(self._frames.frames(index, one) for one in cameras), strict=True)
            rows = [self._encode(dict(zip(cameras, views, strict=True))) for views in moments]
            with atomic_path(self._path(index)) as scratch:
                save_file({"features": torch.stack(rows)}, scratch)

    def read(self, index: int, frames: Sequence[int]) -> list[list[EncodedImage]]:
        """The pictures of each of an episode's `frames`."""
        path = self._path(index)
        with reading(path, SafetensorError), safe_open(path, "pt") as file:
            rows = [file.get_slice("features")[frame] for frame in frames]
        return [[replace(self._blank, features=features) for features in row] for row in rows]

    def _encode(self, images: dict[str, Image]) -> torch.Tensor:
        encoded = map(self._backbone.encode_image, self._views.pictures(images))
        return torch.stack([image.features.cpu() for image in encoded])

    def _path(self, index: int) -> Path:
        return self._folder / f"{self._frames.path(index, self._views.cameras[0]).stem}.safetensors"
