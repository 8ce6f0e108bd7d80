"""The executor's training examples: a frame, its subtask, and the actions that follow it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.store.demonstration import Demonstration
from robomem.models.flow.checkpoint import ExecutorDescription
from robomem.models.flow.network import motion_text

# All in normalised units, in which a number's usual range is 2.
_DRIFT = 0.3  # between the labels and what the arm was sent, summed over a chunk
_STILL, _DEPARTED = 0.002, 0.25  # of the state: in a step, and since its subtask began
_SWITCH = 1.5  # of an action in a step, as when the gripper closes
_SECONDS_BEFORE_A_SWITCH, _SECONDS_OF_A_START = 1.0, 0.6
_ASKED = 6  # subtasks whose goals are foretold from one frame


@dataclass(frozen=True, eq=False)
class Chunks:
    """Of one episode. Each array has a row for each example."""

    steps: NDArray[np.int64]
    subtasks: NDArray[np.str_]
    states: NDArray[np.float32]
    actions: NDArray[np.float32]  # (examples, horizon, action)
    counts: NDArray[np.bool_]  # (examples, horizon): the action is a true label for this frame
    is_delicate: NDArray[np.bool_]
    is_start: NDArray[np.bool_]  # of its subtask's motion
    hands: NDArray[np.float32]  # (examples, hands, 3). There are none unless there is a pointer
    goals: NDArray[np.float32]  # where the working hand reaches its subtask's goal
    ways: NDArray[np.float32]  # from that hand to there
    is_on_the_way: NDArray[np.bool_]  # the goal has not been reached yet
    ahead: NDArray[np.int64]  # (examples, asked): rows from here to other subtasks. The first is 0


class Rollout(NamedTuple):
    dataset: Dataset
    number: int  # in the dataset
    chunks: Chunks


def check_episode(episode: Episode) -> Episode:
    lacks = {
        "a subtask at each step": not all(episode.subtasks),
        "the robot's state": not episode.states.shape[1],
        "actions": not episode.actions.shape[1],
        "finite states and actions": not np.isfinite(episode.states.sum() + episode.actions.sum()),
    }
    for need in filter(lacks.get, lacks):
        raise InputError(f"An executor needs {need}, which {episode.name} lacks.")
    return episode


def chunks_of(episode: Episode, description: ExecutorDescription, stride: int) -> Chunks:
    """A chunk's labels count until its subtask ends, or the arm was sent somewhere else."""
    sent = episode.executed_actions if isinstance(episode, Demonstration) else episode.actions
    states = description.state.normalise(episode.states)
    actions, sent = map(description.actions.normalise, (episode.actions, sent))
    is_still = np.abs(np.diff(states, axis=0, append=states[-1:])).max(1) < _STILL
    is_still &= (actions == sent).all(1)
    begins, ends = np.zeros((2, len(episode)), int)
    switches = np.flatnonzero(np.abs(np.diff(actions, axis=0)).max(1, initial=0) > _SWITCH)
    for _, start, stop in episode.segments:
        ends[start:stop] = stop
        begins[start:stop] = start + _pause_length(states[start:stop], is_still[start:stop])

    starts = np.arange(0, len(episode), stride)
    starts = starts[starts >= begins[starts]]
    steps = starts[:, None] + np.arange(description.architecture.horizon)
    is_inside, steps = steps < ends[starts, None], np.minimum(steps, ends[starts, None] - 1)
    slips = (sent - actions)[steps]
    drift = np.maximum.accumulate(np.abs(slips.cumsum(1) - slips).max(2), axis=1)
    until_switch = np.append(switches, np.inf)[np.searchsorted(switches, starts)] - starts
    texts = {subtask: motion_text(subtask) for subtask in set(episode.subtasks)}
    subtasks = np.array([texts[episode.subtasks[step]] for step in starts.tolist()])
    hands = description.hands_in(episode.states)
    goals, ways, is_on_the_way = _goals(episode, hands, switches)
    return Chunks(
        steps=starts,
        subtasks=subtasks,
        states=states[starts],
        actions=actions[steps],
        counts=is_inside & (drift < _DRIFT),
        is_delicate=until_switch < _SECONDS_BEFORE_A_SWITCH * description.fps,
        is_start=starts - begins[starts] < _SECONDS_OF_A_START * description.fps,
        hands=hands[starts],
        goals=goals[starts],
        ways=ways[starts],
        is_on_the_way=is_on_the_way[starts],
        ahead=_rows_ahead(subtasks),
    )


def _goals(
    episode: Episode, hands: NDArray[np.float32], switches: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_]]:
    """A goal is where an action first switches, or else the farthest that the hand gets."""
    goals, ways = np.zeros((2, len(episode), 3), np.float32)
    is_on_the_way = np.zeros(len(episode), bool)
    for _, start, stop in episode.segments if hands.size else ():
        gone = np.linalg.norm(hands[start:stop] - hands[start], axis=2)
        farthest, working = np.unravel_index(gone.argmax(), gone.shape)
        reached = [*switches[(start < switches) & (switches < stop)], start + farthest][0]
        goals[start:stop] = hands[reached, working]
        ways[start:stop] = goals[start:stop] - hands[start:stop, working]
        is_on_the_way[start : reached + 1] = True
    return goals, ways, is_on_the_way


def _rows_ahead(subtasks: NDArray[np.str_]) -> NDArray[np.int64]:
    """From each row to the first coming of the next few subtasks. Where they run out, it is 0."""
    ahead, coming = np.zeros((len(subtasks), _ASKED), int), dict[str, int]()
    firsts = np.flatnonzero(np.append(True, subtasks[1:] != subtasks[:-1]))
    for start, stop in reversed([*pairwise([*firsts, len(subtasks)])]):
        coming.pop(subtasks[start], None)
        later = [*reversed(coming.values())][: _ASKED - 1]
        ahead[start:stop, 1 : 1 + len(later)] = np.subtract(later, np.arange(start, stop)[:, None])
        coming[subtasks[start]] = start
    return ahead


def _pause_length(states: NDArray[np.float32], is_still: NDArray[np.bool_]) -> int:
    """Of a pause before a subtask's motion. A policy with no memory could not time it."""
    departure = (np.abs(states - states[0]).max(1) > _DEPARTED).argmax()
    return int(np.flatnonzero(is_still[:departure]).max(initial=-1)) + 1
