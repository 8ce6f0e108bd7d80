"""What a compact planner can name, read and say. None of this needs torch."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from robomem.core.errors import InputError
from robomem.core.subtask import Subtask

SLOTS = ("<thing>", "<target>")
_DURATION = re.compile(r"(\d{1,6})[ -](second|minute)")


class Parsed(NamedTuple):
    """A subtask as a template, such as "place <thing> in <target>", and each slot's name or ""."""

    template: str
    names: tuple[str, str] = ("", "")

    def __str__(self) -> str:
        text = self.template
        for slot, name in zip(SLOTS, self.names, strict=True):
            text = text.replace(slot, name) if name else text
        return text


class Mention(NamedTuple):
    name: str
    start: int  # in words
    stop: int


class Lexicon(BaseModel):
    """The order of each is that of the rows of a checkpoint's tensors."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: tuple[str, ...] = ()  # of items and places
    # The names that the planner tells apart only by how they look and where a text mentions them.
    items: tuple[str, ...] = ()
    templates: tuple[str, ...] = Field(min_length=1)  # one with no slot is a whole subtask
    words: tuple[str, ...] = ()  # that have a learned vector, beside their English one

    def can_say(self, subtask: str) -> bool:
        """Whether it can bring about that motion, whatever its ordinal and arm."""
        parsed = parse_subtask(subtask)
        motion = _motion(parsed.template)
        knows_names = all(name in self.names for name in parsed.names if name)
        return subtask in self.templates or (knows_names and motion in map(_motion, self.templates))

    def parse(self, subtask: str) -> Parsed | None:
        """None if the planner cannot say it."""
        if subtask in self.templates:
            return Parsed(subtask)
        parsed = parse_subtask(subtask)
        knows_names = all(name in self.names for name in parsed.names if name)
        return parsed if knows_names and parsed.template in self.templates else None


@lru_cache(maxsize=16384)
def parse_subtask(text: str) -> Parsed:
    """A label that is not in robomem's own form is a template with no slots."""
    try:
        subtask = Subtask.parse(text)
    except InputError:
        return Parsed(text)
    if str(subtask) != text:
        return Parsed(text)
    thing, target = subtask.thing and SLOTS[0], subtask.target and SLOTS[1]
    template = str(replace(subtask, thing=thing, target=target))
    return Parsed(template, (subtask.thing, subtask.target))


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def find_mentions(words: Sequence[str], names: Sequence[str]) -> list[Mention]:
    """Where the names occur, in order. Of two that begin at one word, the longer counts."""
    starting, mentions, at = _by_first_word(tuple(names)), [], 0
    while at < len(words):
        for spelling, name in starting.get(words[at], ()):
            if list(words[at : at + len(spelling)]) == spelling:
                mentions.append(Mention(name, at, at + len(spelling)))
                at += len(spelling) - 1
                break
        at += 1
    return mentions


def stated_seconds(text: str) -> float:
    """The first duration that a text gives in digits, or 0."""
    match = _DURATION.search(text.lower())
    return int(match[1]) * (60.0 if match[2] == "minute" else 1.0) if match else 0.0


def _motion(template: str) -> str:
    return re.sub(r"( \d+(st|nd|rd|th))?( with \w+ arm)?$", "", template)


@lru_cache(maxsize=16)
def _by_first_word(names: tuple[str, ...]) -> dict[str, list[tuple[list[str], str]]]:
    starting: dict[str, list[tuple[list[str], str]]] = {}
    for name in sorted(names, key=len, reverse=True):
        if spelling := split_words(name):
            starting.setdefault(spelling[0], []).append((spelling, name))
    return starting
