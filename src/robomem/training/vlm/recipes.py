"""Named ways to fine-tune a vision-language model as a planner. None of this needs torch."""

from pydantic import Field

from robomem.memory.prompt import PromptTemplate
from robomem.memory.strategies import MemorySettings
from robomem.models.vlm.settings import Views
from robomem.training.recipes import RECIPES, Recipe, Schedule


class VlmRecipe(Recipe):
    model: str = Field(min_length=1)  # a hub name or a folder
    views: Views = Views()
    prompt: PromptTemplate = PromptTemplate()
    constrained: bool = False  # to the subtasks of its training data
    lora_rank: int | None = Field(default=None, ge=1)  # None tunes the whole language model
    epochs: float | None = Field(default=None, gt=0)  # in place of the schedule's steps
    micro_batch: int = Field(default=2, ge=1)
    bf16: bool = True
    gradient_checkpointing: bool = True

    @property
    def names_cameras(self) -> bool:
        """If not, it takes all that the dataset has."""
        return self.views.cameras != Views().cameras


_MEMER, _PREDIMEM = RECIPES["memer"].memory, RECIPES["predimem"].memory
_SMOLVLM = VlmRecipe(
    name="smolvlm",
    model="HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    memory=MemorySettings(strategy="keyframes", window=3, merge_distance=5, capacity=8),
    keyframe_rule="subtask",
    views=Views(width=128, height=128),
    # Tokens are time, and a tuned model needs no explanations.
    prompt=PromptTemplate(system="", choices="", keyframes="Kept:", window="Now:"),
    constrained=True,
    lora_rank=16,
    bf16=False,  # few CPUs are faster in it
    gradient_checkpointing=False,
    decision_weight=1.0,
    nomination_weight=6.0,  # at their own rate, so short a run never learns to make one
    planner=Schedule(steps=200, batch_size=4, learning_rate=4e-4, save_every=20),
)

VLM_RECIPES = {
    recipe.name: recipe
    for recipe in (
        VlmRecipe(
            name="memer-7b",
            model="Qwen/Qwen2.5-VL-7B-Instruct",
            memory=_MEMER,
            keyframe_rule="subtask",
            views=Views(width=320, height=180),
            planner=Schedule(
                steps=4500, batch_size=256, learning_rate=6e-5, weight_decay=0, save_every=500
            ),
        ),
        VlmRecipe(
            name="predimem-8b",
            model="Qwen/Qwen3-VL-8B-Instruct",
            memory=_PREDIMEM,
            keyframe_rule="physical",
            predictive_weight=0.1,
            views=Views(stacked=False),
            epochs=2,
            planner=Schedule(steps=1, batch_size=64, learning_rate=1e-5, save_every=500),
        ),
        _SMOLVLM,
        # A small model is slow to learn to look. Examples of one frame and no goal are a fifth as
        # long, so it learns that first, and `smolvlm` goes on from there.
        _SMOLVLM.model_copy(
            update={
                "name": "smolvlm-warm-up",
                "memory": MemorySettings(strategy="none"),
                "keyframe_rule": None,
                "prompt": _SMOLVLM.prompt.model_copy(update={"goal": ""}),
                "micro_batch": 16,
                "planner": Schedule(steps=360, batch_size=16, learning_rate=8e-4, save_every=20),
            }
        ),
    )
}
