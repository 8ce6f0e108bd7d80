"""Named ways to train an executor."""

from pydantic import BaseModel, ConfigDict, Field

from robomem.core.validation import added_field
from robomem.models.flow.checkpoint import FLOW, FlowArchitecture
from robomem.training.recipes import Schedule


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
    # The whole network learns from pixels. Then the expert alone does, which is far quicker.
    vision_encoder: Schedule = Schedule(
        steps=12000, batch_size=64, learning_rate=2e-3, save_every=250
    )
    expert: Schedule | None = Schedule(
        steps=12000, batch_size=256, learning_rate=1e-3, save_every=1000
    )
    reuse: int = added_field(2, ge=1)  # how often an image is used, on average, once it is read
    soap: bool = added_field(False)  # in place of AdamW
    augmented_share: float = added_field(0.0, ge=0, le=1)  # of images: relit, warped and blotched
    # How much more often an example is drawn just before the gripper closes or opens.
    delicate_weight: float = Field(default=2.5, gt=0)
    # These two need a pointer. The first is of a loss on foretelling the way to the hand's goal.
    goal_weight: float = added_field(0.0, ge=0)
    # How many metres under that goal the named thing may be, as a mug is under a pour. Leave it at
    # 0 until the pointer has found the camera's projection.
    goal_depth: float = added_field(0.0, ge=0)
    seed: int = Field(default=0, ge=0)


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
            vision_encoder=Schedule(
                steps=6000, batch_size=128, learning_rate=2.5e-3, save_every=250
            ),
            expert=None,
            reuse=4,
            soap=True,
            augmented_share=0.5,
        ),
    )
}
