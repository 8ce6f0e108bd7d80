"""A compact planner's `planner.json`. Reading it needs no torch."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.json_files import JsonFile
from robomem.core.protocols import Vocabulary
from robomem.core.provenance import Provenance
from robomem.memory.settings import MemorySettings
from robomem.migrations.planners.lexicon import Lexicon

# What the encoder tells of each name. All are 0 for a thing that no camera shows.
FLAGS = ("seen", "held", "lit", "filled")
AMOUNTS = ("x", "y", "z", "turned", "robot near", "demonstrator near", "marks")
PROPERTIES = (*FLAGS, *AMOUNTS)
METRES_A_UNIT = 0.2  # of x, y and z
HUES = 12  # that format 1 counts


class _Sizes(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    image_size: int = Field(default=96, ge=16, multiple_of=16)


class Architecture(_Sizes):
    layers: int = Field(default=3, ge=1)
    channels: int = Field(default=64, ge=2)  # of the encoder's feature maps
    features: int = Field(default=32, ge=1)  # of a frame as a whole, beside those of each name
    width: int = Field(default=64, ge=2, multiple_of=2)
    # Helps to find a small cue, such as a lamp, when no simulator's facts point at it.
    finds_peaks: bool = False
    # A frozen vision transformer from the hub, in place of the encoder's first layers.
    pretrained_encoder: str | None = Field(default=None, min_length=1)


class Format1Architecture(_Sizes):
    """Stored runs hold a digest of these fields, so their order must stay."""

    channels: int = Field(default=24, ge=1)  # of the encoder's first layer
    features: int = Field(default=64, ge=1)  # of one camera's image
    width: int = Field(default=96, ge=2, multiple_of=2)
    layers: int = Field(default=3, ge=1)
    heads: int = Field(default=4, ge=1)
    counts_colours: bool = False
    phrase_length: int = Field(default=1, ge=1, le=8)  # in words, of what is read as one

    @property
    def frame_size(self) -> int:
        """The numbers that memory keeps of one camera's image."""
        return self.features + (HUES + 1) * self.counts_colours

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


class CompactDescription(JsonFile):
    """What both formats have."""

    meanings: ClassVar[tuple[str, ...]]  # the fields that say what its tensors stand for

    format_version: int
    kind: Literal["compact"] = "compact"
    recipe: str
    memory: MemorySettings
    architecture: _Sizes
    cameras: tuple[str, ...] = Field(min_length=1)
    training: Provenance | None = Field(default=None, exclude_if=lambda one: one is None)

    @property
    def identity(self) -> dict[str, Any]:
        """What two checkpoints must share for their weights to mean the same."""
        return self.model_dump(include={"format_version", "architecture", *self.meanings})

    @property
    def image_size(self) -> int:
        return self.architecture.image_size


class PlannerDescription(CompactDescription):
    meanings = ("camera_sets", "lexicon")

    format_version: int = 2
    architecture: Architecture
    camera_sets: tuple[tuple[str, ...], ...] = Field(min_length=1)  # `cameras` is one of them
    lexicon: Lexicon
    recurrent: bool = False  # it carries its state from frame to frame, and has no memory
    has_curator: bool = False

    @property
    def vocabulary(self) -> Vocabulary:
        return self.lexicon.can_say

    @property
    def all_cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(camera for row in self.camera_sets for camera in row))


class Format1Description(CompactDescription):
    meanings = ("cameras", "words", "subtasks")

    format_version: int = 1
    architecture: Format1Architecture
    words: tuple[str, ...]  # all that it can read, phrases too
    subtasks: tuple[str, ...] = Field(min_length=1)  # all that it can say

    @property
    def vocabulary(self) -> Vocabulary:
        return self.subtasks


class Grounding(BaseModel):
    """The shape of a frame encoder, of which an executor of format 2 holds a frozen copy."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    architecture: Architecture
    cameras: tuple[str, ...]
    names: tuple[str, ...]
