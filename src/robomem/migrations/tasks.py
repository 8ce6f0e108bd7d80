"""Tasks of format 1: users' files, and version 0 of the built-in tasks in runs and stores."""

import re
import warnings
from collections.abc import Iterable, Iterator

from robomem.tasks.rules import FormatRules

_ORDINAL = re.compile(r" \d{1,4}(?:st|nd|rd|th)(?=( with \w+ arm)?( once| twice| \w+ times)?$)")


class Format1Rules(FormatRules):
    """They give the same episodes and scores as the release that wrote the file did."""

    first_balanced_seed = 0
    scores_pours_of_twins = needs_rest_after_acts = False

    def plan_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """Format 1 passed over rests, ordinals and bare waits, which are now errors."""
        for line in lines:
            if line == "wait":
                self.on_unused_part("The line 'wait' has no effect. Write 'wait 5 seconds'.")
            elif line != "rest":
                yield _ORDINAL.sub("", line)

    def on_unused_part(self, problem: str) -> None:
        warnings.warn(f"A task of format 1: {problem}", stacklevel=1)
