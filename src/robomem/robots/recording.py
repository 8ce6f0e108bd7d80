"""Recording a trial as it runs: a video for each camera, and its numbers."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from queue import Queue
from typing import Any

import numpy as np

from robomem.core.conventions import STATE_KEY, Array, Image, Observation
from robomem.core.errors import RobomemError
from robomem.core.files import atomic_path
from robomem.core.observations import observation_key
from robomem.core.sensors import sensor_key
from robomem.data.video import Codec, write_video
from robomem.robots.robot_file import RobotFile

STEPS_FILE, FORMAT_VERSION = "steps.npz", 2  # format 1 states no version, times or sensors
SENSOR_PREFIX = "sensor."
CODEC: Codec = "h264"
_SECONDS_BUFFERED = 20


def trial_folder(run: Path, task: str, number: int) -> Path:
    return run / "trials" / f"task{task}-trial{number}"


class Recorder:
    """Each camera is encoded on a thread of its own, so `add` never waits."""

    def __init__(self, folder: Path, file: RobotFile) -> None:
        self._folder, self._file = folder, file
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._threads = ThreadPoolExecutor(len(file.cameras), "recorder")
        self._queues = {name: Queue[Image | None]() for name in file.cameras}
        self._videos = [self._threads.submit(self._encode, name) for name in file.cameras]

    def add(
        self, observation: Observation, action: Array, request: int, subtask: str, seconds: float
    ) -> None:
        for video in self._videos:
            if video.done():
                video.result()
        if max(map(Queue.qsize, self._queues.values())) > _SECONDS_BUFFERED * self._file.fps:
            raise RobomemError("The videos cannot be encoded in time. Use smaller images.")
        for camera, queue in self._queues.items():
            image = observation[observation_key(camera)]
            queue.put(image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2])  # even sides
        row = {
            "states": observation[STATE_KEY],
            "actions": action.astype(np.float32),
            "requests": request,
            "subtasks": subtask,
            "times": seconds,
        }
        for name in self._file.sensors:
            row[SENSOR_PREFIX + name] = observation[sensor_key(name)].ravel()
        for name, value in row.items():
            self._columns[name].append(value)

    def close(self) -> None:
        for queue in self._queues.values():
            queue.put(None)
        self._threads.shutdown()
        for video in self._videos:
            video.result()
        if self._columns:
            arrays: dict[str, Any] = {"format": FORMAT_VERSION, **self._columns}
            with atomic_path(self._folder / STEPS_FILE) as scratch:
                np.savez_compressed(scratch, **arrays)

    def _encode(self, camera: str) -> None:
        images = self._arrivals(camera)
        for first in images:  # a trial with no image gets no file
            path = self._folder / f"{camera}.mp4"
            write_video(path, chain([first], images), self._file.fps, CODEC)

    def _arrivals(self, camera: str) -> Iterator[Image]:
        while (image := self._queues[camera].get()) is not None:
            yield image
