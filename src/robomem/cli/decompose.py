"""`robomem decompose`"""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from robomem.cli.common import json_object
from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.core.chat import ChatModel
from robomem.core.errors import InputError
from robomem.generation.decomposition.decompose import DEFAULT_MAX_STEPS, Decomposer
from robomem.generation.decomposition.proposal_file import check_new_plan_file, write_plan_file
from robomem.models.vlm.chat import LocalVlm
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task


@dataclass(frozen=True)
class ModelOptions:
    """Which model proposes, and where it runs."""

    name: Annotated[str, tyro.conf.arg(name="model")]
    """A Hugging Face name or folder or, with --endpoint, the name that the server knows."""
    endpoint: str | None = None
    """An OpenAI-compatible address, such as http://127.0.0.1:8000/v1."""
    max_tokens: int = 256
    """The longest reply."""
    device: str = "cpu"
    """Where a local model runs, such as cuda."""
    key_variable: str = "OPENAI_API_KEY"
    """The environment variable that holds the endpoint's key."""
    timeout: float = 120.0
    """Seconds to wait for the endpoint, on each of three tries."""
    request_fields: str | None = None
    """A JSON object to send to the endpoint in place of temperature 0 and max_tokens."""

    def load(self) -> ChatModel:
        if self.max_tokens < 1:
            raise InputError(f"--max-tokens must be at least 1, not {self.max_tokens}.")
        if self.endpoint is None:
            self._refuse("without --endpoint", "key_variable", "timeout", "request_fields")
            return LocalVlm(self.name, self.device, self.max_tokens)
        self._refuse("with --endpoint", "device")
        fields = None
        if self.request_fields is not None:
            self._refuse("with --request-fields, which replaces it", "max_tokens")
            fields = json_object("--request-fields", self.request_fields, '{"seed": 1}')
        return ChatEndpoint(
            self.endpoint,
            self.name,
            fields,
            self.key_variable,
            self.timeout,
            max_tokens=self.max_tokens,
        )

    def _refuse(self, when: str, *options: str) -> None:
        for option in options:
            if getattr(self, option) != getattr(ModelOptions, option):
                raise InputError(f"--{option.replace('_', '-')} has no effect {when}.")


def main(
    task: tyro.conf.Positional[str],
    out: Path,
    model: Annotated[ModelOptions, tyro.conf.OmitArgPrefixes],
    rounds: int = 3,
    suite: str = "arena",
    free_text: bool = False,
    max_steps: int = DEFAULT_MAX_STEPS,
) -> int:
    """Let a vision-language model propose a task's plan. Exits with 1 if no proposal passes.

    Args:
        task: A task's YAML file, which needs no plan, or the id of a built-in task.
        out: A new YAML file for the task with its plan, to correct and pass to `generate`.
        rounds: The most proposals to ask for. Each after the first is told what was wrong.
        suite: The suite of a built-in task.
        free_text: Let a local model write what it likes, as one behind an endpoint does. Otherwise
            it can write only steps that are possible.
        max_steps: The most steps that a local model may choose.
    """
    is_constrained = model.endpoint is None and not free_text
    if max_steps != DEFAULT_MAX_STEPS and not is_constrained:
        raise InputError("--max-steps has no effect with --endpoint or --free-text.")
    check_new_plan_file(out)
    is_file = Path(task).suffix.lower() in (".yaml", ".yml")
    definition = Task.from_file(Path(task).expanduser()) if is_file else _copy_of(suite, task)
    decomposer = Decomposer(definition, rounds, free_text, max_steps)
    proposal = None
    try:
        for number, proposal in enumerate(decomposer.proposals(model.load()), start=1):
            print(f"Proposal {number}: {proposal.problem or 'passes the checker.'}", flush=True)
    finally:  # an endpoint that fails in a later round loses no earlier proposal
        if proposal:
            write_plan_file(out, definition, proposal, model.name)
            print(*(f"  {step}" for step in proposal.steps), f"Wrote {out}", sep="\n")
    assert proposal
    # A plan of whole picks and placings may have to stop one step short.
    if is_constrained and len(proposal.steps) >= max_steps - 1:
        print(f"It may have been cut short by --max-steps, which is {max_steps}.")
    if proposal.passes and not is_file:
        verdict = "equals" if proposal.equals_plan_of(definition) else "differs from"
        print(f"It {verdict} the task's own plan.")
    command = f"robomem generate --tasks {shlex.quote(str(out))} --out DIR"
    print(f"{'Read' if proposal.passes else 'Correct'} its plan, then run: {command}")
    return 0 if proposal.passes else 1


def _copy_of(suite: str, name: str) -> Task:
    """Under a name of its own, so that data from another plan never pass for the built-in's."""
    [task] = select_tasks(suite, [name])
    return task.model_copy(update={"id": f"{task.id}-proposed", "suite": "custom"})
