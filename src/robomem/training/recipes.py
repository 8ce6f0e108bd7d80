"""Named ways to train a planner, and the changes that a user may make to one."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from robomem.core.errors import InputError, invalid_file, unknown_choice
from robomem.core.files import read_yaml
from robomem.memory.strategies import MemorySettings
from robomem.models.checkpoint import Architecture


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Schedule(_Strict):
    steps: int = Field(ge=1)
    batch_size: int = Field(default=48, ge=2)
    learning_rate: float = Field(default=2e-3, gt=0)
    save_every: int = Field(default=100, ge=1)


class Mistakes(_Strict):
    """What training imitates of a planner's own errors, so that they do not compound."""

    drop: float = Field(default=0.15, ge=0, le=1)  # of keyframes, but never the last evidence
    shift: float = Field(default=0.4, ge=0, le=1)  # of keyframes, by one frame
    add: float = Field(default=0.01, ge=0, le=1)  # of all frames, as needless keyframes
    stall: float = Field(default=0.25, ge=0, le=1)  # of subtasks, which begin with a frozen view
    feature_noise: float = Field(default=0.15, ge=0)


class Recipe(_Strict):
    name: str
    memory: MemorySettings
    planner: Schedule = Schedule(steps=4000, learning_rate=1.5e-3)
    # A recipe with an encoder schedule starts from nothing. The others fine-tune a base.
    encoder: Schedule | None = None
    architecture: Architecture = Architecture()
    keyframe_rule: Literal["subtask", "physical"] | None = None
    predictive_weight: float = Field(default=0.0, ge=0)
    decision_weight: float = Field(default=4.0, gt=0)
    mistakes: Mistakes = Mistakes()
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check_keyframe_rule(self) -> Self:
        if self.memory.strategy == "keyframes" and self.keyframe_rule is None:
            raise ValueError("keyframe memory needs a keyframe_rule: subtask or physical")
        return self


_MEMER = MemorySettings(strategy="keyframes", window=8, merge_distance=5, capacity=8)
# Physical keyframes come two seconds apart or less: a longer distance chains them into one.
_PREDIMEM = MemorySettings(strategy="keyframes", window=5, merge_distance=1, capacity=None)

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            name="base",
            memory=MemorySettings(strategy="short"),
            encoder=Schedule(steps=7000, batch_size=64, learning_rate=3e-3, save_every=200),
            planner=Schedule(steps=3000),
        ),
        Recipe(name="no-history", memory=MemorySettings(strategy="none")),
        Recipe(name="short-history", memory=MemorySettings(strategy="short")),
        Recipe(name="long-history", memory=MemorySettings(strategy="long")),
        Recipe(name="uniform", memory=MemorySettings(strategy="uniform")),
        Recipe(name="memer", memory=_MEMER, keyframe_rule="subtask"),
        Recipe(name="predimem", memory=_PREDIMEM, keyframe_rule="physical", predictive_weight=0.1),
        Recipe(
            name="tutorial",
            memory=_MEMER,
            keyframe_rule="subtask",
            encoder=Schedule(steps=400, learning_rate=3e-3),
            planner=Schedule(steps=500),
        ),
    )
}


def choose_recipe(name: str, changes_file: Path | None = None) -> Recipe:
    """A named recipe, with the fields that a YAML file gives in place of its own."""
    if name not in RECIPES:
        raise unknown_choice("recipe", name, RECIPES)
    if changes_file is None:
        return RECIPES[name]
    changes = read_yaml(changes_file)
    if not isinstance(changes, dict):
        raise InputError(f"{changes_file} must hold fields, such as `planner: {{steps: 3000}}`.")
    if "architecture" in changes and RECIPES[name].encoder is None:
        raise InputError(f"The recipe {name!r} takes its architecture from --base.")
    try:
        return Recipe.model_validate(_overlay(RECIPES[name].model_dump(), changes))
    except ValidationError as error:
        raise invalid_file(changes_file, error) from error


def _overlay(value: Any, change: Any) -> Any:
    if isinstance(value, dict) and isinstance(change, dict):
        return value | {key: _overlay(value.get(key), new) for key, new in change.items()}
    return change
