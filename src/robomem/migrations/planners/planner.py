"""The compact planner: a frozen frame encoder under a small network."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.planning import Context, Reply
from robomem.migrations.planners.calls import Call, Features
from robomem.migrations.planners.curator import CuratorNetwork
from robomem.migrations.planners.description import Format1Description, PlannerDescription
from robomem.migrations.planners.encoder import FrameEncoder
from robomem.migrations.planners.format_1.encoder import Format1Encoder
from robomem.migrations.planners.format_1.network import Format1Network
from robomem.migrations.planners.network import PlannerNetwork
from robomem.migrations.planners.tracker import ages_as_read
from robomem.models.checkpoint import DESCRIPTION_FILE, WEIGHTS_FILE, read_description
from robomem.models.small_models import load_tensors, stack_views


@dataclass(frozen=True, eq=False)
class EncodedFrame:
    """A frame's features. A memory with the same encoder can use them, and need not look again."""

    vector: Features
    encoder: str

    @property
    def shape(self) -> tuple[int, ...]:
        return self.vector.shape

    def __array__(self, *arguments: Any, **options: Any) -> Features:
        return self.vector.__array__(*arguments, **options)


class CompactPlanner(nn.Module):
    """A `FramePlanner`. Memory holds a frame's features, not its pixels."""

    encoder: FrameEncoder | Format1Encoder
    network: PlannerNetwork | Format1Network

    def __init__(self, description: PlannerDescription | Format1Description) -> None:
        super().__init__()
        self.description = description
        self.cameras, self.image_size = description.cameras, description.image_size
        self.curator: CuratorNetwork | None = None
        self._reply = lru_cache(1)(self._reply_to)  # while nothing moves, the last one serves again
        if isinstance(description, Format1Description):
            self.encoder, self.network = Format1Encoder(description), Format1Network(description)
            return
        names = len(description.lexicon.names)
        self.encoder = FrameEncoder(description.architecture, description.all_cameras, names)
        self.network = PlannerNetwork(description)
        if description.has_curator:
            self.curator = CuratorNetwork(description)

    @classmethod
    def load(cls, folder: Path, cameras: Sequence[str] | None = None) -> Self:
        """`cameras` is one of the description's sets, in place of its first."""
        description = read_description(folder)
        if not isinstance(description, PlannerDescription | Format1Description):
            raise InputError(f"{folder} holds a vision-language planner, not a compact one.")
        planner = cls(description.model_copy(update={"cameras": cameras or description.cameras}))
        load_tensors(planner, folder / WEIGHTS_FILE, DESCRIPTION_FILE)
        return planner.eval()

    @cached_property
    def encoder_digest(self) -> str:
        digest = hashlib.sha256()
        for tensor in self.encoder.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        digest.update(self.description.architecture.model_dump_json().encode())
        return digest.hexdigest()[:24]

    def encode(self, images: Mapping[str, Image]) -> EncodedFrame:
        views = {name: stack_views([images[name]], self.image_size) for name in self.cameras}
        return EncodedFrame(self.encode_batch(views)[0], self.encoder_digest)

    def encode_batch(self, views: Mapping[str, Image]) -> Features:
        """From (frames, height, width, 3) by camera to (frames, features)."""
        device = next(self.encoder.parameters()).device
        with torch.inference_mode():
            pixels = {name: torch.from_numpy(one).to(device) for name, one in views.items()}
            return self.encoder.features(pixels).cpu().numpy()

    def plan(self, instruction: str, context: Context[EncodedFrame]) -> Reply:
        steps_back = np.arange(len(context.keyframes) + len(context.window))[::-1]
        ages = context.ages or steps_back / self.description.memory.frame_hz
        shown = Context(tuple(context.keyframes), tuple(context.window), tuple(context.said))
        return self._reply(instruction, shown, ages_as_read(ages, instruction), context.subtasks)

    def _reply_to(
        self,
        instruction: str,
        shown: Context[EncodedFrame],
        ages: tuple[float, ...],
        offered: tuple[str, ...],
    ) -> Reply:
        features = np.stack([frame.vector for frame in (*shown.keyframes, *shown.window)])
        prompts, kept = [instruction] * len(ages), len(shown.keyframes)
        call = Call(prompts, features, np.array(ages, np.float32), kept, shown.said, offered)
        with torch.inference_mode():
            reading = self.network([call])
            subtask = self.network.reply(reading, offered)
            logits = self.network.nomination_logits(reading)[0, kept:-1].tolist()
        return Reply(subtask, [at for at, logit in enumerate(logits, 1) if logit > 0])
