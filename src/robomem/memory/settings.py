"""Which memory a planner has, as plain data that checkpoints and runs store."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.errors import InputError, unknown_choice
from robomem.core.protocols import Memory
from robomem.core.validation import validated
from robomem.memory.keyframes import KeyframeMemory
from robomem.memory.uniform import UniformMemory

_WINDOWS = {"none": 1, "short": 8, "long": 32, "uniform": 8, "keyframes": 8}
# These are trained with a reader, and `models.memories` has their classes.
TRAINED = ("curator", "gru", "fast-weights", "sums", "compressed", "retrieval", "subtasks", "map")
_WINDOWS = dict.fromkeys(TRAINED, 5) | _WINDOWS
# The papers' settings of keyframe memory.
PRESETS: dict[str, dict[str, Any]] = {
    "memer": {"strategy": "keyframes", "window": 8, "merge_distance": 5, "capacity": 8},
    "predimem": {"strategy": "keyframes", "window": 5, "merge_distance": 1, "capacity": None},
}
LEARNED = ("curator", "retrieval")  # they need weights, so `agent` builds them
_WINDOW_ONLY = ("none", "short", "long")
_CAPACITY = 8


class MemorySettings(BaseModel):
    """What `--memory` takes as JSON. Lengths and distances count the memory's own frames.

    Attributes:
        strategy: A built-in memory, `keyframes`, `curator`, `FILE.py:FACTORY` or `MODULE:FACTORY`.
            A built-in one brings its own window. Yours keeps the planner's, which is 5 frames for a
            new planner.
        window: The recent frames that are always shown.
        capacity: The most earlier frames to recall. `null` is no limit.
        merge_distance: For `keyframes`, nominations this close become one.
        text: For a vision-language planner, also show the subtasks said so far.
        frame_hz: Frames a second.
        checkpoint: Whose weights to use, if not the planner's. A policy can so use a trained
            memory: `{"strategy": "mine.py:Latents", "checkpoint": "runs/mine"}`.
        arguments: Your class's other arguments, such as `{"width": 64}`.
        nominations: Train the planner to nominate keyframes for your memory.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    strategy: str  # a built-in one, or a user's FILE.py:FACTORY or MODULE:FACTORY
    window: int | None = Field(default=None, ge=1)  # the strategy's own, if None
    capacity: int | None = Field(default=_CAPACITY, ge=0)  # beside the window; None: no limit
    merge_distance: int = Field(default=5, ge=0)
    text: bool = False  # also show the subtasks said so far
    frame_hz: float = Field(default=2.0, gt=0, allow_inf_nan=False)
    # For a learned memory: whose weights it uses, if not the planner's own or the shipped ones.
    checkpoint: str | None = Field(default=None, min_length=1, exclude_if=lambda one: not one)
    # For a user's memory: its factory's other arguments, and whether the planner nominates for it.
    arguments: dict[str, Any] = Field(default={}, exclude_if=lambda arguments: not arguments)
    nominations: bool = Field(default=False, exclude_if=lambda nominations: not nominations)

    @model_validator(mode="after")
    def _check_strategy(self) -> Self:
        if not self.is_built_in and ":" not in self.strategy:
            choices = [*_WINDOWS, *PRESETS, "FILE.py:FACTORY", "MODULE:FACTORY"]
            raise unknown_choice("memory", self.strategy, choices)
        takes_arguments = self.strategy in TRAINED
        if self.is_built_in and (self.nominations or (self.arguments and not takes_arguments)):
            raise ValueError("arguments and nominations are for a memory of your own")
        if self.strategy in ("uniform", *LEARNED, *TRAINED) and self.capacity is None:
            raise ValueError(f"{self.strategy} memory needs a capacity")
        if self.checkpoint and self.strategy not in LEARNED:
            raise ValueError(f"a checkpoint is for the memory {' or '.join(LEARNED)}")
        if self.takes_nominations and self.window_length < 2:
            raise ValueError("keyframe memory needs a window of 2 or more to nominate from")
        return self

    @property
    def is_built_in(self) -> bool:
        return self.strategy in _WINDOWS

    @property
    def takes_nominations(self) -> bool:
        return self.strategy == "keyframes" or self.nominations

    @property
    def window_length(self) -> int:
        return self.window or _WINDOWS.get(self.strategy, _WINDOWS["short"])

    def stride(self, fps: float) -> int:
        """How many steps of a stream at `fps` lie between two frames of memory."""
        return max(1, round(fps / self.frame_hz))

    def changed(
        self, changes: Mapping[str, Any], source: object = "The change"
    ) -> "MemorySettings":
        """These settings with some fields replaced. A change that would do nothing is refused.

        Another built-in strategy brings its own window. A user's memory keeps the planner's.
        Errors name the `source` of the changes.
        """
        if preset := PRESETS.get(str(changes.get("strategy"))):
            changes = preset | dict(changes) | {"strategy": preset["strategy"]}
        fields, strategy = self.model_dump(), str(changes.get("strategy", self.strategy))
        if strategy != self.strategy:
            is_built_in = strategy in _WINDOWS
            fields["window"] = None if is_built_in else self.window_length
            fields["capacity"] = _CAPACITY if self.capacity is None else self.capacity
            fields["nominations"] = self.takes_nominations and not is_built_in
            fields["arguments"], fields["checkpoint"] = {}, None
        settings = validated(_Change, {"memory": fields | dict(changes)}, source).memory
        if "capacity" in changes and strategy in _WINDOW_ONLY and settings.capacity != 0:
            raise InputError(
                f"The memory {strategy!r} keeps nothing beside its window, so it has no capacity. "
                "Change its `window`, or choose the strategy uniform, keyframes or your own."
            )
        if "merge_distance" in changes and strategy != "keyframes":
            raise InputError(f"merge_distance is for the memory 'keyframes', not {strategy!r}.")
        return settings

    def built_in_memory(self) -> Memory:
        if self.strategy == "keyframes":
            return KeyframeMemory(self.capacity, self.merge_distance)
        if self.strategy == "uniform":
            return UniformMemory(self.capacity or 0)
        if self.strategy in _WINDOW_ONLY:
            return UniformMemory(capacity=0)
        raise InputError(
            f"Only a memory with no code or weights will do here, not {self.strategy}."
        )


class _Change(BaseModel):
    """Makes an error name its field as `memory.window`."""

    memory: MemorySettings
