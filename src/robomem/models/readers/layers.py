"""The small layers that a reader's heads are built of."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4


class Lookup(nn.Module):
    """A few queries attend over many items, which serve as keys and values as they are."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.queries, self.out = nn.Linear(width, HEADS * width), nn.Linear(HEADS * width, width)

    def forward(self, queries: Tensor, items: Tensor, bias: Tensor | None = None) -> Tensor:
        """From (batch, queries, width) and (batch, items, width) to the queries' shape."""
        return self.read(self.attention(queries, items, bias), items)

    def attention(self, queries: Tensor, items: Tensor, bias: Tensor | None) -> Tensor:
        """Return (batch, queries * heads, items). `bias` is added to the scores."""
        heads = self.queries(normalised(queries)).view(len(items), -1, items.shape[2])
        scores = heads @ items.mT * items.shape[2] ** -0.5
        return (scores if bias is None else scores + bias).softmax(-1)

    def read(self, attention: Tensor, items: Tensor) -> Tensor:
        return self.out((attention @ items).view(len(items), -1, self.out.in_features))


class Thought(nn.Module):
    """A residual layer with a product in it, which learns "this if that" far sooner than a sum."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, 6 * width), nn.Linear(3 * width, width)

    def forward(self, vectors: Tensor) -> Tensor:
        values, gates = self.inner(normalised(vectors)).chunk(2, -1)
        return vectors + self.outer(values * functional.silu(gates))


def normalised(vectors: Tensor) -> Tensor:
    return functional.layer_norm(vectors, vectors.shape[-1:])


def padded_size(size: int, multiple: int) -> int:
    """Torch compiles a CPU kernel for each new shape, which would take half of a training step."""
    return size + -size % multiple


def only(is_there: Tensor) -> Tensor:
    """From (batch, items) to the bias that keeps a `Lookup` to those items."""
    return torch.where(is_there, 0.0, -1e4)[:, None]
