"""A robot behind LeRobot's interface, with every reading checked and every command limited."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from robomem.agent.clock import Clock
from robomem.core.conventions import STATE_KEY, Array, Image, Observation
from robomem.core.errors import InputError, RobomemError, unknown_choice
from robomem.core.observations import checked_image, observation_key
from robomem.core.sensors import reading_of, sensor_key
from robomem.core.user_code import NamedCode, source_and_factory
from robomem.robots.robot_file import RobotFile, is_velocity


class Robot(Protocol):
    """The part of `lerobot.robots.Robot` that a run uses."""

    @property
    def observation_features(self) -> Mapping[str, Any]: ...

    @property
    def action_features(self) -> Mapping[str, Any]: ...

    @property
    def is_connected(self) -> bool: ...

    def connect(self, calibrate: bool = True) -> None: ...

    def get_observation(self) -> Mapping[str, Any]: ...

    def send_action(self, action: dict[str, float]) -> Mapping[str, Any]: ...

    def disconnect(self) -> None: ...


def make_robot(file: RobotFile, folder: Path) -> Robot:
    """A factory's file is looked for in `folder`, beside the robot file."""
    source, factory = source_and_factory(file.factory)
    name = f"{folder / source}:{factory}" if source.endswith(".py") else file.factory
    robot = NamedCode(name).make(**file.arguments)
    members = [member for member in vars(Robot) if not member.startswith("_")]
    if lacking := [member for member in members if member not in dir(robot)]:
        raise InputError(
            f"{file.factory} returned a {type(robot).__name__}, which is no LeRobot robot: it "
            f"lacks {', '.join(lacking)}."
        )
    return robot


class GuardedRobot:
    """Use it from one thread only: a motor bus cannot be shared."""

    def __init__(self, robot: Robot, file: RobotFile, clock: Clock) -> None:
        _check_names(robot, file)
        self.robot, self.file, self._clock = robot, file, clock
        limits = list(file.actions.values())
        self._low, self._high = np.array([[limit.low, limit.high] for limit in limits]).T
        self._max_step = np.array([limit.max_step or np.inf for limit in limits])
        self._holds = np.array(list(map(file.hold_of, file.actions)), dtype=float)  # NaN for none
        self._stops_at_once = np.array(list(map(is_velocity, file.actions)))
        self.begin()

    @contextmanager
    def connected(self) -> Iterator[None]:
        try:
            try:
                self.robot.connect()
            except Exception as error:
                raise RobomemError(f"Cannot connect: {type(error).__name__}: {error}") from error
            yield
        finally:
            if self.robot.is_connected:
                self.robot.disconnect()

    def begin(self) -> None:
        """Forget the last command: between trials, someone may have moved the arm."""
        self._command: Array | None = None
        self.clipped_actions = 0  # that were cut to their range or to `max_step`
        self._images: dict[str, tuple[Image, float]] = {}  # and since when each has been the same

    def read(self) -> Observation | None:
        """None if the reading is stale: late, not finite, or with a camera that has frozen."""
        start = self._clock.now()
        try:
            raw = self.robot.get_observation()
        except TimeoutError:  # how LeRobot's cameras say that no frame came
            return None
        now = self._clock.now()
        numbers = {STATE_KEY: np.array([raw[name] for name in self.file.state], np.float32)}
        for sensor, names in self.file.sensors.items():
            numbers[sensor_key(sensor)] = reading_of(sensor, [[raw[name] for name in names]])
        is_finite = all(np.isfinite(values).all() for values in numbers.values())
        images = {
            name: checked_image(raw[key], f"The camera {key!r}")
            for name, key in self.file.cameras.items()
        }
        frozen = [self._is_frozen(name, image, now) for name, image in images.items()]
        if now - start > self.file.stale_after or any(frozen) or not is_finite:
            return None
        if self._command is None:
            measured = [raw.get(name, limit.hold) for name, limit in self.file.actions.items()]
            start_at = np.where(self._stops_at_once, self._holds, np.array(measured, dtype=float))
            if not np.isfinite(start_at).all():
                return None
            self._command = start_at
        return {observation_key(name): images[name] for name in images} | numbers

    def send(self, action: Array | None) -> Array | None:
        """Send an action within its limits or, for None, a hold. Return what the robot took.

        No command differs from the last by more than `max_step`, but for the hold of a velocity.
        Before the first good reading nothing is sent, since no position is known to be safe.
        """
        last = self._command
        if last is None:
            return None
        # The range comes first, so that an arm that starts outside it comes in slowly.
        target = self._held(last) if action is None else action.clip(self._low, self._high)
        command = target.clip(last - self._max_step, last + self._max_step)
        if action is None:
            command = np.where(self._stops_at_once, target, command)
        else:
            self.clipped_actions += not np.array_equal(command, action)
        names = self.file.actions
        asked = dict(zip(names, command.tolist(), strict=True))
        answer = {**asked, **self.robot.send_action(dict(asked))}
        taken = np.array([answer[name] for name in names], dtype=float)
        self._command = np.where(np.isfinite(taken), taken, command)
        return self._command

    def stop(self) -> None:
        """Send holds at the robot's rate, as many as `max_step` needs to reach every `hold`."""
        if self._command is None:
            return
        way = np.where(self._stops_at_once, 0, abs(self._held(self._command) - self._command))
        self.send(None)
        for _ in range(1, int(np.ceil(way / self._max_step).max())):
            self._clock.sleep_until(self._clock.now() + 1 / self.file.fps)
            self.send(None)

    def _held(self, last: Array) -> Array:
        return np.where(np.isnan(self._holds), last, self._holds)

    def _is_frozen(self, camera: str, image: Image, now: float) -> bool:
        """A live sensor has noise, so it never gives the same picture for long."""
        if self.file.frozen_after is None:
            return False
        if camera not in self._images or not np.array_equal(image, self._images[camera][0]):
            self._images[camera] = image, now
        return now - self._images[camera][1] > self.file.frozen_after


def _check_names(robot: Robot, file: RobotFile) -> None:
    features = robot.observation_features
    cameras = [name for name, kind in features.items() if isinstance(kind, tuple)]
    numbers = [name for name in features if name not in cameras]
    for kind, names, there in (
        ("camera of the robot", file.cameras.values(), cameras),
        ("state of the robot", file.state, numbers),
        ("reading of the robot", chain(*file.sensors.values()), numbers),
        ("action of the robot", file.actions, list(robot.action_features)),
    ):
        for name in names:
            if name not in there:
                raise unknown_choice(kind, name, there)
    for name in file.actions:
        if file.hold_of(name) is None and name not in numbers:
            raise InputError(
                f"The robot does not measure {name!r}, so it cannot be held where it is. Give it "
                "a `hold` value in the robot file."
            )
