"""Score a planner on recorded episodes, with memory built from its own nominations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from robomem.core.conventions import PROMPT_KEY, Observation
from robomem.core.errors import InputError
from robomem.core.observations import observation_key
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import find_segments
from robomem.policies.loop import DualLoop, PlannerCall


class PlayedEpisode(BaseModel):
    index: int  # in its dataset
    name: str
    calls: list[PlannerCall]


class Verdict(NamedTuple):
    call: PlannerCall
    label: str
    at_boundary: bool
    at_decision: bool  # the first call once a memory decision has fallen due

    @property
    def is_right(self) -> bool:
        return not self.call.bad_reply and self.call.subtask.split() == self.label.split()


def play_recording(loop: DualLoop, dataset: Dataset, index: int) -> PlayedEpisode:
    episode = dataset.episode(index)
    if not any(planner_labels(episode)):
        raise InputError(f"Scoring needs subtask labels, and {episode.name} has none.")
    steps = range(0, len(episode), loop.stride)
    streams = {
        observation_key(camera): dataset.frames(index, camera, steps)
        for camera in loop.planner.cameras
    }
    loop.reset()
    calls = []
    for step in range(len(episode)):
        observation: Observation = {PROMPT_KEY: episode.prompt_at(step)}
        if loop.wants_images:
            observation |= {key: next(stream) for key, stream in streams.items()}
        loop.step(observation)
        if loop.last_call and loop.last_call.step == step:
            calls.append(loop.last_call)
    return PlayedEpisode(index=index, name=episode.name, calls=calls)


def judge(episode: Episode, calls: Sequence[PlannerCall], reach: float) -> Iterator[Verdict]:
    """A call is at a boundary if it is at most `reach` steps from a change of label."""
    labels, steps = planner_labels(episode), [call.step for call in calls]
    changes = [segment.start for segment in find_segments(labels)[1:]]
    deciding = np.searchsorted(steps, [decision.step for decision in episode.decisions])
    for number, call in enumerate(calls):
        if labels[call.step]:
            at_boundary = any(abs(call.step - change) <= reach for change in changes)
            yield Verdict(call, labels[call.step], at_boundary, number in deciding)


def figures(episodes: Sequence[Sequence[Verdict]]) -> dict[str, float | None]:
    """Pooled over planner calls."""
    verdicts = [verdict for episode in episodes for verdict in episode]
    calls, labels = [one.call for one in verdicts], Counter(one.label for one in verdicts)
    return {
        "episodes": len(episodes),
        "calls": len(calls),
        "bad_replies": sum(call.bad_reply for call in calls),
        "trajectory_accuracy": _mean([one.is_right for one in verdicts], 100),
        "boundary_accuracy": _mean([one.is_right for one in verdicts if one.at_boundary], 100),
        "decisions": sum(one.at_decision for one in verdicts),
        "decision_accuracy": _mean([one.is_right for one in verdicts if one.at_decision], 100),
        "commonest_label": 100 * max(labels.values()) / len(calls) if calls else None,
        "mean_frames": _mean([len(call.keyframes) + len(call.window) for call in calls]),
        "mean_call_ms": _mean([call.seconds for call in calls], 1000),
    }


def _mean(values: Sequence[float], scale: float = 1) -> float | None:
    return scale * float(np.mean(values)) if values else None
