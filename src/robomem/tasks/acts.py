"""What a demonstrator does while the robot waits, and its lines in a plan."""

import re
from typing import NamedTuple

from robomem.core.errors import InputError

ACTOR = "demonstrator"
_FORMS = {
    "swaps <place> and <place>": r"(?P<verb>swaps) (?P<place>.+) and (?P<other>.+)",
    "lifts <item> from <place>": r"(?P<verb>lifts) (?P<thing>.+) from (?P<place>.+)",
    "moves <item> to <place>": r"(?P<verb>moves) (?P<thing>.+) to (?P<place>.+)",
    "returns <item> to <place>": r"(?P<verb>returns) (?P<thing>.+) to (?P<place>.+)",
}


class Act(NamedTuple):
    verb: str
    thing: str = ""
    place: str = ""
    other: str = ""

    @property
    def is_event(self) -> bool:
        """Whether it is worth a keyframe. To return an item is to move it, but only to tidy up."""
        return self.verb not in ("returns", "leaves")


LEAVES = Act("leaves")


def parse_act(line: str) -> Act | None:
    """None for a line that is the robot's."""
    words = [word for word in line.split() if word != "the"]
    if words[:1] != [ACTOR]:
        return None
    for form in _FORMS.values():
        if match := re.fullmatch(form, " ".join(words[1:])):
            return Act(**match.groupdict())
    raise InputError(f"Write {ACTOR!r} and one of: {'; '.join(_FORMS)}.")
