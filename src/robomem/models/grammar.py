"""Subtasks as templates and names, so that a planner can say combinations that it never met.

"place butter in top drawer" is the template "place <name> in <name>" with two names. Names and
templates are both called phrases. Nothing here needs torch.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

SLOT, MOST_SLOTS = "<name>", 3
_LINKS = "a an and at by down for from in inside into of off on onto out over the through to under"
_LINK_WORDS = frozenset(f"{_LINKS} up with".split())
_ORDINAL = re.compile(r" \d+(st|nd|rd|th)$")
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w|[.,;:!?]")


class Mention(NamedTuple):
    """A name in a text. `start` and `stop` count words."""

    name: int
    start: int
    stop: int


class Grammar(BaseModel):
    """All that a planner can say. A phrase's number is its place in `phrases`.

    Attributes:
        names: Of things and places, as the labels have them.
        templates: A label with no names is a template by itself.
        slots: The numbers of the names that may stand first in a subtask, second, and so on.
        things: The numbers of the names that stand first in a subtask with several names.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: tuple[str, ...] = ()
    templates: tuple[str, ...] = Field(min_length=1)
    slots: tuple[tuple[int, ...], ...] = ()
    things: tuple[int, ...] = ()

    @classmethod
    def of(cls, labels: Iterable[str]) -> Self:
        """The smallest grammar that can say these subtasks."""
        templates, filled = zip(*map(take_apart, set(labels)), strict=True)
        names = sorted({name for its_names in filled for name in its_names})
        number = {name: place for place, name in enumerate(names)}
        slots = [
            {number[its_names[slot]] for its_names in filled if len(its_names) > slot}
            for slot in range(max(map(len, filled)))
        ]
        things = {number[its_names[0]] for its_names in filled if len(its_names) > 1}
        return cls(
            names=tuple(names),
            templates=tuple(sorted(set(templates))),
            slots=tuple(tuple(sorted(slot)) for slot in slots),
            things=tuple(sorted(things)),
        )

    @property
    def phrases(self) -> tuple[str, ...]:
        return self.names + self.templates

    def spell(self, subtask: str) -> list[int] | None:
        """The numbers of a subtask's names and then of its template, or None if it lacks any."""
        template, names = take_apart(subtask)
        if template not in self.templates or not self._allows(names):
            return None
        template_number = len(self.names) + self.templates.index(template)
        return [*map(self.names.index, names), template_number]

    def say(self, spelling: Sequence[int]) -> str:
        """The inverse of `spell`."""
        *names, template = (self.phrases[number] for number in spelling)
        pieces = template.split(SLOT, len(names))
        return "".join(piece + name for piece, name in zip(pieces, [*names, ""], strict=True))

    def can_say(self, subtask: str) -> bool:
        """Whether it can say a subtask, or a repeat of it that differs only in its ordinal."""
        template, names = take_apart(subtask)
        motions = {_ORDINAL.sub("", known) for known in self.templates}
        return _ORDINAL.sub("", template) in motions and self._allows(names)

    def choices(self, said: int) -> list[int]:
        """What may follow `said` names: another name, or a template with that many slots."""
        templates = enumerate(self.templates, len(self.names))
        endings = [number for number, template in templates if template.count(SLOT) == said]
        return [*(self.slots[said] if said < len(self.slots) else ()), *endings]

    def mentions(self, words: Sequence[str]) -> list[Mention]:
        """Where the names occur in a text. Of two that begin at one word, the longer counts."""
        found, start = [], 0
        while start < len(words):
            for spelling, name in self._by_first_word.get(words[start], ()):
                if list(words[start : start + len(spelling)]) == spelling:
                    found.append(Mention(name, start, start + len(spelling)))
                    start += len(spelling) - 1
                    break
            start += 1
        return found

    def _allows(self, names: Sequence[str]) -> bool:
        return len(names) <= len(self.slots) and all(
            name in self.names and self.names.index(name) in slot
            for name, slot in zip(names, self.slots, strict=False)
        )

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[list[str], int]]]:
        spellings = [(split_words(name), number) for number, name in enumerate(self.names)]
        starting: dict[str, list[tuple[list[str], int]]] = {}
        for spelling, number in sorted(spellings, key=lambda pair: -len(pair[0])):
            if spelling:
                starting.setdefault(spelling[0], []).append((spelling, number))
        return starting


def split_words(text: str) -> list[str]:
    """A text's words in lower case, with its punctuation marks among them."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def take_apart(subtask: str) -> tuple[str, tuple[str, ...]]:
    """A subtask's template and names.

    A name is a run of words after the first, between prepositions or articles. A closing ordinal,
    as in "pour milk over mug 2nd", belongs to the template.
    """
    subtask = subtask.replace(SLOT, SLOT[1:-1])
    stem = _ORDINAL.sub("", subtask)
    first, *words = stem.split(" ")
    template, names = [first], list[str]()
    for word in words:
        is_link = not word or word.casefold() in _LINK_WORDS
        if not is_link and template[-1] == SLOT:
            names[-1] += f" {word}"
        elif not is_link and len(names) < MOST_SLOTS:
            template.append(SLOT)
            names.append(word)
        else:
            template.append(word)
    return " ".join(template) + subtask[len(stem) :], tuple(names)
