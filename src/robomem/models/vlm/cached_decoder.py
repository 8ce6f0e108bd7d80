"""Greedy decoding that reuses the last call: its KV cache, and its reply as a draft.

Between two decisions most of the prompt and most of the reply stay the same. The result is that of
plain greedy decoding, since a draft's token is kept only if the model would have chosen it.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import torch
from torch import Tensor
from transformers import DynamicCache

from robomem.models.vlm.backbone import Backbone, EncodedImage, Prompt

# From the reply so far and the logits after it: the next token, or None to end the reply.
Choose: TypeAlias = Callable[[Sequence[int], Tensor], int | None]

_DRAFT_CUES = (3, 2, 1)  # how many of the latest tokens to look for in the last reply


class CachedDecoder:
    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self._cache = DynamicCache()
        self._cached: list[int | EncodedImage] = []  # for each token: its id, or its image
        self._last_reply: list[int] = []

    @torch.inference_mode()
    def decode(self, prompt: Prompt, choose: Choose, max_tokens: int) -> list[int]:
        known = self._identify(prompt)
        positions = self._backbone.positions(prompt, len(known) + max_tokens)
        reply: list[int] = []
        ended = False
        while not ended:
            draft = self._draft(reply)[: max_tokens - len(reply) - 1]
            logits = self._logits([*known, *reply], draft, positions)
            for row, guess in zip(logits, [*draft, None], strict=True):
                token = choose(reply, row)
                reply += [] if token is None else [token]
                ended = token is None or len(reply) == max_tokens
                if ended or token != guess:
                    break
        self._last_reply = reply
        return reply

    def _identify(self, prompt: Prompt) -> list[int | EncodedImage]:
        owners = (image for image in prompt.images for _ in range(image.features.shape[1]))
        return [next(owners) if one == self._backbone.image_token else one for one in prompt.ids]

    def _draft(self, reply: list[int]) -> list[int]:
        """What followed these tokens last time."""
        last, start = self._last_reply, 0
        if reply:
            starts = (
                stop
                for length in _DRAFT_CUES
                for stop in range(length, len(last))
                if last[stop - length : stop] == reply[-length:]
            )
            start = next(starts, len(last))
        return [token for token in last[start:] if token != self._backbone.image_token]

    def _logits(
        self, known: list[int | EncodedImage], draft: list[int], positions: Tensor
    ) -> Tensor:
        """The logits after the last known token, and after each token of the draft."""
        pairs = enumerate(zip(self._cached, known[:-1], strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), None)
        shared = min(len(self._cached), len(known) - 1) if shared is None else shared
        cache, self._cache, self._cached = self._cache, DynamicCache(), []  # in case of an error
        cache.crop(shared - cache.get_seq_length())

        whole = [*known, *draft]
        ids = [one if isinstance(one, int) else self._backbone.image_token for one in whole]
        images = _runs([one for one in whole[shared:] if not isinstance(one, int)])
        hidden = self._backbone.hidden_states(
            torch.tensor([ids[shared:]]), images, positions[..., shared : len(whole)], cache
        )
        self._cache, self._cached = cache, whole
        return self._backbone.model.lm_head(hidden[0, -len(draft) - 1 :]).float().cpu()


def _runs(owners: list[EncodedImage]) -> list[EncodedImage]:
    """From the image of each image token to the images, of which one may be shown twice."""
    images, at = [], 0
    while at < len(owners):
        images.append(owners[at])
        at += owners[at].features.shape[1]
    return images
