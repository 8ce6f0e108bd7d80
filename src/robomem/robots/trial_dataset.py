"""A run's recorded trials, as a LeRobot dataset and as the report's videos."""

import shutil
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset, reading
from robomem.data.episode import Episode, later_prompts, uneven
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter
from robomem.data.video import read_video
from robomem.evaluation.results import Run
from robomem.evaluation.video_index import STEPS_PER_FRAME
from robomem.evaluation.videos import (
    VIEW_SIZE,
    caption_at,
    captioned_video,
    choose_episodes,
)
from robomem.jobs.progress import track
from robomem.robots.recording import CODEC, FORMAT_VERSION, SENSOR_PREFIX, STEPS_FILE, trial_folder
from robomem.robots.robot_file import RobotFile

DATASET_FOLDER = "dataset"


class RecordedTrials(Dataset):
    def __init__(self, run: Run, image_size: int | None = None) -> None:
        super().__init__(run.path, image_size)
        assert run.settings.robot
        self._sheets = run.settings.robot.sheets
        self.file = RobotFile.model_validate(run.settings.robot.file)
        self.cameras, self.fps = tuple(self.file.cameras), self.file.fps
        self.results = [
            result
            for result in run.results
            if (trial_folder(self.root, *result.key) / STEPS_FILE).exists()
        ]

    @property
    def episode_tasks(self) -> Sequence[str]:
        return [result.task for result in self.results]

    def episode(self, index: int) -> Episode:
        task, number = self.results[index].key
        sheet, path = self._sheets[task], trial_folder(self.root, task, number) / STEPS_FILE
        with reading(path, zipfile.BadZipFile), np.load(path, allow_pickle=False) as steps:
            if steps.get("format", 1) > FORMAT_VERSION:
                raise InputError(f"{path} was made by a newer robomem. Upgrade robomem.")
            sensors = [name for name in steps if name.startswith(SENSOR_PREFIX)]
            prompts = [sheet.trial(number).prompts[request] for request in steps["requests"]]
            return Episode(
                task=task,
                seed=number,
                title=sheet.title,
                category=sheet.category,
                instruction=prompts[0],
                requests=later_prompts(prompts),
                subtasks=tuple(steps["subtasks"].tolist()),
                states=steps["states"],
                actions=steps["actions"],
                joints=np.empty((len(prompts), 0), np.float32),
                sensors={name.removeprefix(SENSOR_PREFIX): steps[name] for name in sensors},
                state_names=tuple(self.file.state),
                action_names=tuple(self.file.actions),
                times=uneven(steps["times"], self.fps) if "times" in steps else None,
            )

    def video(self, index: int, camera: str) -> Path:
        return trial_folder(self.root, *self.results[index].key) / f"{camera}.mp4"

    def _frames(self, index: int, camera: str, steps: Sequence[int]) -> Iterator[Image]:
        return read_video(self.video(index, camera), 0, self.fps, steps)


class _CopyingWriter(LeRobotWriter):
    """The recordings are LeRobot's videos already, and encoding them again would blur them."""

    dataset: RecordedTrials

    def _write_video(self, path: Path, images: Iterable[Image], number: int, camera: str) -> None:
        deque(images, maxlen=0)  # the statistics are taken as they pass
        with atomic_path(path) as scratch:
            shutil.copyfile(self.dataset.video(self.indices[number], camera), scratch)


def write_dataset(run: Run) -> None:
    """Nothing is written if no trial got as far as its first step."""
    trials, out = RecordedTrials(run), run.path / DATASET_FOLDER
    if not len(trials):
        return
    writer = _CopyingWriter(trials, out, [], stored_keyframes, CODEC)
    for index in range(len(trials)):
        writer.add(index)
    shutil.rmtree(out, ignore_errors=True)  # it may hold a trial that has since been redone
    for number in track(range(len(trials)), "dataset", len(trials)):
        writer.write(number)
    writer.finish()


def film_trials(run: Run, count: int) -> None:
    trials = RecordedTrials(run, VIEW_SIZE)
    for result in choose_episodes(run, count):
        if result in trials.results and not run.video_path(result).exists():
            index, steps = trials.results.index(result), range(0, result.steps, STEPS_PER_FRAME)
            streams = [trials.frames(index, camera, steps) for camera in trials.cameras]
            with captioned_video(run.video_path(result)) as add:
                for step, *views in zip(steps, *streams, strict=True):
                    add(views, caption_at(result, step), step)
