"""A model behind an OpenAI-compatible endpoint as a planner, with no training."""

from collections.abc import Mapping, Sequence

from robomem.core.chat import ChatModel
from robomem.core.conventions import Image
from robomem.core.planning import Context, Reply
from robomem.memory.prompt import parse_reply
from robomem.models.vlm.settings import VlmSettings


class EndpointPlanner:
    """A `FramePlanner`. Memory holds pixels, and every call sends all that it selects."""

    def __init__(self, chat: ChatModel, settings: VlmSettings) -> None:
        self.cameras, self.image_size = settings.cameras, settings.image_size
        self._chat, self._settings = chat, settings

    def encode(self, images: Mapping[str, Image]) -> Sequence[Image]:
        return self._settings.views.pictures(images)

    def plan(self, instruction: str, context: Context[Sequence[Image]]) -> Reply | None:
        choices = self._settings.subtasks
        messages = self._settings.prompt.messages(instruction, context, choices)
        return parse_reply(self._chat.reply(messages), choices)
