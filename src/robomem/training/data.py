"""The demonstrations that a model is trained on."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from robomem.agent.settings.memories import MemoryChoice
from robomem.agent.views import GivenObservation, View
from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.observations import images_in, observation_key
from robomem.data.dataset import Dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE, KeyframeRule, SubtaskRule
from robomem.data.store import Store
from robomem.training.calls import MemoryFeed
from robomem.training.labelled_episode import LabelledEpisode, label_episode
from robomem.training.recipes import Recipe

FOLDER_KIND = "training"
LOSSES_FILE = "losses.jsonl"


@dataclass(frozen=True)
class TrainingData:
    source: Path
    cache: Path
    tasks: Sequence[str] = ()
    episodes: int | None = None  # of each task
    rules: Path | None = None  # for the subtask rule
    workers: int = 1  # that draw frames
    memory: MemoryChoice | None = None  # of a planner

    def labelled(
        self, dataset: Dataset, recipe: Recipe, with_scene: bool = True
    ) -> list[LabelledEpisode]:
        stride, rule = recipe.memory.stride(dataset.fps), self._keyframe_rule(recipe)
        episodes = [
            label_episode(index, dataset.episode(index), dataset.fps, stride, rule, with_scene)
            for index in dataset.select(self.tasks, self.episodes)
        ]
        if rule and not any(episode.is_keyframe.any() for episode in episodes):
            raise InputError(f"No keyframe is found in {self.source}. Give --rules for its labels.")
        return episodes

    def frame_cache(self, dataset: Dataset, stride: int, out: Path) -> FrameCache:
        if self.cache.resolve().is_relative_to(out.resolve()):
            raise InputError(f"Put --cache outside {out}, which holds only this run's files.")
        if isinstance(dataset, Store):
            dataset.warn_if_held_out()
        try:
            self.cache.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {self.cache} as --cache: {error.strerror}.") from error
        return FrameCache(dataset, self.cache, stride)

    def memory_feed(
        self, cache: FrameCache, cameras: Sequence[str], encoding: Callable[[int, int], Any]
    ) -> MemoryFeed | None:
        """For a user's memory. `encoding` takes an episode's index and a frame's place in it."""
        if not (self.memory and self.memory.code):
            return None
        memory = self.memory.build()
        if hasattr(memory, "use_true_state"):
            raise InputError(f"{self.memory.name} reads the true state, which training lacks.")
        view = View.of(memory, cameras)
        shown = cameras if view.cameras is None else view.cameras
        if shown and (view.image_size or 0) > (size := cache.dataset.image_size or 0):
            raise InputError(
                f"In training, a memory's image_size is at most the planner's, {size}."
            )
        pixels = lru_cache(len(shown))(cache.frames)

        def content(episode: LabelledEpisode, frame: int) -> tuple[dict[str, Image], Any]:
            seen = {observation_key(one): pixels(episode.index, one)[frame] for one in shown}
            images = images_in(GivenObservation(seen).observe(view))
            return images, encoding(episode.index, frame)

        return MemoryFeed(memory, content)

    def settings(self, recipe: Recipe, episodes: Sequence[LabelledEpisode]) -> dict[str, Any]:
        """So that a run resumes only with the same recipe and data."""
        labels = hashlib.sha256()
        for one in episodes:
            labels.update(repr((one.prompts, one.subtasks)).encode())
            labels.update(one.is_keyframe.tobytes() + one.truth.tobytes())
        return {
            "recipe": recipe.model_dump(mode="json"),
            "dataset": str(self.source.resolve()),
            "tasks": list(dict.fromkeys(episode.task for episode in episodes)),
            "episodes": len(episodes),
            "labels_sha256": labels.hexdigest(),
            **(
                {"memory_sha256": code.digest} if (code := self.memory and self.memory.code) else {}
            ),
        }

    def _keyframe_rule(self, recipe: Recipe) -> KeyframeRule | None:
        if recipe.keyframe_rule == "subtask":
            return SubtaskRule.read(self.rules)
        if self.rules:
            raise InputError(
                f"--rules is for the subtask rule, which {recipe.name!r} does not use."
            )
        return DEFAULT_PHYSICAL_RULE if recipe.keyframe_rule else None
