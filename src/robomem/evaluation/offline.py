"""Score a planner on recorded episodes, with memory built from its own nominations."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from robomem.core.conventions import PROMPT_KEY, Observation
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.store_episode import planner_labels
from robomem.jobs.progress import track
from robomem.memory.subtask_rules import find_segments
from robomem.policies.loop import DualLoop, PlannerCall, observation_key


@dataclass
class OfflineScore:
    """Pooled over planner calls. Each list has an entry for each call."""

    episodes: int = 0
    right: list[bool] = field(default_factory=list)
    right_at_boundaries: list[bool] = field(default_factory=list)
    frames: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def add(self, labels: Sequence[str], calls: Sequence[PlannerCall], reach: float) -> None:
        """A call is at a boundary if it is at most `reach` steps from a change of label."""
        self.episodes += 1
        changes = [segment.start for segment in find_segments(labels)[1:]]
        for call in (call for call in calls if labels[call.step]):
            self.right.append(call.subtask.split() == labels[call.step].split())
            if any(abs(call.step - change) <= reach for change in changes):
                self.right_at_boundaries.append(self.right[-1])
            self.frames.append(len(call.keyframes) + len(call.window))
            self.seconds.append(call.seconds)

    def figures(self) -> dict[str, float | None]:
        return {
            "episodes": self.episodes,
            "calls": len(self.right),
            "trajectory_accuracy": _mean(self.right, 100),
            "boundary_accuracy": _mean(self.right_at_boundaries, 100),
            "mean_frames": _mean(self.frames),
            "mean_call_ms": _mean(self.seconds, 1000),
        }


def score_offline(
    loop: DualLoop, dataset: Dataset, indices: Sequence[int], boundary_seconds: float
) -> tuple[OfflineScore, dict[str, OfflineScore]]:
    """The overall score and each task's. The boundary window is centred on a change of label."""
    overall, by_task = OfflineScore(), dict[str, OfflineScore]()
    for index in track(indices, "score", len(indices)):
        episode = dataset.episode(index)
        labels = planner_labels(episode)
        if not any(labels):
            raise InputError(f"Scoring needs subtask labels, and {episode.name} has none.")
        calls = _play(loop, dataset, index, episode)
        for score in (overall, by_task.setdefault(episode.task, OfflineScore())):
            score.add(labels, calls, boundary_seconds * dataset.fps / 2)
    return overall, by_task


def _play(loop: DualLoop, dataset: Dataset, index: int, episode: Episode) -> list[PlannerCall]:
    steps = range(0, len(episode), loop.stride)
    streams = {
        observation_key(camera): dataset.frames(index, camera, steps)
        for camera in loop.planner.cameras
    }
    loop.reset()
    calls = []
    for step in range(len(episode)):
        observation: Observation = {PROMPT_KEY: episode.instruction}
        if loop.wants_images:
            observation |= {key: next(stream) for key, stream in streams.items()}
        loop.step(observation)
        if loop.last_call and loop.last_call.step == step:
            calls.append(loop.last_call)
    return calls


def _mean(values: Sequence[float], scale: float = 1) -> float | None:
    return scale * float(np.mean(values)) if values else None
