"""The settings of training a planner. The defaults suit no task in particular."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from robomem.memory.settings import MemorySettings
from robomem.models.description import Architecture
from robomem.training.recipes import Schedule, StrictModel

_Weight = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Stage(StrictModel):
    """A `Schedule` whose length may be left to the size of the data."""

    steps: int | None = Field(default=None, ge=0)  # 0 keeps the weights of the base
    batch_size: int = Field(ge=2)
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    save_every: int = Field(default=100, ge=1)

    def schedule(self, usual_steps: float) -> Schedule:
        steps = self.steps or 100 * round(usual_steps / 100)
        return Schedule(**self.model_dump() | {"steps": steps})


class StackRecipe(StrictModel):
    """What `robomem train planner --changes` may change.

    Attributes:
        memory: The memory's settings.
        architecture: The encoder's `image_size`, `camera_sizes` and `channels`, the reader's
            `width`, and the number of `folds`. An encoder learns a small dataset by heart, so each
            fold has one, and the reader learns from features of episodes that their encoder has not
            seen. Thousands of episodes under many looks need only one.
        cameras: Those that it reads. By default, all.
        split: `varied` draws a store under a new look for every eight of the encoder's frames.
        detail: That at which stores are drawn. By default, their own.
        encoder: That stage's `steps`, `batch_size`, `learning_rate`, `weight_decay` and
            `save_every`. `steps: 0` keeps the encoder of `--base` as it is.
        forecast_weights: Those of the four rows of a forecast, in the encoder's loss.
        memory_alone: As `encoder`, for a memory of frames or text that has its own `loss`.
        planner: The same for the reader and the memory.
        new_reader: Take only the encoder of `--base`, and train a reader and memory from nothing.
        keyframe_rule: `subtask` takes keyframes from the labels, which suits any robot. `physical`
            is PrediMem's rule, which reads the hand's motion. Both add what is shown in a wait.
            `hindsight` takes the frames that turned out to be needed.
        predictive_weight: The weight of PrediMem's loss on the next frame: MSE + 1 - cosine.
        held_out: The share of episodes that are kept for scoring.
        validation_episodes: Episodes of each task to play at the end. 0 plays none.
    """

    name: str
    memory: MemorySettings
    architecture: Architecture = Architecture()
    cameras: tuple[str, ...] | None = Field(default=None, min_length=1)
    split: Literal["standard", "varied"] | None = None
    detail: Literal["fast", "full"] | None = None
    encoder: Stage = Stage(batch_size=32, learning_rate=4e-3, weight_decay=0.1)
    forecast_weights: tuple[_Weight, _Weight, _Weight, _Weight] = (1, 1, 1, 1)
    memory_alone: Stage = Stage(batch_size=8, learning_rate=4e-3, weight_decay=0.05)
    planner: Stage = Stage(batch_size=128, learning_rate=4e-3, weight_decay=0.05)
    new_reader: bool = False
    keyframe_rule: Literal["subtask", "physical", "hindsight"] = "subtask"
    predictive_weight: float = Field(default=0.0, ge=0)
    held_out: float = Field(default=0.1, ge=0, le=0.5)
    validation_episodes: int | None = Field(default=None, ge=0, le=50)
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        if self.memory.text:
            raise ValueError("for a text of the subtasks so far, use the memory `subtasks`")
        if self.memory.checkpoint:
            raise ValueError("to start from a checkpoint's weights, give it as --base")
        return self


def _recipe(name: str, strategy: str, predictive_weight: float = 0.0, **more: int) -> StackRecipe:
    memory = MemorySettings(strategy="short").changed({"strategy": strategy, **more})
    return StackRecipe(name=name, memory=memory, predictive_weight=predictive_weight)


DEFAULT_RECIPE = "recurrent"
STACK_RECIPES = {
    recipe.name: recipe
    for recipe in (
        _recipe(DEFAULT_RECIPE, "gru"),
        _recipe("memer", "memer"),
        _recipe("predimem", "predimem", predictive_weight=0.1),
        _recipe("tutorial", "memer"),
        _recipe("curator", "curator", capacity=64),
        _recipe("base", "predimem", merge_distance=0, capacity=64).model_copy(
            update={"keyframe_rule": "hindsight"}
        ),
        _recipe("retrieval", "retrieval"),
        _recipe("uniform", "uniform"),
        _recipe("no-history", "none"),
        _recipe("short-history", "short"),
        _recipe("long-history", "long"),
    )
}
