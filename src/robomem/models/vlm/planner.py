"""A Hugging Face vision-language model as a planner."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.planning import Context, Reply
from robomem.memory.prompt import parse_reply
from robomem.models.checkpoint import ADAPTER_FILE
from robomem.models.vlm.backbone import LENGTH_ADVICE, Backbone, EncodedImage, check_context
from robomem.models.vlm.cached_decoder import CachedDecoder
from robomem.models.vlm.chat import load_weights
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.reply_grammar import ReplyGrammar
from robomem.models.vlm.settings import VlmSettings


class VlmPlanner:
    """A `FramePlanner`, on CUDA if there is any. Memory holds a frame's features."""

    def __init__(self, model: str, settings: VlmSettings, adapter: Path | None = None) -> None:
        self.cameras, self.image_size = settings.cameras, settings.image_size
        self._settings, inputs = settings, VlmInputs(model)
        check_context(inputs, settings)
        on_cuda = torch.cuda.is_available()
        weights = load_weights(model, "auto" if on_cuda else "float32")
        weights = _with_adapter(weights, adapter, model) if adapter else weights
        self.backbone = Backbone(inputs, weights.to("cuda" if on_cuda else "cpu"))
        self._decoder = CachedDecoder(self.backbone)
        self._choose = ReplyGrammar(inputs, settings).choose if settings.subtasks else self._best
        ends = weights.generation_config.eos_token_id
        self._ends = set(ends if isinstance(ends, list) else [ends])

    def encode(self, images: Mapping[str, Image]) -> Sequence[EncodedImage]:
        return [self.backbone.encode_image(one) for one in self._settings.views.pictures(images)]

    def plan(self, instruction: str, context: Context[Sequence[EncodedImage]]) -> Reply | None:
        return parse_reply(self.reply(instruction, context), self._settings.subtasks)

    def reply(self, instruction: str, context: Context[Sequence[EncodedImage]]) -> str:
        settings, inputs = self._settings, self.backbone.inputs
        messages = settings.prompt.messages(instruction, context, settings.subtasks)
        prompt = self.backbone.prompt(messages)
        inputs.check_length(len(prompt.ids), settings.max_tokens, LENGTH_ADVICE)
        tokens = self._decoder.decode(prompt, self._choose, settings.max_tokens)
        return inputs.tokenizer.decode(tokens, skip_special_tokens=True).strip()

    def _best(self, reply: Sequence[int], logits: Tensor) -> int | None:
        token = int(logits.argmax())
        return None if token in self._ends else token


def _with_adapter(model: Any, folder: Path, name: str) -> Any:
    """Fold a LoRA adapter into the weights, after which it costs no time."""
    from peft import PeftModel, get_peft_model_state_dict

    problem = f"The adapter in {folder} is damaged, or does not fit {name!r}"
    try:
        with safe_open(folder / ADAPTER_FILE, "pt") as file:
            saved = set(file.keys())
        adapted = PeftModel.from_pretrained(model, folder)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{problem}: {str(error)[:400]}") from None
    if unmatched := saved ^ get_peft_model_state_dict(adapted, save_embedding_layers=False).keys():
        raise InputError(f"{problem}: only one of them has {min(unmatched)}.")
    return adapted.merge_and_unload()
