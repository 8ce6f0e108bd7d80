"""Asking a vision-language model for a task's plan, until the checker accepts one."""

from collections.abc import Iterator

from robomem.core.chat import ChatModel, Message
from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.generation.decomposition.prompt import correction_request, opening_messages
from robomem.generation.decomposition.proposal import Proposal
from robomem.tasks.definition import Task
from robomem.tasks.variants import variants_of

MOST_ROUNDS = 20


class Decomposer:
    """The task is checked and its picture drawn at once, before any model need be loaded."""

    def __init__(self, task: Task, rounds: int = 3) -> None:
        if not 1 <= rounds <= MOST_ROUNDS:
            raise InputError(f"The number of rounds must be 1 to {MOST_ROUNDS}, not {rounds}.")
        self._task, self._rounds = task.model_copy(update={"plan": []}), rounds
        self._opening = opening_messages(self._task, variants_of(self._task))

    def proposals(self, model: ChatModel) -> Iterator[Proposal]:
        """One for each round. The last is the first that passes, if any does."""
        messages = self._opening
        for _ in range(self._rounds):
            proposal = Proposal.from_reply(self._task, model.reply(messages))
            yield proposal
            if proposal.problem is None:
                return
            # The steps as they were read, so that the checker's step numbers match.
            answer = Message[Image]("assistant", ["\n".join(proposal.steps) or "(no steps)"])
            messages = [*messages, answer, correction_request(proposal.problem)]
