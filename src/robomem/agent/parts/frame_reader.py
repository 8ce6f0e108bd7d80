"""A model that reads a memory's frames, as a `Planner`."""

from collections.abc import Mapping
from typing import Any

from robomem.core.conventions import FRAMES_KEY, PROMPT_KEY, SUBTASKS_KEY, Image, Observation
from robomem.core.planning import Context, FramePlanner
from robomem.core.protocols import Vocabulary
from robomem.memory.settings import MemorySettings
from robomem.memory.working_memory import MEMORY_KEY, unread_memory


class FrameReader:
    """The model gets the frames' order and ages. It may be shared, since it keeps nothing."""

    resizes_images, reads_state = True, False

    def __init__(
        self, model: FramePlanner[Any], memory: MemorySettings, vocabulary: Vocabulary = ()
    ) -> None:
        self.model, self._memory, self.vocabulary = model, memory, vocabulary
        self.cameras, self.image_size = tuple(model.cameras), getattr(model, "image_size", None)

    @property
    def tokens_used(self) -> tuple[int, int]:
        return getattr(self.model, "tokens_used", (0, 0))

    def reset(self) -> None:
        self._said: list[str] = []

    def encode(self, images: Mapping[str, Image]) -> Any:
        return self.model.encode(images)

    def plan(self, observation: Observation) -> str | None:
        frames, text = observation[FRAMES_KEY], observation.get(MEMORY_KEY, "")
        reads_text = getattr(self.model, "reads_text", False)
        if MEMORY_KEY in observation and not (reads_text and isinstance(text, str)):
            raise unread_memory("This planner", text)
        window = [frame for frame in frames if frame.in_window]
        kept = [frame.encoding for frame in frames if not frame.in_window]
        context = Context(
            keyframes=kept,
            window=[frame.encoding for frame in window],
            said=tuple(self._said),
            ages=[frames[-1].seconds - frame.seconds for frame in frames],
            subtasks=tuple(observation.get(SUBTASKS_KEY, ())),
            text=text,
        )
        reply = self.model.plan(observation[PROMPT_KEY], context)
        if reply is None:
            return None
        if self._memory.text and self._said[-1:] != [reply.subtask]:
            self._said.append(reply.subtask)
        for position in reply.positions if self._memory.takes_nominations else ():
            if 1 <= position <= len(window):  # as in both papers, any other is skipped
                window[position - 1].nominated += 1
        return reply.subtask
