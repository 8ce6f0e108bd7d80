"""The episodes of all the datasets that a compact planner learns from, and their looks."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.formats import open_dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.store import Store
from robomem.training.data import TrainingData
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.recipes import CompactRecipe


class Source(NamedTuple):
    """A dataset, with the splits that its episodes take turns to be drawn under."""

    frames: FrameCache
    splits: tuple[str, ...]

    @property
    def dataset(self) -> Dataset:
        return self.frames.dataset

    def under(self, turn: int, draw: int = 0) -> Dataset:
        """The dataset under one of the splits, and its `draw`-th look if it has more than one."""
        if not isinstance(store := self.dataset, Store):
            return store
        split = self.splits[turn % len(self.splits)] if self.splits else None
        return store.redrawn(draw * store.has_many_looks(split), split)


class Corpus:
    """An episode's `index` is its place here, and `origin` says where it is stored."""

    def __init__(self, data: Sequence[TrainingData], recipe: CompactRecipe, out: Path) -> None:
        self.data, self.sources = data, list[Source]()
        self.episodes: list[LabelledEpisode] = []
        self._origins: list[tuple[int, int]] = []
        for number, one in enumerate(data):
            with closing(open_dataset(one.source, recipe.architecture.image_size)) as dataset:
                if recipe.splits and not isinstance(dataset, Store):
                    raise InputError(f"{one.source} is no store, so it has no other `splits`.")
                frames = one.frame_cache(dataset, recipe.memory.stride(dataset.fps), out)
                self.sources.append(Source(frames, recipe.splits))
                episodes = one.labelled(dataset, recipe, with_scene=False)
                if isinstance(dataset, Store):
                    episodes = _with_paraphrases(episodes, dataset)
                for episode in episodes:
                    self._origins.append((number, episode.index))
                    self.episodes.append(replace(episode, index=len(self.episodes)))

    @property
    def camera_sets(self) -> tuple[tuple[str, ...], ...]:
        return tuple(dict.fromkeys(tuple(source.dataset.cameras) for source in self.sources))

    def origin(self, episode: LabelledEpisode) -> tuple[Source, int]:
        number, index = self._origins[episode.index]
        return self.sources[number], index

    def settings(self, recipe: CompactRecipe) -> dict[str, Any]:
        """So that a run resumes only with the same recipe and data."""
        paths = [str(one.source.resolve()) for one in self.data]
        return self.data[0].settings(recipe, self.episodes) | {"dataset": ", ".join(paths)}

    def close(self) -> None:
        for source in self.sources:
            source.dataset.close()


def _with_paraphrases(episodes: Sequence[LabelledEpisode], store: Store) -> list[LabelledEpisode]:
    """An episode was played under one wording, and teaches as well under any of its split's."""
    from robomem.tasks.dealer import Dealer

    dealer_of = lru_cache(1)(lambda task: Dealer(store.conditions.worded(store.task(task))))
    reworded, seeds = [], store.episode_seeds
    for episode in episodes:
        pools = dealer_of(episode.task).prompts(seeds[episode.index])
        paraphrases = {text: pool for pool in pools for text in pool if text in episode.prompts}
        reworded.append(replace(episode, paraphrases=paraphrases))
    return reworded
