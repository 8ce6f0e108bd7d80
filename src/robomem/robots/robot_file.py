"""The YAML file that says how to make a robot, and what a policy may see and do on it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from robomem.core.conventions import CAMERA_KEYS, STATE_KEY
from robomem.core.errors import InputError
from robomem.core.files import read_yaml
from robomem.core.robot_spec import RobotSpec
from robomem.core.sensors import sensor_key
from robomem.core.validation import validated

CameraName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")]
SensorName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
Readings = Annotated[list[str], Field(min_length=1)]  # the robot's names for some numbers

# As in LeRobot's `x.vel`. Any other action may be a position, which must never jump.
_VELOCITY = re.compile(r"(^|[._])(vel|velocity|speed)($|[._])", re.IGNORECASE)


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Limits(_Strict):
    low: float
    high: float
    max_step: float | None = Field(default=None, gt=0)  # from one command to the next
    # What a hold goes to. Without it, a velocity goes to 0, and a position stays where it is.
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
    state: Readings
    sensors: dict[SensorName, Readings] = Field(default={}, exclude_if=lambda given: not given)
    actions: dict[str, Limits] = Field(min_length=1)  # in the order of the policy's numbers
    stale_after: float = Field(default=0.25, gt=0)  # seconds that a reading may take
    frozen_after: float | None = Field(default=1.0, gt=0)  # seconds that an image may repeat
    planner_timeout: float = Field(default=5.0, gt=0)

    @field_validator("sensors")
    @classmethod
    def _check_keys_are_free(cls, sensors: dict[str, list[str]]) -> dict[str, list[str]]:
        for name in sensors:
            if sensor_key(name) in (STATE_KEY, *CAMERA_KEYS.values()):
                raise ValueError(f"{sensor_key(name)} is taken, so give {name!r} another name")
        return sensors

    @classmethod
    def read(cls, path: Path) -> Self:
        """A setting with no value is an error, because it would lift a limit in silence."""
        content = read_yaml(path)
        problems = list(_unset_values(yaml.compose(path.read_bytes(), yaml.SafeLoader), ()))
        if problems:
            raise InputError("\n".join([f"{path} is not valid:", *problems]))
        return validated(cls, content, path)

    def spec(self, name: str) -> RobotSpec:
        sizes = {sensor: len(readings) for sensor, readings in self.sensors.items()}
        numbers = tuple(self.state), tuple(self.actions)
        return RobotSpec(name, tuple(self.cameras), *numbers, self.fps, sizes)

    def hold_of(self, action: str) -> float | None:
        """What a hold sends for an action, or None if it repeats the last command."""
        limits = self.actions[action]
        if limits.hold is not None or not is_velocity(action):
            return limits.hold
        if not limits.low <= 0 <= limits.high:
            raise InputError(
                f"{action!r} is a velocity whose range lacks 0, so a hold could not stop it. Give "
                "it a `hold` value in the robot file."
            )
        return 0.0


def is_velocity(action: str) -> bool:
    return bool(_VELOCITY.search(action))


def _unset_values(node: yaml.Node | None, where: tuple[str, ...]) -> Iterator[str]:
    """A line for each blank, and for each null but where that has a stated meaning."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _unset_values(value, (*where, key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            yield from _unset_values(value, (*where, str(index)))
    elif node and where and node.tag.endswith(":null"):
        may_be_null = where == ("frozen_after",) or (where[0] == "arguments" and len(where) > 1)
        if not (node.value and may_be_null):
            line = node.start_mark.line + 1
            yield f"  {'.'.join(where)}: has no value, on line {line}. Give it one"
