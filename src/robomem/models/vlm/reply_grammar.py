"""Decoding that can only give a well-formed reply whose subtask is on a list."""

import re
from collections import defaultdict
from collections.abc import Sequence

from torch import Tensor

from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.settings import VlmSettings

_EMPTY_LIST = " []}"
# A text is the start of a list if one of these finishes it.
_ENDINGS = ("", "}", "]}", "1]}", " 1]}", "[]}", _EMPTY_LIST)


class ReplyGrammar:
    """A reply has a head, up to the colon before the positions, and then the list of them."""

    def __init__(self, inputs: VlmInputs, settings: VlmSettings) -> None:
        before, _ = inputs.reply_frame()
        self._heads = set[tuple[int, ...]]()
        self._next = defaultdict[tuple[int, ...], set[int]](set)
        for subtask in settings.subtasks:
            text = settings.prompt.reply(subtask, []).removesuffix(_EMPTY_LIST)
            head = tuple(inputs.tokenize(before + text))
            self._heads.add(head)
            for at, token in enumerate(head):
                self._next[head[:at]].add(token)
        texts = inputs.tokenizer.batch_decode([[token] for token in range(len(inputs.tokenizer))])
        self._list_tokens = {
            token: text for token, text in enumerate(texts) if re.fullmatch(r"[ \[\],0-9}]+", text)
        }
        more = settings.memory.window_length - 1
        self._list = re.compile(rf" \[([1-9]\d?(, [1-9]\d?){{0,{more}}})?\]\}}")

    def choose(self, reply: Sequence[int], logits: Tensor) -> int | None:
        allowed = sorted(self._allowed(tuple(reply)))
        return allowed[int(logits[allowed].argmax())] if allowed else None

    def _allowed(self, reply: tuple[int, ...]) -> set[int]:
        if reply in self._next:
            return self._next[reply]
        start = next(at for at in range(len(reply), 0, -1) if reply[:at] in self._heads)
        so_far = "".join(self._list_tokens[token] for token in reply[start:])
        return {
            token
            for token, text in self._list_tokens.items()
            if any(self._list.fullmatch(so_far + text + ending) for ending in _ENDINGS)
        }
