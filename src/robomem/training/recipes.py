"""Named ways to train a planner or an executor, and the changes that a user may make to one."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import overlay, read_yaml
from robomem.core.validation import validated
from robomem.memory.settings import MemorySettings
from robomem.models.compact.description import Architecture


class StrictModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Schedule(StrictModel):
    steps: int = Field(ge=1)
    batch_size: int = Field(default=48, ge=2)  # over all processes
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    save_every: int = Field(default=100, ge=1)


class Mistakes(StrictModel):
    """What training imitates of a planner's own errors, so that they do not compound."""

    drop: float = Field(default=0.15, ge=0, le=1)  # of keyframes, but never the last evidence
    shift: float = Field(default=0.4, ge=0, le=1)  # of keyframes, by one frame
    add: float = Field(default=0.01, ge=0, le=1)  # of all frames, as needless keyframes
    stall: float = Field(default=0.25, ge=0, le=1)  # of subtasks, which begin with a frozen view


class Recipe(StrictModel):
    name: str
    memory: MemorySettings
    planner: Schedule = Schedule(steps=4000, learning_rate=1.5e-3)
    keyframe_rule: Literal["subtask", "physical"] | None = None
    predictive_weight: float = Field(default=0.0, ge=0)
    # How much more often a call is drawn near a decision, and with a keyframe to nominate.
    decision_weight: float = Field(default=4.0, gt=0)
    nomination_weight: float = Field(default=1.0, gt=0)
    mistakes: Mistakes = Mistakes()
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check_keyframe_rule(self) -> Self:
        if self.memory.takes_nominations and self.keyframe_rule is None:
            raise ValueError("keyframe memory needs a keyframe_rule: subtask or physical")
        return self

    def with_memory(self, memory: MemorySettings) -> Self:
        fields = self.model_dump() | {"memory": memory.model_dump()}
        return validated(type(self), fields, f"The recipe {self.name!r} with this --memory")


class CompactRecipe(Recipe):
    planner: Schedule = Schedule(steps=600, batch_size=32, learning_rate=1e-3, save_every=50)
    # A recipe with no encoder schedule needs a base, and tunes its encoder only if the data has
    # names that it has never seen.
    encoder: Schedule | None = None
    new_names: Schedule = Schedule(steps=800, batch_size=48, learning_rate=1.5e-3)
    architecture: Architecture = Architecture()
    # The encoder learns from this many frames of each episode, in this many tasks of each dataset.
    encoder_frames: int = Field(default=96, ge=1)
    encoder_tasks: int = Field(default=300, ge=1)
    augmented_share: float = Field(default=0.7, ge=0, le=1)  # of the encoder's frames
    splits: tuple[str, ...] = ()  # that a store's episodes take turns in. By default, its own
    feature_noise: float = Field(default=0.15, ge=0)
    confused_share: float = Field(default=0.0, ge=0, le=1)  # of calls: an item looks like another
    # The calls that its memory gives, random subsequences, or whole episodes for a recurrent one.
    examples: Literal["memory", "subsequences", "episodes"] = "memory"
    # Of the subsequences: as few frames as a curator shows, with one window and no landmarks.
    sparse_share: float = Field(default=0.0, ge=0, le=1)
    # Of the batches: subsequences that end at a memory decision which it still gets wrong.
    hard_share: float = Field(default=0.0, ge=0, lt=1)
    longer_rests: bool = True
    curator: Schedule | None = None
    # Which frames a curator learns to keep: the true evidence, or those that the base's loss needs.
    teacher: Literal["evidence", "labels"] = "evidence"
    bf16: bool = False  # about twice as fast on a GPU, or a CPU that has the instructions

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.examples == "episodes" and self.memory.strategy != "none":
            raise ValueError("a recurrent planner has no memory of frames")
        if self.hard_share and self.examples == "episodes":
            raise ValueError("a recurrent planner learns from whole episodes, with no hard_share")
        if self.sparse_share and self.examples != "subsequences":
            raise ValueError("a sparse_share is of subsequences, which this recipe does not draw")
        if self.teacher == "labels" and not self.curator:
            raise ValueError("a teacher is for a curator")
        if held_out := set(self.splits) - {"standard", "varied"}:
            raise ValueError(f"splits may be standard or varied, not {held_out.pop()!r}")
        return self

    def with_memory(self, memory: MemorySettings) -> Self:
        """A memory that the user names is the one to train with."""
        if memory.strategy == self.memory.strategy or self.examples == "episodes":
            return super().with_memory(memory)
        return super(CompactRecipe, self.model_copy(update={"examples": "memory"})).with_memory(
            memory
        )


_MEMER = MemorySettings(strategy="keyframes", window=8, merge_distance=5, capacity=8)
# Physical keyframes come two seconds apart or less: a longer distance chains them into one.
_PREDIMEM = MemorySettings(strategy="keyframes", window=5, merge_distance=1, capacity=None)

_CURATOR = CompactRecipe(
    name="curator",
    memory=MemorySettings(strategy="curator"),
    examples="subsequences",
    curator=Schedule(steps=2000, batch_size=32, learning_rate=2e-3, save_every=250),
)


def _in_batches_of(size: int) -> Schedule:
    """Long examples come in smaller batches, so that each recipe reads about as many frames."""
    return CompactRecipe.model_fields["planner"].default.model_copy(update={"batch_size": size})


RECIPES = {
    recipe.name: recipe
    for recipe in (
        CompactRecipe(
            name="base",
            memory=MemorySettings(strategy="short"),
            examples="subsequences",
            encoder=Schedule(steps=7000, batch_size=64, learning_rate=4e-3, save_every=250),
            encoder_frames=32,
            planner=Schedule(steps=4000, batch_size=32, learning_rate=3e-3, save_every=200),
        ),
        CompactRecipe(
            name="no-history",
            memory=MemorySettings(strategy="none"),
            # With one frame it cannot time a rest, so it must lean to going on.
            longer_rests=False,
            mistakes=Mistakes(stall=0.6),
        ),
        CompactRecipe(name="short-history", memory=MemorySettings(strategy="short")),
        CompactRecipe(
            name="short-history-text", memory=MemorySettings(strategy="short", text=True)
        ),
        CompactRecipe(name="long-history", memory=MemorySettings(strategy="long")),
        CompactRecipe(name="uniform", memory=MemorySettings(strategy="uniform")),
        CompactRecipe(name="memer", memory=_MEMER, keyframe_rule="subtask"),
        CompactRecipe(
            name="predimem", memory=_PREDIMEM, keyframe_rule="physical", predictive_weight=0.1
        ),
        _CURATOR,
        _CURATOR.model_copy(update={"name": "curator-from-labels", "teacher": "labels"}),
        CompactRecipe(
            name="whole-history",
            memory=MemorySettings(strategy="uniform", capacity=120),
            planner=_in_batches_of(12),
        ),
        CompactRecipe(
            name="recurrent",
            memory=MemorySettings(strategy="none"),
            examples="episodes",
            planner=_in_batches_of(6),
        ),
        CompactRecipe(name="retrieval", memory=MemorySettings(strategy="retrieval")),
        CompactRecipe(
            name="tutorial",
            memory=_MEMER,
            keyframe_rule="subtask",
            encoder=Schedule(steps=600, learning_rate=4e-3),
            architecture=Architecture(finds_peaks=True),
            augmented_share=0.0,
            planner=Schedule(steps=600, batch_size=32, learning_rate=3e-3),
        ),
    )
}
FINE_TUNING_RECIPES = tuple(name for name, recipe in RECIPES.items() if not recipe.encoder)

AnyRecipe = TypeVar("AnyRecipe", bound=BaseModel)


def choose_recipe(
    recipes: Mapping[str, AnyRecipe],
    name: str,
    changes: str | PathLike[str] | Mapping[str, Any] | None,
    has_base: bool,
    seed: int | None = None,
) -> AnyRecipe:
    """A named recipe, with the fields of a mapping or a YAML file in place of its own."""
    if name not in recipes:
        raise unknown_choice("recipe", name, recipes)
    recipe, is_file = recipes[name], isinstance(changes, str | PathLike)
    source = changes if is_file else "The change of recipe"
    fields = read_yaml(Path(changes)) if isinstance(changes, str | PathLike) else changes or {}
    if not isinstance(fields, Mapping):
        raise InputError(f"{source} must hold fields, such as `seed: 1`.")
    fields = dict(fields)
    for field in ("architecture", "grounded_by"):
        if field in fields and has_base and hasattr(recipe, field):
            raise InputError(f"The recipe {name!r} takes its {field} from --base.")
    if seed is not None and fields.setdefault("seed", seed) != seed:
        raise InputError(f"--seed is {seed}, but {source} has the seed {fields['seed']}.")
    own = recipe.model_dump()
    if isinstance(recipe, Recipe) and isinstance(fields.get("memory"), dict):
        own["memory"] = recipe.memory.changed(fields.pop("memory"), source).model_dump()
    return validated(type(recipe), overlay(own, fields), source)
