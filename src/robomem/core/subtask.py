"""A subtask and its one text form."""

import re
from dataclasses import dataclass, replace

from robomem.core.errors import InputError

FORMS = (
    "pick <item>",
    "place <item> in <container>",
    "place <item> on <support>",
    "pour <item> over <target> [1st, 2nd, ...]",
    "open <container>",
    "close <container>",
    "rest",
    "wait",
)
_GRAMMAR = (
    re.compile(r"(?P<verb>rest|wait)"),
    re.compile(r"(?P<verb>pick|open|close) (?P<thing>.+?)"),
    re.compile(r"(?P<verb>place) (?P<thing>.+?) (?P<preposition>in|on)(?:to)? (?P<target>.+?)"),
    re.compile(r"(?P<verb>pour) (?P<thing>.+?) (?P<preposition>over) (?P<target>.+?)"),
)
_ORDINAL = re.compile(r" (\d{1,4})(?:st|nd|rd|th)$")


@dataclass(frozen=True, order=True)
class Subtask:
    """A verb, the thing it acts on, a target and, for repeats, an ordinal counted from 1."""

    verb: str
    thing: str = ""
    preposition: str = ""
    target: str = ""
    ordinal: int = 0

    @classmethod
    def parse(cls, text: str) -> "Subtask":
        """Read a subtask, whatever its case, spacing and use of "the"."""
        words = " ".join(word for word in text.lower().split() if word != "the")
        ordinal = _ORDINAL.search(words)
        for form in _GRAMMAR:
            if match := form.fullmatch(_ORDINAL.sub("", words)):
                return cls(**match.groupdict(), ordinal=int(ordinal[1]) if ordinal else 0)
        raise InputError(f"{text!r} is not a subtask. Write one of: {'; '.join(FORMS)}.")

    @property
    def motion(self) -> "Subtask":
        """The subtask without its ordinal: repeats move the arm alike."""
        return replace(self, ordinal=0)

    def __str__(self) -> str:
        ordinal = _ordinal_text(self.ordinal) if self.ordinal else ""
        parts = (self.verb, self.thing, self.preposition, self.target, ordinal)
        return " ".join(part for part in parts if part)


REST = Subtask("rest")
WAIT = Subtask("wait")


def _ordinal_text(number: int) -> str:
    last_digit = 0 if 11 <= number % 100 <= 13 else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last_digit, 'th') }"
