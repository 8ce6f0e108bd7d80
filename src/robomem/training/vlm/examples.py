"""A VLM planner's training examples: a prompt, and the reply that it should get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robomem.core.planning import Context
from robomem.models.vlm.backbone import Backbone, EncodedImage, Prompt
from robomem.models.vlm.settings import VlmSettings
from robomem.training.calls import TrainingCall, draw_calls
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.vlm.features import FeatureCache
from robomem.training.vlm.recipes import VlmRecipe


@dataclass(frozen=True)
class VlmExample:
    prompt: Prompt
    reply: list[int]
    # For each image of the prompt, its camera's next one. An episode's last frame has none.
    next_images: list[EncodedImage | None]


class VlmBatches:
    def __init__(
        self,
        episodes: Sequence[LabelledEpisode],
        features: FeatureCache,
        backbone: Backbone,
        settings: VlmSettings,
        recipe: VlmRecipe,
    ) -> None:
        self._episodes, self._features, self._backbone = episodes, features, backbone
        self._settings, self._recipe = settings, recipe
        self._before, self._after = backbone.inputs.reply_frame()

    def __call__(self, random: np.random.Generator, count: int) -> Iterator[list[VlmExample]]:
        size = self._recipe.planner.batch_size
        calls = draw_calls(self._episodes, self._recipe, random, count * size)
        for start in range(0, len(calls), size):
            yield [self._example(call) for call in calls[start : start + size]]

    def _example(self, call: TrainingCall) -> VlmExample:
        episode, seen, settings = self._episodes[call.episode], call.context, self._settings
        frames, kept = [*seen.keyframes, *seen.window], len(seen.keyframes)
        pictures = self._features.read(episode.index, frames)
        context = Context[Sequence[EncodedImage]](pictures[:kept], pictures[kept:], seen.said)
        messages = settings.prompt.messages(episode.prompts[frames[-1]], context, settings.subtasks)

        positions = []
        if settings.memory.strategy == "keyframes":
            # A keyframe is known by what follows it, and of a frozen view the last copy counts.
            pairs = enumerate(zip(seen.window, seen.window[1:], strict=False), 1)
            positions = [
                at for at, (one, after) in pairs if episode.is_keyframe[one] and one != after
            ]
        reply = settings.prompt.reply(episode.subtasks[seen.window[-1]], positions)

        next_images: list[EncodedImage | None] = []
        for frame, shown in zip(frames, pictures, strict=True) if self._predicts else ():
            is_last = frame + 1 == len(episode)
            following = [] if is_last else self._features.read(episode.index, [frame + 1])[0]
            next_images += following or [None] * len(shown)
        return VlmExample(
            prompt=self._backbone.prompt(messages),
            reply=self._backbone.inputs.tokenize(self._before + reply + self._after),
            next_images=next_images,
        )

    @property
    def _predicts(self) -> bool:
        return self._recipe.predictive_weight > 0
