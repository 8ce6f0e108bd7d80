"""Named ways to fine-tune a vision-language model as a planner. None of this needs torch."""

from typing import Literal, Self

from pydantic import Field, model_validator

from robomem.core.validation import added_field
from robomem.memory.prompt import PromptTemplate
from robomem.memory.settings import PRESETS, MemorySettings
from robomem.models.vlm.settings import ProjectorShape, Views
from robomem.training.recipes import Schedule, StrictModel


class Mistakes(StrictModel):
    """What training imitates of a planner's own errors, so that they do not compound."""

    drop: float = Field(default=0.0, ge=0, le=1)  # of keyframes
    shift: float = Field(default=0.0, ge=0, le=1)  # of keyframes, by one frame
    add: float = Field(default=0.0, ge=0, le=1)  # of all frames, as needless keyframes
    stall: float = Field(default=0.0, ge=0, le=1)  # of subtasks, which begin with a frozen view


class RecipeViews(Views):
    cameras: tuple[str, ...] = ()  # all that the dataset has


class ProjectorRecipe(StrictModel):
    shape: ProjectorShape = ProjectorShape(channels=32)
    schedule: Schedule = Schedule(
        steps=4000, batch_size=128, learning_rate=1.5e-3, weight_decay=0.1, save_every=500
    )
    episode_share: float = Field(default=0.6, gt=0, lt=1)  # the language model gets the others
    frames: int = Field(default=45_000, ge=1)  # about the most that it learns from, and caches
    dropout: float = Field(default=0.2, ge=0, lt=1)
    noise: float = Field(default=0.3, ge=0)


class VlmRecipe(StrictModel):
    """What `--changes` may change for a vision-language planner. Its vision tower is frozen.

    These fields make training on a CPU fast enough, and most depart from the papers.

    Attributes:
        language_layers: Keep only the first layers. The cut model cannot write free text.
        projector: Turn an early layer's patches of all cameras into one token. SmolVLM only.
            `--cache` holds its training frames, which take 5 GB with two cameras.
        terse: Use no chat template, and replies of about five tokens. SmolVLM only.
        constrained: Take the loss only on the choices of the replies' grammar.
        pack: Lay calls out as one prefix tree, with the same loss as separate prompts.
        retell: Where the prompt alone settles the plan, show an episode under other prompts, so
            that the same pours are followed by another pour or by the end, as the count says.
        frame_weight: Make each frame predict the subtasks to come, with a head that is dropped
            afterwards.
        wide_nominations: Nominate both frames that a keyframe falls between, or neither is kept.
        label_horizon: Label a frame with a later subtask, since a planner that repeats a finished
            skill stalls for good.
    """

    name: str
    memory: MemorySettings
    planner: Schedule
    keyframe_rule: Literal["subtask", "physical"] | None = None
    predictive_weight: float = Field(default=0.0, ge=0)
    # How much more often a call is drawn near a change of subtask, and with a keyframe to nominate.
    decision_weight: float = Field(default=1.0, gt=0)
    nomination_weight: float = Field(default=1.0, gt=0)
    balanced: bool = False  # a long wait is drawn no more often than one motion
    mistakes: Mistakes = Mistakes()
    seed: int = Field(default=0, ge=0)
    model: str = Field(min_length=1)  # a hub name or a folder
    views: RecipeViews = RecipeViews()
    prompt: PromptTemplate = PromptTemplate()
    constrained: bool = False  # to the subtasks of its training data
    lora_rank: int | None = Field(default=None, ge=1)  # None tunes the whole language model
    epochs: float | None = Field(default=None, gt=0)  # in place of the schedule's steps
    micro_batch: int = Field(default=2, ge=1)
    bf16: bool | None = True  # None: only if the processor has instructions for it
    gradient_checkpointing: bool = True
    terse: bool = added_field(False)
    projector: ProjectorRecipe | None = added_field(None)  # None keeps the model's own
    language_layers: int | None = added_field(None, ge=1)  # the first so many, or all
    soap: bool = added_field(False)  # in place of AdamW
    # Calls in one row, which share their goal and keyframes, and the episodes that they come from.
    pack: int = added_field(1, ge=1)
    episodes_per_pack: int = added_field(1, ge=1)
    retell: bool = added_field(False)  # also show an episode's frames under other prompts
    wide_nominations: bool = added_field(False)  # of both frames that a keyframe falls between
    label_horizon: int = added_field(0, ge=0)  # a frame gets the subtask of this many frames later
    frame_weight: float = added_field(0.0, ge=0)  # of forecasting the subtasks at every image shown
    feature_noise: float = added_field(0.0, ge=0)

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.memory.takes_nominations and self.keyframe_rule is None:
            raise ValueError("keyframe memory needs a keyframe_rule: subtask or physical")
        if self.terse and not self.constrained:
            raise ValueError("terse replies must be constrained")
        for part in ("projector", "language_layers", "soap"):
            if getattr(self, part) and not self.lora_rank:
                raise ValueError(f"{part} goes with a lora_rank")
        if self.episodes_per_pack > self.pack:
            raise ValueError("episodes_per_pack must be at most pack")
        if self.retell and self.episodes_per_pack == 1:
            raise ValueError("retell needs episodes_per_pack of 2 or more")
        return self


_MEMER, _PREDIMEM = (MemorySettings(**PRESETS[name]) for name in ("memer", "predimem"))
_MEMER_VLM = VlmRecipe(
    name="memer-vlm",
    model="HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    memory=MemorySettings(strategy="keyframes", window=5, merge_distance=5, capacity=8),
    keyframe_rule="subtask",
    views=RecipeViews(stacked=False, width=96, height=96),
    prompt=PromptTemplate(
        system="", goal="{instruction}", choices="", keyframes="", window="\n", separator=""
    ),
    constrained=True,
    terse=True,
    projector=ProjectorRecipe(),
    language_layers=4,
    soap=True,
    lora_rank=8,
    bf16=None,
    gradient_checkpointing=False,
    pack=20,
    episodes_per_pack=3,
    micro_batch=20,
    retell=True,
    wide_nominations=True,
    label_horizon=1,
    frame_weight=1.0,
    feature_noise=0.3,
    decision_weight=4.0,
    nomination_weight=1.5,
    balanced=True,
    # Each spoilt keyframe makes a count harder to read, and there are few steps to learn it in.
    mistakes=Mistakes(drop=0.01, shift=0.3, add=0.003, stall=0.5),
    planner=Schedule(steps=2400, batch_size=60, learning_rate=2e-3, save_every=100),
)
_MEMER_7B = VlmRecipe(
    name="memer-7b",
    model="Qwen/Qwen2.5-VL-7B-Instruct",
    memory=_MEMER,
    keyframe_rule="subtask",
    views=RecipeViews(width=320, height=180),
    label_horizon=2,
    pack=2,
    planner=Schedule(
        steps=4500, batch_size=256, learning_rate=6e-5, weight_decay=0, save_every=500
    ),
)

VLM_RECIPES = {
    recipe.name: recipe
    for recipe in (
        _MEMER_VLM,
        _MEMER_VLM.model_copy(
            update={
                "name": "predimem-vlm",
                "memory": _PREDIMEM.model_copy(update={"merge_distance": 2}),
                "keyframe_rule": "physical",
                "predictive_weight": 0.1,
                "nomination_weight": 1.0,
            }
        ),
        _MEMER_7B,
        _MEMER_7B.model_copy(
            update={
                "name": "memer-7b-lora",
                "lora_rank": 16,
                "pack": 1,
                "micro_batch": 1,
                "planner": _MEMER_7B.planner.model_copy(update={"learning_rate": 2e-4}),
            }
        ),
        VlmRecipe(
            name="predimem-8b",
            model="Qwen/Qwen3-VL-8B-Instruct",
            memory=_PREDIMEM,
            keyframe_rule="physical",
            predictive_weight=0.1,
            views=RecipeViews(stacked=False),
            prompt=PromptTemplate(
                system=PromptTemplate().system.replace("current_subtask", "current_primitive"),
                subtask_key="current_primitive",
            ),
            epochs=2,
            pack=2,
            planner=Schedule(
                steps=1, batch_size=64, learning_rate=1e-5, weight_decay=0, save_every=500
            ),
        ),
    )
}
