"""The `planner.json` of a planner that `robomem train planner` made. Reading it needs no torch."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from robomem.core.json_files import JsonFile
from robomem.core.provenance import Provenance
from robomem.core.sensors import SENSES
from robomem.memory.settings import MemorySettings
from robomem.models.grammar import Grammar

FORMAT_VERSION = 3
RecallKind = Literal["frames", "tokens", "text"]
_Side = Annotated[int, Field(ge=16, le=1024)]
# The parts of a trained planner that a user's class may replace.
OWN_ROLES = ("encoder", "reader", *(f"{sensor}_encoder" for sensor in SENSES))


class Architecture(BaseModel):
    """The sizes that a user may change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    image_size: _Side = 96  # at which the encoder sees each camera
    camera_sizes: dict[str, _Side] = {}  # for the cameras that it sees at another size
    channels: int = Field(default=32, ge=8, le=512, multiple_of=8)  # of the encoder's feature maps
    folds: int = Field(default=2, ge=1, le=16)  # encoders, each trained without some episodes
    gist: int = Field(default=16, ge=1, le=256)  # features for what forecasts alone would lose
    width: int = Field(default=64, ge=8, le=4096)  # of the reader's tokens


class RobotInputs(BaseModel):
    """What a planner reads of one robot."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    cameras: tuple[str, ...] = Field(min_length=1)
    state_size: int = Field(ge=0)


class StackDescription(JsonFile):
    """An encoder, a memory and a reader.

    Attributes:
        encoder: A user's class, or None for the built-in one. It is never run unless named again.
        reader: The same, for the reader.
        image_size: The side of the images that it asks the cameras for. It scales them itself, so
            that they are as smooth as those that it learnt from.
        state_size: The numbers of the robot's state, or 0 if its data had none.
        other_robots: Those that it also learnt from. Each has a state of another size.
        sensors: The other sensors that it reads, each with the shape of one frame's reading.
        sensor_encoders: By sensor, the user's classes that replace built-in encoders.
        sensor_size: How many features its sensors give.
        grammar: All that it can say.
        recalls: What its memory returned in training.
        token_width: Of its memory's tokens, or 0.
    """

    format_version: int = FORMAT_VERSION
    kind: Literal["stack"] = "stack"
    recipe: str
    memory: MemorySettings
    encoder: str | None = None
    reader: str | None = None
    architecture: Architecture = Architecture()
    cameras: tuple[str, ...] = Field(min_length=1)
    image_size: int = Field(ge=1)
    state_size: int = Field(ge=0)
    other_robots: tuple[RobotInputs, ...] = ()
    sensors: dict[str, tuple[int, ...]] = Field(default={})
    sensor_encoders: dict[str, str] = Field(default={})
    sensor_size: int = Field(default=0, ge=0)
    grammar: Grammar
    recalls: RecallKind = "frames"
    token_width: int = Field(default=0, ge=0)
    training: Provenance | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def robots(self) -> list[RobotInputs]:
        """All that it learnt from, by the size of their states."""
        own = RobotInputs(cameras=self.cameras, state_size=self.state_size)
        return sorted([own, *self.other_robots], key=lambda robot: robot.state_size)

    @property
    def camera_sizes(self) -> dict[str, int]:
        """The side at which the encoder sees each camera of any of its robots."""
        sizes, usual = self.architecture.camera_sizes, self.architecture.image_size
        return {name: sizes.get(name, usual) for robot in self.robots for name in robot.cameras}

    @property
    def state_width(self) -> int:
        """The size of the longest state. The others are padded with zeros."""
        return self.robots[-1].state_size

    @property
    def forecast_size(self) -> int:
        """Four probabilities for each phrase, which `models/forecast.py` lists."""
        return 4 * len(self.grammar.phrases)

    @property
    def feature_size(self) -> int:
        """A frame's features are its forecast, the state, its gist, and the sensors' features."""
        return self.forecast_size + self.state_width + self.architecture.gist + self.sensor_size

    @property
    def own_parts(self) -> dict[str, str]:
        """The names of the user's classes, by the roles of `OWN_ROLES`."""
        named = {"encoder": self.encoder, "reader": self.reader}
        named |= {f"{sensor}_encoder": name for sensor, name in self.sensor_encoders.items()}
        return {role: name for role, name in named.items() if name}

    def cameras_of(self, state_size: int) -> tuple[str, ...]:
        """Those of the robot whose state has this size."""
        return {robot.state_size: robot.cameras for robot in self.robots}[state_size]

    @property
    def identity(self) -> dict[str, Any]:
        """What must be equal in two checkpoints for their weights to mean the same."""
        fields = {"encoder", "reader", "architecture", "grammar", "recalls", "token_width"}
        fields |= {"sensors", "sensor_encoders", "sensor_size"}
        return self.model_dump(include=fields) | {"robots": self.robots}
