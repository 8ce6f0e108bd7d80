"""The memory `retrieval`: it stores every frame, and looks up those that matter now."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from robomem.core.protocols import Frame


class RetrievalMemory(nn.Module):
    """The newest frame makes `capacity` queries, and each attends over all frames so far.

    Each query has a preference for recent frames, from strong to almost none, and gives one token.
    What it holds grows with the episode, by a key and a value for each frame.
    """

    cameras = ()

    def __init__(self, capacity: int, features: int, width: int = 32) -> None:
        super().__init__()
        self.width = width
        self.project = nn.Sequential(
            nn.Linear(features, 4 * width), nn.ReLU(), nn.Linear(4 * width, (2 + capacity) * width)
        )
        self.log_recency = nn.Parameter(torch.linspace(-1, -8, capacity))

    def reset(self) -> None:
        self.stored = torch.zeros(0, 2, self.width)

    def add(self, frame: Frame) -> None:
        entry, self.queries = self._entry_and_queries(frame.features)
        self.stored = torch.cat([self.stored, entry[None]])

    def recall(self, prompt: str) -> Tensor:
        return self._attend(self.queries[None, None], self.stored[None], is_causal=False)[0, 0]

    def unroll(self, features: Tensor) -> Tensor:
        """What `recall` gives after each frame of (episodes, frames, features), all at once."""
        entries, queries = self._entry_and_queries(features)
        return self._attend(queries, entries, is_causal=True)

    def _entry_and_queries(self, features: Any) -> tuple[Tensor, Tensor]:
        rows = self.project(features).unflatten(-1, (-1, self.width))
        return rows[..., :2, :], rows[..., 2:, :]

    def _attend(self, queries: Tensor, entries: Tensor, is_causal: bool) -> Tensor:
        """A key's last number gives way to the frame's place, and a query's to its recency."""
        keys, values = entries[:, None].unbind(3)
        places = torch.arange(keys.shape[2]).expand(keys.shape[:3])
        recency = self.log_recency.exp().expand(queries.shape[:3])
        keys = torch.cat([keys[..., 1:], places[..., None]], -1)
        queries = torch.cat([queries[..., 1:], recency[..., None]], -1).transpose(1, 2)
        return scaled_dot_product_attention(
            queries, keys, values, is_causal=is_causal, scale=1.0, enable_gqa=True
        ).transpose(1, 2)
