"""A conversation with a vision-language model, wherever that model runs."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, Protocol, TypeAlias, TypeVar

from robomem.core.conventions import Image

Picture = TypeVar("Picture")  # pixels, or what a model has made of them


@dataclass(frozen=True)
class Message(Generic[Picture]):
    role: Literal["system", "user", "assistant"]
    parts: Sequence[str | Picture]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if not isinstance(part, str)]


class ChatModel(Protocol):
    def reply(self, messages: Sequence[Message[Image]]) -> str:
        """The assistant's next message."""


class NextLines(NamedTuple):
    lines: Sequence[str]
    can_end: bool  # whether the reply may stop instead


# From a reply's lines so far to what may follow them.
LineOptions: TypeAlias = Callable[[Sequence[str]], NextLines]


def without_reasoning(text: str) -> str:
    """A reply, less what the model thought first. One that ends while thinking is empty."""
    return re.sub(r"<think>.*", "", text.rpartition("</think>")[2], flags=re.DOTALL)


def warn_of_cut_off(model: str, limit: int | None) -> None:
    where = f"{limit} tokens" if limit else "the limit on its tokens"
    warnings.warn(
        f"A reply of {model} was cut off at {where}. Raise max_tokens, which counts reasoning too.",
        stacklevel=1,
    )


def printable(text: str) -> str:
    """One line that can neither steer a terminal nor break out of a comment in a file."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
