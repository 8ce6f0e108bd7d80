"""One token for all the cameras of a frame, in place of the model's own many for each picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from robomem.core.conventions import Image
from robomem.core.errors import InputError
from robomem.models.checkpoint import DESCRIPTION_FILE
from robomem.models.small_models import load_tensors
from robomem.models.vlm.inputs import VlmInputs
from robomem.models.vlm.settings import PROJECTOR_FILE, ProjectorShape, Views, VlmSettings

# About the size of SmolVLM's own image tokens. Smaller ones are drowned by its first layers.
_TOKEN_SCALE = 6.0


class Projector(nn.Module):
    """`summarize` is trained first and then frozen. `embed` is trained with the language model."""

    def __init__(self, inputs: VlmInputs, shape: ProjectorShape, views: Views) -> None:
        super().__init__()
        check_projector(inputs, shape)
        tower, self.shape = inputs.config.vision_config, shape
        sides = (side // tower.patch_size for side in views.blank()[0].shape[:2])
        patches = len(views.blank()) * next(sides) * next(sides)
        width = len(shape.layers) * tower.hidden_size
        # Of the training frames. The mean of each place takes the background away.
        self.register_buffer("mean", torch.zeros(patches, width))
        self.register_buffer("spread", torch.ones(width))
        self.each_patch = nn.Linear(width, shape.channels)
        self.all_patches = nn.Sequential(
            nn.Flatten(),
            nn.Linear(patches * shape.channels, shape.hidden),
            nn.GELU(),
            nn.Linear(shape.hidden, shape.features),
            nn.LayerNorm(shape.features, elementwise_affine=False),
        )
        self.token = nn.Linear(shape.features, inputs.config.get_text_config().hidden_size)

    def summarize(self, patches: Tensor, dropout: Tensor | float = 1.0) -> Tensor:
        """From (frames, patches, width) to (frames, features), which have a variance of 1."""
        channels = self.each_patch((patches.to(self.mean) - self.mean) / self.spread)
        return self.all_patches(dropout * functional.gelu(channels))

    def embed(self, features: Tensor) -> Tensor:
        return _TOKEN_SCALE * self.token(features)


def load_projector(inputs: VlmInputs, settings: VlmSettings, folder: Path) -> Projector | None:
    """The projector in a checkpoint folder, if the settings have one."""
    if settings.projector is None:
        return None
    if not (folder / PROJECTOR_FILE).is_file():
        raise InputError(
            f"The planner's settings name a projector, and {folder} has no {PROJECTOR_FILE}."
        )
    projector = Projector(inputs, settings.projector, settings.views)
    load_tensors(projector, folder / PROJECTOR_FILE, DESCRIPTION_FILE)
    return projector


def check_projector(inputs: VlmInputs, shape: ProjectorShape) -> None:
    if inputs.config.model_type != "smolvlm":
        raise InputError(
            f"A projector reads SmolVLM's vision tower, and {inputs.name} is a "
            f"{inputs.config.model_type}. Choose a recipe without one, such as memer-7b-lora."
        )
    depth = inputs.config.vision_config.num_hidden_layers
    if max(shape.layers) > depth:
        raise InputError(
            f"The projector reads layer {max(shape.layers)}, and the vision tower of "
            f"{inputs.name} has layers 0 to {depth}."
        )


@torch.no_grad()
def tower_patches(inputs: VlmInputs, model: Any, pictures: Image, layers: Sequence[int]) -> Tensor:
    """From (frames, pictures, height, width, 3) to (frames, patches, the layers side by side)."""
    pixels = torch.from_numpy(pictures).to(model.device).flatten(0, 1) / 255
    processor = inputs.image_processor
    mean, spread = pixels.new_tensor([processor.image_mean, processor.image_std])
    pixels = ((pixels - mean) / spread).permute(0, 3, 1, 2).to(model.dtype)
    states = model.model.vision_model(pixels, output_hidden_states=True).hidden_states
    normed = [functional.layer_norm(states[at], states[at].shape[-1:]) for at in layers]
    return torch.cat(normed, -1).unflatten(0, pictures.shape[:2]).flatten(1, 2).half()
