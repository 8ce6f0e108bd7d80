"""Named ways to train an executor."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from robomem.core.errors import InputError
from robomem.core.validation import added_field
from robomem.models.flow.checkpoint import FLOW, ExecutorDescription, FlowArchitecture
from robomem.training.recipes import Schedule

_ALIGNERS = Schedule(steps=1800, batch_size=64, learning_rate=4e-3, save_every=500)
_OF_A_POINTER = ("pointer", "blanked_share", "table_shift")


class ExecutorRecipe(BaseModel):
    """What `robomem train executor --changes` may change.

    An example is `{vision_encoder: {steps: 3000}, stride: 1, architecture: {horizon: 16}}`. The
    recipe `flow` suits any robot and a few tasks. `flow-large` is for hundreds of tasks, and needs
    a fixed first camera and the hand's position in the state. A `--base` keeps its own
    architecture. A pause before a motion is not trained on, since a policy with no memory cannot
    time it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    architecture: FlowArchitecture = FlowArchitecture()
    stride: int = Field(default=5, ge=1)  # steps from one example to the next
    # Any pointer learns first. It may be null with a `--base`, whose pointer is then kept.
    pointer: Schedule | None = added_field(
        Schedule(steps=1000, batch_size=64, learning_rate=1e-3, save_every=250)
    )
    # The whole policy learns from pixels. Then the expert alone does, which is far quicker.
    vision_encoder: Schedule = Schedule(
        steps=12000, batch_size=64, learning_rate=2e-3, save_every=250
    )
    expert: Schedule | None = Schedule(
        steps=12000, batch_size=256, learning_rate=1e-3, save_every=1000
    )
    # Of networks that undo a knock to a camera. They learn last. A base's learn again, unless this
    # is given as null.
    aligners: Schedule | None = added_field(None)
    reuse: int = added_field(2, ge=1)  # how often an image is used, on average, once it is read
    soap: bool = added_field(False)  # in place of AdamW
    augmented_share: float = added_field(0.0, ge=0, le=1)  # of images: relit, warped and blotched
    # How much more often an example is drawn just before the gripper closes or opens.
    delicate_weight: float = Field(default=2.5, gt=0)
    # A policy learns to go on as it has begun, and then ignores its pointer. Against that: how much
    # more often an example is drawn as a subtask's motion begins, and while the goal is far, the
    # share of images that are blanked and the most metres by which the whole table seems to move.
    start_weight: float = added_field(1.0, gt=0)
    blanked_share: float = added_field(0.0, ge=0, le=1)
    table_shift: float = added_field(0.0, ge=0)
    seed: int = Field(default=0, ge=0)

    def settled(self, base: ExecutorDescription | None) -> Self:
        """With what a base fixes. Its aligners would twist the images of another camera."""
        fixed: dict[str, object] = {"architecture": base.architecture} if base else {}
        if base and base.is_aligned and "aligners" not in self.model_fields_set:
            fixed["aligners"] = _ALIGNERS
        recipe, named = self.model_copy(update=fixed), EXECUTOR_RECIPES.get(self.name, self)
        if recipe.architecture.pointer and not (recipe.pointer or base):
            raise InputError("A new pointer must learn: `pointer` may be null only with a --base.")
        for field in () if recipe.architecture.pointer else _OF_A_POINTER:
            if getattr(recipe, field) not in (None, 0, getattr(named, field)):
                raise InputError(f"{field} needs an architecture with a pointer.")
        return recipe


EXECUTOR_RECIPES = {
    recipe.name: recipe
    for recipe in (
        ExecutorRecipe(name=FLOW),
        ExecutorRecipe(
            name="flow-large",
            architecture=FlowArchitecture(
                channels=32, keypoints=24, blocks=1, keypoint_features=4, pointer=True, width=256
            ),
            stride=3,
            pointer=Schedule(steps=5000, batch_size=64, learning_rate=4e-3, save_every=500),
            vision_encoder=Schedule(
                steps=6000, batch_size=128, learning_rate=2.5e-3, save_every=250
            ),
            expert=None,
            aligners=_ALIGNERS,
            reuse=4,
            soap=True,
            augmented_share=0.5,
            start_weight=3,
            blanked_share=0.3,
            table_shift=0.15,
        ),
    )
}
