"""Recording a trial as it runs: a video for each camera, and its numbers."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from queue import Queue

import numpy as np

from robomem.core.conventions import STATE_KEY, Array, Image, Observation
from robomem.core.errors import RobomemError
from robomem.core.files import atomic_path
from robomem.core.observations import observation_key
from robomem.data.video import Codec, write_video
from robomem.robots.robot_file import RobotFile

STEPS_FILE = "steps.npz"
CODEC: Codec = "h264"
_SECONDS_BUFFERED = 20


def trial_folder(run: Path, task: str, number: int) -> Path:
    return run / "trials" / f"task{task}-trial{number}"


class Recorder:
    """Each camera is encoded on a thread of its own, so `add` never waits."""

    def __init__(self, folder: Path, file: RobotFile) -> None:
        self._folder, self._file = folder, file
        self._steps: list[tuple[Array, Array, int, str]] = []
        self._threads = ThreadPoolExecutor(len(file.cameras), "recorder")
        self._queues = {name: Queue[Image | None]() for name in file.cameras}
        self._videos = [self._threads.submit(self._encode, name) for name in file.cameras]

    def __len__(self) -> int:
        return len(self._steps)

    def add(self, observation: Observation, action: Array, request: int, subtask: str) -> None:
        for video in self._videos:
            if video.done():
                video.result()
        if any(one.qsize() > _SECONDS_BUFFERED * self._file.fps for one in self._queues.values()):
            raise RobomemError("The videos cannot be encoded in time. Use smaller images.")
        for camera, queue in self._queues.items():
            image = observation[observation_key(camera)]
            queue.put(image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2])  # even sides
        self._steps.append((observation[STATE_KEY], action, request, subtask))

    def close(self) -> None:
        for queue in self._queues.values():
            queue.put(None)
        self._threads.shutdown()
        for video in self._videos:
            video.result()
        if self._steps:
            states, actions, requests, subtasks = zip(*self._steps, strict=True)
            with atomic_path(self._folder / STEPS_FILE) as scratch:
                np.savez_compressed(
                    scratch,
                    states=np.array(states, np.float32),
                    actions=np.array(actions, np.float32),
                    requests=requests,
                    subtasks=subtasks,
                )

    def _encode(self, camera: str) -> None:
        images = self._arrivals(camera)
        for first in images:  # a trial with no image gets no file
            path = self._folder / f"{camera}.mp4"
            write_video(path, chain([first], images), self._file.fps, CODEC)

    def _arrivals(self, camera: str) -> Iterator[Image]:
        while (image := self._queues[camera].get()) is not None:
            yield image
