"""The compact planner: a frozen frame encoder under a small transformer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import torch
from torch import nn

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import write_json
from robomem.core.planning import Context, Reply
from robomem.models.checkpoint import (
    DESCRIPTION_FILE,
    WEIGHTS_FILE,
    PlannerDescription,
    read_description,
)
from robomem.models.compact.network import Features, PlannerNetwork
from robomem.models.compact.vision_encoder import FrameEncoder, count_colours
from robomem.models.small_models import load_tensors, save_tensors, stack_views


class CompactPlanner(nn.Module):
    """A `FramePlanner`. Memory holds a frame's features, not its pixels."""

    def __init__(self, description: PlannerDescription) -> None:
        super().__init__()
        self.description = description
        self.cameras = description.cameras
        self.image_size = description.architecture.image_size
        self.encoder = FrameEncoder(description.architecture, len(self.cameras))
        self.network = PlannerNetwork(description)

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = read_description(folder)
        if not isinstance(description, PlannerDescription):
            raise InputError(f"{folder} holds a vision-language planner, not a compact one.")
        planner = cls(description)
        load_tensors(planner, folder / WEIGHTS_FILE, DESCRIPTION_FILE)
        return planner.eval()

    def save(self, folder: Path) -> None:
        save_tensors(self, folder / WEIGHTS_FILE)
        write_json(folder / DESCRIPTION_FILE, self.description.model_dump(mode="json"))

    def encode(self, images: Mapping[str, Image]) -> Features:
        views = stack_views([images[name] for name in self.cameras], self.image_size)
        return self.encode_batch(views[None])[0]

    def encode_batch(self, images: Image) -> Features:
        """From (frames, cameras, height, width, 3) to (frames, cameras, features)."""
        device = next(self.encoder.parameters()).device
        with torch.inference_mode():
            pixels = torch.from_numpy(images).to(device)
            features = self.encoder(pixels)
            if self.description.architecture.counts_colours:
                features = torch.cat([features, count_colours(pixels)], -1)
            return features.cpu().numpy()

    def plan(self, instruction: str, context: Context[Features]) -> Reply:
        with torch.inference_mode():
            reading = self.network([instruction], [context])
        subtask = self.description.subtasks[int(reading.subtask_logits[0, -1].argmax())]
        logits = reading.nomination_logits[reading.can_nominate].tolist()
        return Reply(subtask, [at for at, logit in enumerate(logits, 1) if logit > 0])
