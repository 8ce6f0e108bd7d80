"""Asking a vision-language model for a task's plan, until the checker accepts one."""

from collections.abc import Iterator, Sequence

from robomem.core.chat import ChatModel, Message, without_reasoning
from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.generation.decomposition.possible_steps import PossibleSteps
from robomem.generation.decomposition.prompt import correction_request, opening_messages
from robomem.generation.decomposition.proposal import Proposal
from robomem.models.vlm.chat import LocalVlm
from robomem.tasks.definition import Task
from robomem.tasks.variants import variants_of

MOST_ROUNDS = 20
DEFAULT_MAX_STEPS = 16
_STEPS_ALLOWED = 60  # in a task file


class Decomposer:
    """The task is checked and its picture drawn at once, before any model need be loaded.

    A local model can write only steps that are possible, and at most `max_steps`, unless
    `free_text`. Any other model is checked once it has replied.
    """

    def __init__(
        self,
        task: Task,
        rounds: int = 3,
        free_text: bool = False,
        max_steps: int = DEFAULT_MAX_STEPS,
    ) -> None:
        if not 1 <= rounds <= MOST_ROUNDS:
            raise InputError(f"The number of rounds must be 1 to {MOST_ROUNDS}, not {rounds}.")
        if not 1 <= max_steps <= _STEPS_ALLOWED:
            raise InputError(f"--max-steps must be 1 to {_STEPS_ALLOWED}, not {max_steps}.")
        if task.script:
            raise InputError(
                f"Task {task.id} takes its plan from a script, so none can be proposed."
            )
        self._free_text, self._max_steps = free_text, max_steps
        self._task, self._rounds = task.model_copy(update={"plan": []}), rounds
        self._opening = opening_messages(self._task, variants_of(self._task))

    def proposals(self, model: ChatModel) -> Iterator[Proposal]:
        """One for each round. The last is the first that passes, if any does."""
        messages = self._opening
        for _ in range(self._rounds):
            proposal = Proposal.from_reply(self._task, self._ask(model, messages))
            yield proposal
            if proposal.problem is None:
                return
            # The steps as they were read, so that the checker's step numbers match.
            answer = Message[Image]("assistant", ["\n".join(proposal.steps) or "(no steps)"])
            messages = [*messages, answer, correction_request(proposal.problem)]

    def _ask(self, model: ChatModel, messages: Sequence[Message[Image]]) -> str:
        if isinstance(model, LocalVlm) and not self._free_text:
            return model.choose_lines(messages, PossibleSteps(self._task, self._max_steps))
        return without_reasoning(model.reply(messages))
