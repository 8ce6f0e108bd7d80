"""The encoder of a planner of format 1 or 2, as `robomem.load_encoder` gives it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from robomem.core.conventions import Image
from robomem.migrations.planners.planner import CompactPlanner
from robomem.models.small_models import stack_views


class StoredEncoder:
    """It is called as a `FrameEncoder` is, and reads only the images."""

    def __init__(self, folder: Path) -> None:
        self._model = CompactPlanner.load(folder)
        self.cameras, self.image_size = self._model.cameras, self._model.image_size
        black = np.zeros((1, self.image_size, self.image_size, 3), np.uint8)
        self.feature_size = self(dict.fromkeys(self.cameras, black)).shape[1]

    def __call__(self, images: Mapping[str, Image], states: Any = None, prompts: Any = ()) -> Any:
        views = {name: stack_views([*images[name]], self.image_size) for name in self.cameras}
        features = self._model.encode_batch(views)
        return features.reshape(len(features), -1)
