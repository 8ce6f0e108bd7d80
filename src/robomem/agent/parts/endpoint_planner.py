"""A model behind an OpenAI-compatible endpoint as a planner, with no training."""

from collections.abc import Mapping, Sequence
from typing import Any

from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.core.chat import printable
from robomem.core.conventions import Image
from robomem.core.errors import StopRun
from robomem.core.planning import Context, Reply
from robomem.memory.prompt import POSITIONS_KEY, parse_reply
from robomem.models.vlm.settings import VlmSettings

_MOST_UNREADABLE_AT_FIRST = 10
_MOST_QUOTED = 200


class EndpointPlanner:
    """A `FramePlanner`. Memory holds pixels, and every call sends all that it selects.

    If its first replies are all unreadable it stops the run, since each of them costs money.
    """

    reads_text = True

    def __init__(self, chat: ChatEndpoint, settings: VlmSettings) -> None:
        self.cameras, self.image_size = settings.cameras, settings.image_size
        self._chat, self._settings = chat, settings
        self._calls, self._has_been_read = 0, False

    @property
    def tokens_used(self) -> tuple[int, int]:
        """Input and output tokens so far, by the server's count."""
        return self._chat.tokens_used

    def encode(self, images: Mapping[str, Image]) -> Sequence[Image]:
        return self._settings.views.pictures(images)

    def plan(self, instruction: str, context: Context[Sequence[Image]]) -> Reply | None:
        choices = self._settings.choices(context.subtasks)
        messages = self._settings.prompt.messages(instruction, context, choices)
        text = self._chat.reply(messages, _reply_schema(self._settings, choices))
        reply = parse_reply(text, choices, self._chat.was_cut_off)
        self._calls += 1
        self._has_been_read |= reply is not None
        if not self._has_been_read and self._calls >= _MOST_UNREADABLE_AT_FIRST:
            raise StopRun(self._why_unreadable(text, choices))
        return reply

    def _why_unreadable(self, text: str, choices: Sequence[str]) -> str:
        last = repr(printable(text)[:_MOST_QUOTED]) if text.strip() else "empty"
        problem = f"None of the model's {self._calls} replies could be read. The last was {last}."
        if self._chat.was_cut_off:
            return f"{problem} It was cut off: raise max_tokens, which may count reasoning too."
        listed = ", with one of the listed subtasks" if choices else ""
        return f"{problem} It must be like {self._settings.prompt.reply('...', [])}{listed}."


def _reply_schema(settings: VlmSettings, choices: Sequence[str]) -> dict[str, Any]:
    """In the subset of JSON Schema that strict servers take: every key required, and no bounds."""
    listed = {"enum": list(choices)} if choices else {}
    properties = {
        settings.prompt.subtask_key: {"type": "string", **listed},
        POSITIONS_KEY: {"type": "array", "items": {"type": "integer"}},
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
