"""`robomem decompose`"""

import shlex
from itertools import count

from robomem.api.decomposition import DecomposeOptions, decompose
from robomem.generation.decomposition.proposal import Proposal


def main(options: DecomposeOptions) -> int:
    """Let a vision-language model propose a task's plan. Exits with 1 if no proposal passes."""
    rounds = count(1)

    def show(proposal: Proposal) -> None:
        print(f"Proposal {next(rounds)}: {proposal.problem or 'passes the checker.'}", flush=True)

    proposal = decompose(options, on_proposal=show)
    print(*(f"  {step}" for step in proposal.steps), f"Wrote {options.out}", sep="\n")
    # A plan of whole picks and placings may have to stop one step short.
    if options.is_constrained and len(proposal.steps) >= options.max_steps - 1:
        print(f"It may have been cut short by --max-steps, which is {options.max_steps}.")
    if proposal.passes and options.is_built_in:
        verdict = "equals" if proposal.equals_plan_of(options.definition()) else "differs from"
        print(f"It {verdict} the task's own plan.")
    command = f"robomem generate --tasks {shlex.quote(str(options.out))} --out DIR"
    print(f"{'Read' if proposal.passes else 'Correct'} its plan, then run: {command}")
    return 0 if proposal.passes else 1
