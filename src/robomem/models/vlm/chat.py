"""A Hugging Face vision-language model that runs in this process."""

from collections.abc import Callable, Sequence
from typing import Any

from robomem.core.chat import LineOptions, Message, warn_of_cut_off
from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.models.pretrained import load_pretrained
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.line_constraint import LineConstraint


class LocalVlm:
    """A `ChatModel` from a hub name or a folder. Replies are greedy, so they repeat."""

    def __init__(self, name: str, device: str = "cpu", max_tokens: int | None = None) -> None:
        require_extra("vlm", "A local model")
        import torch

        try:
            torch.empty(0, device=device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"The device {device!r} cannot be used: {error}") from None
        self._inputs = VlmInputs(name)
        self._model = load_weights(name, self._inputs.running_dtype(device)).to(device)
        self._max_tokens = max_tokens

    def reply(self, messages: Sequence[Message[Image]]) -> str:
        text = self._inputs.reply_text(self._generate(messages)).strip()
        return "<think>" * self._inputs.reasons_first + text

    def choose_lines(self, messages: Sequence[Message[Image]], options: LineOptions) -> str:
        """A reply made only of lines that `options` offers. A line that is cut off is dropped."""
        opening, closing = self._inputs.reply_frame()
        end = self._inputs.tokenize(closing)[0]
        constraint = LineConstraint(options, self._inputs.tokenize, opening, end)
        constraint.allowed(self._generate(messages, constraint.allowed, eos_token_id=end))
        return "\n".join(constraint.lines)

    def _generate(
        self,
        messages: Sequence[Message[Image]],
        allowed: Callable[[list[int]], list[int]] | None = None,
        **settings: Any,
    ) -> list[int]:
        """`allowed` maps the reply so far to the tokens that may follow."""
        inputs = self._inputs.encode(messages)
        length = inputs["input_ids"].shape[1]
        limit = self._inputs.reply_limit(length, self._max_tokens)
        if allowed:
            settings["prefix_allowed_tokens_fn"] = lambda _, ids: allowed(ids[length:].tolist())
        tokens = self._model.generate(
            **{key: value.to(self._model.device) for key, value in inputs.items()},
            max_new_tokens=limit,
            do_sample=False,
            repetition_penalty=1.0,  # Qwen's own settings have one, and then it is not greedy
            use_cache=True,
            **settings,
        )
        if tokens.shape[1] - length == limit:
            warn_of_cut_off(self._inputs.name, limit)
        return tokens[0, length:].tolist()


def load_weights(name: str, dtype: str) -> Any:
    from transformers import AutoModelForImageTextToText

    return load_pretrained(AutoModelForImageTextToText, name, dtype=dtype)
