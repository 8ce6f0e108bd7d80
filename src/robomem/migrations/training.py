"""Weights and unfinished training that earlier releases stored."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from robomem.core.files import atomic_path, write_json
from robomem.core.json_files import read_json

_OLD_NAME, _NAME = "eyes", "vision_encoder"  # of the executor's vision encoder, and of its stage


def upgraded_names(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Format 1 of the executor had another name for its vision encoder."""
    return {re.sub(rf"\b{_OLD_NAME}\.", f"{_NAME}.", name): one for name, one in tensors.items()}


def upgrade_executor_folder(folder: Path) -> None:
    """Rename the first stage in a training folder. The settings go last, so this can be redone."""
    settings_file, journal = folder / "settings.json", folder / "losses.jsonl"
    settings = read_json(settings_file) if settings_file.is_file() else None
    recipe = settings.get("recipe") if isinstance(settings, dict) else None
    if not isinstance(recipe, dict) or _OLD_NAME not in recipe:
        return
    for state in folder.glob(f"{_OLD_NAME}-state.safetensors"):
        state.replace(folder / f"{_NAME}-state.safetensors")
    if journal.exists():
        old, new = (json.dumps({"stage": name})[1:-1].encode() for name in (_OLD_NAME, _NAME))
        with atomic_path(journal) as scratch:
            scratch.write_bytes(journal.read_bytes().replace(old, new))
    recipe[_NAME] = recipe.pop(_OLD_NAME)
    write_json(settings_file, settings)


def upgraded_soap_state(
    state: dict[str, Tensor], shape: torch.Size, longest_side: int
) -> dict[str, Tensor]:
    """Format 2 of the training state had other names, and took a convolution for a matrix.

    A convolution keeps its momentum and the mean size of its gradients, and finds its bases anew.
    """
    if len(shape) <= 2:
        return {k.replace("covariance", "GG").replace("basis", "Q"): v for k, v in state.items()}
    if state["exp_avg"].shape == shape:
        return state
    sides = {at: size for at, size in enumerate(shape) if size <= longest_side}
    return {
        "step": state["step"],
        "exp_avg": state["exp_avg"].reshape(shape),
        "exp_avg_sq": state["exp_avg_sq"].mean().expand(shape).clone(),
        **{f"GG_{at}": torch.zeros(size, size) for at, size in sides.items()},
        **{f"Q_{at}": torch.eye(size) for at, size in sides.items()},
    }
