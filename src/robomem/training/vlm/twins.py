"""Episodes that look alike and call for different answers, to be trained on side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from robomem.training.vlm.labelled_episode import LabelledEpisode

_EPISODES_A_PROMPT = 3  # on average: fewer cannot show that the prompt settles the plan
_FRAMES_AT_REST = 2  # after a decision falls due, before the arm can show what was chosen


class Twins:
    """Finds other episodes under one episode's prompt.

    Those recorded with that prompt differ in what the scene hides. If a task's prompt alone
    settles its plan, as a count does, any of its episodes will do, up to where the plans part.
    """

    def __init__(self, episodes: Sequence[LabelledEpisode], retell: bool) -> None:
        by_task = defaultdict[str, list[LabelledEpisode]](list)
        self._by_prompt = defaultdict[tuple[str, str], list[LabelledEpisode]](list)
        for episode in episodes:
            by_task[episode.task].append(episode)
            self._by_prompt[episode.task, episode.prompts[0]].append(episode)
        self._settled = {task: own for task, own in by_task.items() if retell and _settles(own)}
        # A pack has one prompt, so a task with many needs more packs to tell them apart.
        alike = np.array([len(self._by_prompt[one.task, one.prompts[0]]) for one in episodes])
        weights = alike ** (-0.5 if retell else 0.0)
        self.odds = weights / weights.sum()  # of each episode, to be a pack's first

    def draw(
        self, episode: LabelledEpisode, count: int, random: np.random.Generator
    ) -> list[LabelledEpisode]:
        """`episode` and others, at most `count` in all."""
        settled = self._settled.get(episode.task)
        pool = settled or self._by_prompt[episode.task, episode.prompts[0]]
        drawn = [pool[at] for at in random.permutation(len(pool))[:count]]
        others = [one for one in drawn if one is not episode][: count - 1]
        return [episode, *(under_prompt_of(one, episode) if settled else one for one in others)]


def under_prompt_of(episode: LabelledEpisode, other: LabelledEpisode) -> LabelledEpisode:
    """The frames of `episode` under the prompt of `other`, for as long as they obey it.

    Where the plans part at a memory decision, the frames at rest get the other plan's subtask.
    """
    subtasks = episode.subtasks
    for frame, theirs in zip(episode.changes, _plan(other), strict=False):
        if subtasks[frame] != theirs:
            at_rest = 0 if episode.is_evident[frame] else _FRAMES_AT_REST
            subtasks = (*subtasks[:frame], *[theirs] * at_rest)[: len(episode)]
            break
    if not subtasks:
        return other
    columns = {field.name: getattr(episode, field.name) for field in fields(episode)}
    cut = {name: one[: len(subtasks)] for name, one in columns.items() if hasattr(one, "shape")}
    told = replace(episode, prompts=other.prompts[:1] * len(subtasks), subtasks=subtasks, **cut)
    return replace(told, subtasks_cut=max(0, len(other.changes) - len(told.changes)))


def _plan(episode: LabelledEpisode) -> tuple[str, ...]:
    return tuple(episode.subtasks[frame] for frame in episode.changes)


def _settles(episodes: Sequence[LabelledEpisode]) -> bool:
    prompts = {episode.prompts[0] for episode in episodes}
    return (
        all(len(set(episode.prompts)) == 1 for episode in episodes)
        and len(episodes) >= _EPISODES_A_PROMPT * len(prompts)
        and len({(episode.prompts[0], _plan(episode)) for episode in episodes}) == len(prompts)
    )
