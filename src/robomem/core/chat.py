"""A conversation with a vision-language model, wherever that model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from robomem.core.conventions import Image


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    parts: Sequence[str | Image]


class ChatModel(Protocol):
    def reply(self, messages: Sequence[Message]) -> str:
        """The assistant's next message."""


def printable(text: str) -> str:
    """One line that can neither steer a terminal nor break out of a comment in a file."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
