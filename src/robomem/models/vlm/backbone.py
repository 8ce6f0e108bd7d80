"""A vision-language model split in two, so that each image passes its vision tower only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from robomem.core.chat import Message
from robomem.core.conventions import Image
from robomem.core.planning import Context
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.settings import VlmSettings

LENGTH_ADVICE = "Lower the memory's capacity or window, or the views' width and height."


@dataclass(frozen=True, eq=False)
class EncodedImage:
    # (levels, tokens, width): the input embeddings, then any that Qwen3-VL adds to later layers.
    features: Tensor
    text: str  # what stands for it in a prompt
    grid: Tensor | None  # Qwen's patches: (1, 3)


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    images: list[EncodedImage]


class Backbone:
    def __init__(self, inputs: VlmInputs, model: Any) -> None:
        self.inputs, self.model = inputs, model
        self.image_token: int = inputs.config.image_token_id

    def encode_image(self, image: Image) -> EncodedImage:
        tensors, (text,) = self.inputs.images([image])
        with torch.no_grad():
            on_device = {key: value.to(self.model.device) for key, value in tensors.items()}
            output = self.model.model.get_image_features(**on_device)
        levels = [output.pooler_output, *getattr(output, "deepstack_features", [])]
        features = torch.stack([level[0] for level in levels])
        return EncodedImage(features, text, tensors.get("image_grid_thw"))

    def prompt(self, messages: Sequence[Message[EncodedImage]]) -> Prompt:
        images = [image for message in messages for image in message.pictures]
        return Prompt(self.inputs.token_ids(messages, [image.text for image in images]), images)

    def positions(self, prompt: Prompt, length: int) -> Tensor:
        """The position ids of `prompt` and of text after it, `length` tokens in all.

        They are (1, length) or, where they follow an image's rows and columns, (3, 1, length).
        """
        if not self.inputs.family.marks_image_tokens:
            return torch.arange(length)[None]
        ids = torch.tensor([prompt.ids + [-1] * (length - len(prompt.ids))])
        grids = torch.cat([image.grid for image in prompt.images if image.grid is not None])
        marks = (ids == self.image_token).int()
        return self.model.model.get_rope_index(ids, marks, image_grid_thw=grids)[0]

    def hidden_states(
        self, ids: Tensor, images: Sequence[EncodedImage], positions: Tensor, cache: Any = None
    ) -> Tensor:
        """The last layer's output for a batch, padded on the right, whose images are in order."""
        device, encoded = self.model.device, None
        if images:
            first, *deeper = zip(*(image.features.to(device) for image in images), strict=True)
            encoded = {"image": SimpleNamespace(pooler_output=first, deepstack_features=deeper)}
        return self.model.model(
            input_ids=ids.to(device),
            position_ids=positions.to(device),
            mm_encoder_outputs=encoded,
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state


def check_context(
    inputs: VlmInputs, settings: VlmSettings, instruction: str = "", keyframes: int | None = None
) -> None:
    """Refuse a full memory that the model cannot read. This needs no weights.

    With no limit on capacity, `keyframes` is the most that are expected.
    """
    memory, frame = settings.memory, settings.views.blank()
    limits = [limit for limit in (memory.capacity, keyframes) if limit is not None]
    kept = min(limits, default=0) if memory.strategy in ("keyframes", "uniform") else 0
    context = Context[Sequence[Image]]([frame] * kept, [frame] * memory.window_length)
    messages = settings.prompt.messages(instruction, context, settings.subtasks)
    texts = inputs.images(frame)[1] * (kept + memory.window_length)
    inputs.check_length(len(inputs.token_ids(messages, texts)), settings.max_tokens, LENGTH_ADVICE)
