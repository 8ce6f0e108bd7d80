"""A Hugging Face vision-language model as a planner."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open

from robomem.core.chat import warn_of_cut_off
from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.planning import Context, Reply
from robomem.memory.prompt import parse_reply
from robomem.models.checkpoint import ADAPTER_FILE
from robomem.models.vlm.backbone import (
    LENGTH_ADVICE,
    Backbone,
    EncodedImage,
    check_context,
    drop_unused_layers,
)
from robomem.models.vlm.cached_decoder import CachedDecoder
from robomem.models.vlm.chat import load_weights
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.projector import load_projector
from robomem.models.vlm.reply_grammar import ReplyGrammar, parse_terse_reply
from robomem.models.vlm.settings import VlmSettings

_GRAMMARS_REMEMBERED = 16


class VlmPlanner:
    """A `FramePlanner`, on CUDA if there is any. Memory holds a frame's features."""

    reads_text = True

    def __init__(self, model: str, settings: VlmSettings, adapter: Path | None = None) -> None:
        self.cameras, self.image_size = settings.cameras, settings.image_size
        self._settings, inputs = settings, VlmInputs(model)
        check_context(inputs, settings)
        device = "cuda" if torch.cuda.is_available() else "cpu"
        weights = drop_unused_layers(load_weights(model, inputs.running_dtype(device)), settings)
        weights = _with_adapter(weights, adapter, model) if adapter else weights
        projector = load_projector(inputs, settings, adapter or Path(model))
        self.backbone = Backbone(inputs, weights.to(device), projector and projector.to(device))
        self._decoder = CachedDecoder(self.backbone)
        self.grammar = lru_cache(_GRAMMARS_REMEMBERED)(self._grammar)

    def encode(self, images: Mapping[str, Image]) -> Sequence[EncodedImage]:
        return self.backbone.encode(self._settings.views.pictures(images))

    def plan(self, instruction: str, context: Context[Sequence[EncodedImage]]) -> Reply | None:
        text, was_cut_off = self.reply(instruction, context)
        if self._settings.terse:
            return parse_terse_reply(text)
        return parse_reply(text, self._settings.choices(context.subtasks), was_cut_off)

    def reply(self, instruction: str, context: Context[Sequence[EncodedImage]]) -> tuple[str, bool]:
        """The reply's text, and whether it ran into the limit on its tokens."""
        settings, inputs = self._settings, self.backbone.inputs
        prompt = self.backbone.prompt(settings, instruction, context)
        limit = inputs.reply_limit(len(prompt.ids), settings.max_tokens, LENGTH_ADVICE)
        self._decoder.grammar = self.grammar(settings.choices(context.subtasks))
        tokens = self._decoder.decode(prompt, limit)
        if was_cut_off := len(tokens) == limit:
            warn_of_cut_off(inputs.name, limit)
        text = "<think>" * self._thinks + inputs.reply_text(tokens)
        return text if settings.terse else text.strip(), was_cut_off

    @property
    def _thinks(self) -> bool:
        settings = self._settings
        return self.backbone.inputs.reasons_first and not (settings.is_tuned or settings.terse)

    def _grammar(self, choices: tuple[str, ...]) -> ReplyGrammar | None:
        """A model that reasons first is only told the choices, since a grammar would stop that."""
        if not choices or self._thinks:
            return None
        listed = self._settings.model_copy(update={"subtasks": choices})
        return ReplyGrammar(self.backbone.inputs, listed)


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
