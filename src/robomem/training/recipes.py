"""Named ways to train a planner or an executor, and the changes that a user may make to one."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import overlay, read_yaml
from robomem.core.validation import validated
from robomem.memory.settings import MemorySettings


class StrictModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Schedule(StrictModel):
    steps: int = Field(ge=1)
    batch_size: int = Field(default=48, ge=2)  # over all processes
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    save_every: int = Field(default=100, ge=1)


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
    if "architecture" in fields and has_base and hasattr(recipe, "architecture"):
        raise InputError(f"The recipe {name!r} takes its architecture from --base.")
    if seed is not None and fields.setdefault("seed", seed) != seed:
        raise InputError(f"--seed is {seed}, but {source} has the seed {fields['seed']}.")
    own = recipe.model_dump()
    memory = getattr(recipe, "memory", None)
    if isinstance(memory, MemorySettings) and isinstance(fields.get("memory"), dict):
        own["memory"] = memory.changed(fields.pop("memory"), source).model_dump()
    return validated(type(recipe), overlay(own, fields), source)
