"""Checking what an environment is given."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from robomem.core.errors import InputError, unknown_choice
from robomem.core.robot_spec import RobotSpec

_RESET_OPTIONS = ("variant", "cast", "hidden")


def is_whole(value: Any, least: int) -> bool:
    is_integer = isinstance(value, int | np.integer) and not isinstance(value, bool)
    return is_integer and bool(value >= least)


def chosen_cameras(cameras: bool | Sequence[str], robot: RobotSpec) -> tuple[str, ...]:
    offered = robot.cameras
    if not isinstance(cameras, Iterable):
        return offered if cameras else ()
    names = [cameras] if isinstance(cameras, str) else list(cameras)
    for name in names:
        if name not in offered:
            raise unknown_choice("camera", name, offered)
    return tuple(name for name in offered if name in names)


def checked_options(options: Mapping[str, Any]) -> Mapping[str, int]:
    for name, value in options.items():
        if name not in _RESET_OPTIONS:
            raise unknown_choice("option of reset", name, _RESET_OPTIONS)
        if not is_whole(value, least=0):
            raise InputError(f"The option {name!r} is a whole number from 0, not {value!r}.")
    return options
