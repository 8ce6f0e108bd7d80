"""Score a planner on recorded episodes, with memory built from its own nominations."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from robomem.agent.agent import Agent
from robomem.agent.planner_session import PlannerCall
from robomem.core.conventions import PROMPT_KEY, STATE_KEY, SUBTASKS_KEY
from robomem.core.errors import InputError
from robomem.core.observations import observation_key
from robomem.core.sensors import checked_sensors, is_stream, reading_of, sensor_key
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.store.demonstration import planner_labels
from robomem.memory.subtask_rules import find_segments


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


def labels_of(dataset: Dataset, indices: Sequence[int]) -> tuple[str, ...]:
    """Every subtask in these episodes: what a planner is told that it may say."""
    labels = {label for index in indices for label in planner_labels(dataset.episode(index))}
    return tuple(sorted(labels - {""}))


def play_recording(
    agent: Agent, dataset: Dataset, index: int, subtasks: Sequence[str], instruction: str | None
) -> PlayedEpisode:
    """The driver that runs a planner along a recording. `instruction` replaces its prompts."""
    episode, calls = dataset.episode(index), list[PlannerCall]()
    if not any(planner_labels(episode)):
        raise InputError(f"Scoring needs subtask labels, and {episode.name} has none.")
    assert agent.planning
    checked_sensors(agent.sensors, episode.sensors, "The planner")
    steps = _steps_at_ticks(episode, dataset.fps)
    framed = sorted(set(steps[:: agent.planning.stride]))
    cameras = {camera for view in agent.views for camera in view.cameras or dataset.cameras}
    streams = {observation_key(name): dataset.frames(index, name, framed) for name in cameras}
    agent.planning.on_call = lambda call: calls.append(renumbered(call, steps.__getitem__))
    agent.reset()
    shown, seen = None, dict[str, Any]()
    for before, step in pairwise([-1, *steps]):
        if agent.wants_images and step != shown:
            shown, seen = step, {key: next(stream) for key, stream in streams.items()}
            seen[PROMPT_KEY] = instruction or episode.prompt_at(step)
            seen |= {STATE_KEY: episode.states[step].copy(), SUBTASKS_KEY: subtasks}
        for name in agent.sensors:
            rows = episode.sensors[name][before + 1 if is_stream(name) else step : step + 1]
            seen[sensor_key(name)] = reading_of(name, rows)
        agent.plan(seen)
    return PlayedEpisode(index=index, name=episode.name, calls=calls)


def renumbered(call: PlannerCall, step_at: Callable[[int], int]) -> PlannerCall:
    """Name a call's frames by a recording's steps, where those differ from the agent's ticks."""
    names = ("keyframes", "window", "nominated")
    frames: dict[str, Any] = {name: list(map(step_at, getattr(call, name))) for name in names}
    return replace(call, step=step_at(call.step), **frames)


def _steps_at_ticks(episode: Episode, fps: float) -> list[int]:
    """The latest step at each tick of the agent's clock. A slow robot's step lasts several."""
    ticks = np.round(episode.seconds(fps) * fps)
    return list(map(int, np.searchsorted(ticks, np.arange(ticks[-1] + 1), side="right") - 1))


def judge(
    episode: Episode, calls: Sequence[PlannerCall], reach: float, horizon: int = 0
) -> Iterator[Verdict]:
    """A call is judged by the label `horizon` steps later, or by the last one.

    It is at a boundary if it is at most `reach` steps from a change of that label.
    """
    labels, steps = planner_labels(episode), [call.step for call in calls]
    changes = [segment.start - horizon for segment in find_segments(labels)[1:]]
    deciding = np.searchsorted(steps, [decision.step for decision in episode.decisions])
    for number, call in enumerate(calls):
        if label := labels[min(call.step + horizon, len(labels) - 1)]:
            at_boundary = any(abs(call.step - change) <= reach for change in changes)
            yield Verdict(call, label, at_boundary, number in deciding)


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
