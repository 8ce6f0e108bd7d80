"""A trained memory of frames, under a planner whose encoder is not the one that it learnt with."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from torch import nn

from robomem.core.frame import Frame, MemoryFrame, original_of
from robomem.core.tensors import tensor_maker


class LentMemory(nn.Module):
    """Encodes each frame again for the memory, and recalls the planner's own frames."""

    def __init__(self, memory: nn.Module, encoder: nn.Module, image_size: int) -> None:
        super().__init__()
        self.memory: Any = memory
        self.encoder, self.image_size = encoder, image_size

    def reset(self) -> None:
        self._originals = WeakKeyDictionary[Frame, Frame]()
        self.memory.reset()

    def add(self, frame: Frame) -> None:
        images = {camera: image[None] for camera, image in frame.images.items()}
        state = None if frame.state is None else np.asarray(frame.state)
        features = self.encoder(images, None if state is None else state[None])[0]
        known: dict[str, Any] = {"prompt": frame.prompt, "state": state, "subtask": frame.subtask}
        own = Frame(frame.number, frame.seconds, encoding=features, **known)
        self._originals[own] = frame
        self.memory.add(MemoryFrame(own, tensor_maker(self.memory)))

    def recall(self, prompt: str) -> list[Frame]:
        return [self._originals[original_of(one) or one] for one in self.memory.recall(prompt)]
