"""The words that a VLM planner reads and writes, in training and at run time alike."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.chat import Message, Picture, without_reasoning
from robomem.core.planning import Context, Reply
from robomem.core.validation import added_field

IMAGE = "<image>"
POSITIONS_KEY = "keyframe_positions"
_SUBTASK_KEYS = ("current_subtask", "current_primitive")
_SLOTS = {
    "goal": "{instruction}",
    "choices": "{subtasks}",
    "said": "{subtasks}",
    "memory": "{text}",
}
_MOST_OBJECTS_TRIED = 20


class PromptTemplate(BaseModel):
    """A request is these parts in order, joined by `separator`. An empty part is left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    system: str = (
        "You plan for a robot arm. Each request holds the robot's goal, any frames kept from "
        "earlier in the episode, and the latest frames. Decide the one subtask that the robot "
        "should be doing now, and which of the latest frames show something it will need to "
        'recall. Answer with one JSON object: "current_subtask" is the subtask, and '
        '"keyframe_positions" lists the latest frames to keep, counted from 1 for the oldest, or '
        "is empty."
    )
    goal: str = "Goal: {instruction}"
    choices: str = "The subtask must be one of: {subtasks}."  # if there is a list
    keyframes: str = "Kept frames, oldest first:"  # and their images, if there are any
    said: str = "Subtasks so far: {subtasks}."  # with text memory
    memory: str = added_field("Memory: {text}")  # what a memory that returns text recalls
    window: str = "Latest frames, oldest first:"  # and their images
    closing: str = ""
    separator: str = "\n"
    # Beside an image, in place of `separator`.
    image_separator: str | None = Field(default=None, exclude_if=lambda value: value is None)
    system_role: Literal["system", "assistant", "user"] = "system"  # as user, it opens the request
    subtask_key: Literal["current_subtask", "current_primitive"] = "current_subtask"
    ascii_replies: bool = added_field(False)  # whether a reply's JSON escapes other characters

    @model_validator(mode="after")
    def _check_slots(self) -> "PromptTemplate":
        for part, slot in _SLOTS.items():
            if getattr(self, part) and slot not in getattr(self, part):
                raise ValueError(f"{part} must hold {slot}, or be empty")
        return self

    def messages(
        self, instruction: str, context: Context[Sequence[Picture]], choices: Sequence[str] = ()
    ) -> list[Message[Picture]]:
        """Each frame of the context is its pictures: one for each camera, or one of them all."""
        pieces: list[str | Picture] = [self._filled("goal", instruction)]
        pieces.append(self._filled("choices", "; ".join(choices)))
        if context.keyframes:
            pieces += [self.keyframes, *(one for frame in context.keyframes for one in frame)]
        pieces.append(self._filled("said", "; ".join(context.said)))
        pieces.append(self._filled("memory", context.text))
        pieces += [self.window, *(one for frame in context.window for one in frame), self.closing]
        apart = bool(self.system) and self.system_role != "user"
        parts = self._joined(pieces if apart else [self.system, *pieces])
        request = Message[Picture]("user", parts)
        return [Message(self.system_role, [self.system]), request] if apart else [request]

    def reply(self, subtask: str, positions: Sequence[int]) -> str:
        fields = {self.subtask_key: subtask, POSITIONS_KEY: list(positions)}
        return json.dumps(fields, ensure_ascii=self.ascii_replies)

    def _joined(self, pieces: Sequence[str | Picture]) -> list[str | Picture]:
        shown = [piece for piece in pieces if not isinstance(piece, str) or piece]
        beside_image = self.separator if self.image_separator is None else self.image_separator
        parts = shown[:1]
        for before, piece in pairwise(shown):
            between_texts = isinstance(before, str) and isinstance(piece, str)
            parts += [self.separator if between_texts else beside_image, piece]
        return parts

    def _filled(self, part: str, text: str) -> str:
        # A placeholder in the user's own text would shift every image by one.
        safe = text.replace(IMAGE, "[image]").replace("<video>", "[video]")
        return getattr(self, part).replace(_SLOTS[part], safe) if text else ""


# For exports, and for models that robomem did not train. Qwen's trainer reads a system turn as the
# assistant's and strips the space around images, so this has neither.
STANDARD_PROMPT = PromptTemplate(system_role="user", image_separator="")


def user_prompt(instruction: str, memory_frames: int, window_frames: int) -> str:
    """The standard prompt as one text, with a placeholder for each frame."""
    context = Context[Sequence[str]]([[IMAGE]] * memory_frames, [[IMAGE]] * window_frames)
    return "".join(STANDARD_PROMPT.messages(instruction, context)[-1].parts)


def parse_reply(text: str, choices: Sequence[str] = (), was_cut_off: bool = False) -> Reply | None:
    """The first well-formed reply in `text`, which may have reasoning, prose or fences around it.

    With `choices`, the subtask must be one of them, but for its case and spacing. A text
    that `was_cut_off` must begin with the reply, since one amid prose may be only a draft.
    """
    text = without_reasoning(text)
    if was_cut_off and not text.lstrip().startswith(("{", "```")):
        return None
    for start in [brace.start() for brace in re.finditer("{", text)][:_MOST_OBJECTS_TRIED]:
        try:
            fields, _ = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        subtask = next((fields[key] for key in _SUBTASK_KEYS if key in fields), None)
        positions = _positions(fields.get(POSITIONS_KEY))
        if isinstance(subtask, str) and subtask.strip() and positions is not None:
            listed = {tuple(choice.lower().split()): choice for choice in choices}
            chosen = listed.get(tuple(subtask.lower().split())) if choices else subtask.strip()
            return Reply(chosen, positions) if chosen else None
    return None


def _positions(value: object) -> list[int] | None:
    """As MemER reads them: 3, 3.0 and "3" are all 3, and anything else spoils the reply."""
    if not isinstance(value, list | None):
        return None
    numbers = [re.fullmatch(r"(-?\d{1,9})(\.0)?", str(entry)) for entry in value or []]
    return [int(number[1]) for number in numbers if number] if all(numbers) else None
