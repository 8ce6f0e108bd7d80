"""How a task's file is read, sampled and scored, wherever that depends on the file's format."""

from collections.abc import Iterable

from robomem.core.conventions import FIRST_DEMONSTRATION_SEED
from robomem.core.errors import InputError


class FormatRules:
    """Those of the present format. An earlier format's are a subclass, in `migrations`."""

    # From this seed on, each run of n seeds holds each of a task's n variants once. That suits
    # demonstrations, but would let a policy that remembers earlier episodes rule answers out.
    first_balanced_seed = FIRST_DEMONSTRATION_SEED
    # A pour over a twin's target is a choice, and a wrong one.
    scores_pours_of_twins = True
    # Otherwise a hand could point at the answer all through a wait.
    needs_rest_after_acts = True

    def plan_lines(self, lines: Iterable[str]) -> Iterable[str]:
        """A plan's lines, with their variables filled in, as the present format writes them."""
        return lines

    def on_unused_part(self, problem: str) -> None:
        raise InputError(problem)
