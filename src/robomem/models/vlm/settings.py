"""How a vision-language model serves as a planner. None of this needs torch."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
import PIL.Image
from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.conventions import Image
from robomem.core.robot_spec import PANDA
from robomem.core.validation import added_field
from robomem.memory.prompt import STANDARD_PROMPT, PromptTemplate
from robomem.memory.settings import MemorySettings

PROJECTOR_FILE = "projector_model.safetensors"
SHORT_REPLY_TOKENS = 128  # of a reply with no reasoning before it
LONG_REPLY_TOKENS = 4096

_Side = Annotated[int, Field(ge=16, le=2048)]


class Views(BaseModel):
    """The pictures that a model is shown of one moment."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    cameras: tuple[str, ...] = Field(default=PANDA.cameras, min_length=1)
    stacked: bool = True  # into one picture, with the first camera on top
    width: _Side = 256  # of each camera's view
    height: _Side = 256

    @property
    def longest_side(self) -> int:
        return max(self.width, self.height)

    def pictures(self, images: Mapping[str, Image]) -> list[Image]:
        size, bicubic = (self.width, self.height), PIL.Image.Resampling.BICUBIC
        views = [
            np.asarray(PIL.Image.fromarray(images[camera]).resize(size, bicubic))
            for camera in self.cameras
        ]
        return [np.concatenate(views)] if self.stacked else views

    def blank(self) -> list[Image]:
        return self.pictures(dict.fromkeys(self.cameras, np.zeros((1, 1, 3), np.uint8)))


class ProjectorShape(BaseModel):
    """A network that turns the vision tower's patches of all cameras into one token."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The tower's layers that it reads. Early ones keep colour and place, and late ones meaning.
    layers: tuple[Annotated[int, Field(ge=0)], ...] = Field(default=(2,), min_length=1)
    channels: int = Field(default=24, ge=1)  # kept of each patch
    hidden: int = Field(default=256, ge=1)
    features: int = Field(default=128, ge=2)  # what memory holds of a frame


class VlmSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    memory: MemorySettings = MemorySettings(strategy="keyframes")
    views: Views = Views()
    prompt: PromptTemplate = STANDARD_PROMPT
    # All that it may say. If there are none, those of the episode or, with `free_text`, anything.
    subtasks: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    free_text: bool = added_field(False)
    # Of a reply and its reasoning. None is the server's own limit, or else `LONG_REPLY_TOKENS`.
    max_tokens: int | None = Field(default=None, ge=1)
    # No chat template, and `[2,3] pick butter` in place of JSON: far fewer tokens a call.
    terse: bool = added_field(False)
    projector: ProjectorShape | None = added_field(None)  # in place of the model's own
    language_layers: int | None = added_field(None, ge=1)  # the first so many, or all

    # A model that robomem trained is asked only as it was in training.
    is_tuned: ClassVar[bool] = False

    @model_validator(mode="after")
    def _check_subtasks(self) -> Self:
        if self.free_text and self.subtasks:
            raise ValueError("free_text cannot go with a list of subtasks")
        if self.terse and not self.subtasks:
            raise ValueError("terse replies need a list of subtasks")
        return self

    def choices(self, of_episode: Sequence[str]) -> tuple[str, ...]:
        """The subtasks that a reply must be one of. If there are none, it may be anything."""
        return self.subtasks or (() if self.free_text or self.is_tuned else tuple(of_episode))

    @property
    def cameras(self) -> tuple[str, ...]:
        return self.views.cameras

    @property
    def image_size(self) -> int:
        return self.views.longest_side
