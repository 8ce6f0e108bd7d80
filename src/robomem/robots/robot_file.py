"""The YAML file that says how to make a robot, and what a policy may see and do on it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.files import read_yaml
from robomem.core.validation import validated

CameraName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Limits(_Strict):
    low: float
    high: float
    max_step: float | None = Field(default=None, gt=0)  # from one command to the next
    # What a hold goes to, such as 0 for a velocity. Without it, a hold repeats the last command.
    hold: float | None = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be less than high")
        if self.hold is not None and not self.low <= self.hold <= self.high:
            raise ValueError("hold must lie between low and high")
        return self


class RobotFile(_Strict):
    format: int = Field(ge=1, le=1)
    factory: str = Field(min_length=1)
    arguments: dict[str, Any] = {}
    fps: float = Field(ge=1, le=200)
    cameras: dict[CameraName, str] = Field(min_length=1)  # the policy's name: the robot's
    state: list[str] = Field(min_length=1)
    actions: dict[str, Limits] = Field(min_length=1)  # in the order of the policy's numbers
    stale_after: float = Field(default=0.25, gt=0)  # seconds that a reading may take
    frozen_after: float | None = Field(default=1.0, gt=0)  # seconds that an image may repeat
    planner_timeout: float = Field(default=5.0, gt=0)

    @classmethod
    def read(cls, path: Path) -> Self:
        return validated(cls, read_yaml(path), path)
