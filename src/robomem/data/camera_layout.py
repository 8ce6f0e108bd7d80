"""MemER's camera layout file, which stacks several views into one image."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from PIL import Image as Pillow
from pydantic import Field

from robomem.core.conventions import Image
from robomem.core.json_files import TypedJsonFile

ViewSide = Annotated[int, Field(ge=1, le=4096)]


class CameraLayout(TypedJsonFile):
    """The first camera is on top."""

    camera_keys: Annotated[tuple[str, ...], Field(min_length=1)]
    view_width: ViewSide = 320
    view_height: ViewSide = 180

    def stack(self, views: Sequence[Image]) -> Pillow.Image:
        """Pad narrower views with black on the right, stack them, and resize the whole."""
        width = max(view.shape[1] for view in views)
        padded = [np.pad(view, ((0, 0), (0, width - view.shape[1]), (0, 0))) for view in views]
        size = self.view_width, self.view_height * len(views)
        return Pillow.fromarray(np.concatenate(padded)).resize(size, Pillow.Resampling.BICUBIC)
