"""`robomem.decompose`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self

from pydantic import PositiveFloat, model_validator

from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.core.chat import ChatModel
from robomem.core.options import Count, Flag, JsonObject, Options, UserPath, keywords
from robomem.generation.decomposition.decompose import DEFAULT_MAX_STEPS, Decomposer
from robomem.generation.decomposition.proposal import Proposal
from robomem.generation.decomposition.proposal_file import check_new_plan_file, write_plan_file
from robomem.models.vlm.chat import LocalVlm
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task


class DecomposeOptions(Options):
    task: Annotated[str | Path, Flag("TASK", is_text=True, is_positional=True)]
    """A task's YAML file, which needs no plan, or the id of a built-in task."""
    out: UserPath
    """A new YAML file for the task with its plan, to correct and pass to `generate`."""
    model: str
    """A Hugging Face name or folder or, with `endpoint`, the name that the server knows."""
    endpoint: str | None = None
    """An OpenAI-compatible address, such as `http://127.0.0.1:8000/v1`."""
    max_tokens: Count | None = None
    """The longest reply, with its reasoning. By default the server's limit, or else 4,096."""
    device: str = "cpu"
    """Where a local model runs, such as `cuda`."""
    key_variable: str = "OPENAI_API_KEY"
    """The environment variable that holds the endpoint's key."""
    timeout: PositiveFloat = 120.0
    """Seconds to wait for the endpoint, on each of three tries."""
    request_fields: Annotated[JsonObject | None, Flag("JSON", is_text=True)] = None
    """Fields to send to the endpoint in place of temperature 0 and `max_tokens`."""
    rounds: int = 3
    """The most proposals to ask for. Each after the first is told what was wrong."""
    suite: str = "arena"
    """The suite of a built-in task."""
    free_text: bool = False
    """Let a local model write what it likes, as one behind an endpoint does. Otherwise it can
    write only steps that are possible."""
    max_steps: int = DEFAULT_MAX_STEPS
    """The most steps that a local model may choose."""

    @property
    def is_constrained(self) -> bool:
        return self.endpoint is None and not self.free_text

    @property
    def is_built_in(self) -> bool:
        return Path(self.task).suffix.lower() not in (".yaml", ".yml")

    @model_validator(mode="after")
    def _refuse_unused(self) -> Self:
        if self.endpoint is None:
            of_endpoints = ("key_variable", "timeout", "request_fields")
            self.refuse(of_endpoints, "has no effect without --endpoint")
        else:
            self.refuse(["device"], "has no effect with --endpoint")
        if self.request_fields is not None:
            self.refuse(["max_tokens"], "has no effect with --request-fields, which replaces it")
        if not self.is_constrained:
            self.refuse(["max_steps"], "has no effect with --endpoint or --free-text")
        return self

    def definition(self) -> Task:
        """A built-in task gets an id of its own, so that no other plan passes for its own."""
        if not self.is_built_in:
            return Task.from_file(Path(self.task).expanduser())
        [task] = select_tasks(self.suite, [str(self.task)])
        return task.model_copy(update={"id": f"{task.id}-proposed", "suite": "custom"})

    def chat(self) -> ChatModel:
        if self.endpoint is None:
            return LocalVlm(self.model, self.device, self.max_tokens)
        settings = self.request_fields, self.key_variable, self.timeout
        return ChatEndpoint(self.endpoint, self.model, *settings, max_tokens=self.max_tokens)


@keywords("task")
def decompose(
    options: DecomposeOptions, *, on_proposal: Callable[[Proposal], None] | None = None
) -> Proposal:
    """Let a vision-language model propose a task's plan, and write the task with that plan.

    Args:
        on_proposal: Called with each round's proposal, once it has been checked.

    Returns:
        The last proposal. It has `steps`, and a `problem` unless it `passes` the checker.
    """
    check_new_plan_file(options.out)
    task, proposal = options.definition(), None
    decomposer = Decomposer(task, options.rounds, options.free_text, options.max_steps)
    try:
        for proposal in decomposer.proposals(options.chat()):
            if on_proposal:
                on_proposal(proposal)
    finally:  # an endpoint that fails in a later round loses no earlier proposal
        if proposal:
            write_plan_file(options.out, task, proposal, options.model)
    assert proposal
    return proposal
