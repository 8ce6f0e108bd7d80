"""MemER's weight merging: (1 - alpha) * pretrained + alpha * fine-tuned."""

import shutil
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.models.checkpoint import DESCRIPTION_FILE, WEIGHTS_FILE, read_description

_PLANNER_IDENTITY = ("architecture", "cameras", "words", "subtasks")


def merge(pretrained: Path, finetuned: Path, alpha: float, out: Path) -> None:
    """Each checkpoint is a safetensors file, or a folder with a model.safetensors."""
    if not 0 <= alpha <= 1:
        raise InputError(f"--alpha must be from 0 to 1, not {alpha}.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is in use. Choose a new or empty folder.")
    if all((folder / DESCRIPTION_FILE).exists() for folder in (pretrained, finetuned)):
        _check_planners(pretrained, finetuned)
    (before, _), (after, metadata) = _read(pretrained), _read(finetuned)
    for name in sorted(before.keys() | after.keys()):
        shapes = [tuple(one[name].shape) if name in one else "absent" for one in (before, after)]
        if shapes[0] != shapes[1]:
            raise InputError(
                f"The checkpoints do not match: {name} is {shapes[0]} in {pretrained} and "
                f"{shapes[1]} in {finetuned}."
            )
    merged = {name: _blend(before[name], tensor, alpha) for name, tensor in after.items()}
    try:
        with atomic_path(out / WEIGHTS_FILE) as scratch:
            save_file(merged, scratch, metadata)
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot write to {out}: {error}") from error
    for name in (DESCRIPTION_FILE, "config.json"):
        if (finetuned / name).is_file():
            shutil.copyfile(finetuned / name, out / name)


def _check_planners(pretrained: Path, finetuned: Path) -> None:
    """Tensors of one shape can still stand for different words."""
    first, second = read_description(pretrained), read_description(finetuned)
    for field in _PLANNER_IDENTITY:
        if getattr(first, field) != getattr(second, field):
            raise InputError(
                f"{pretrained} and {finetuned} differ in their {field}. Merge a planner with the "
                "--base that it was fine-tuned from."
            )


def _read(checkpoint: Path) -> tuple[dict[str, torch.Tensor], dict[str, str] | None]:
    path = checkpoint / WEIGHTS_FILE if checkpoint.is_dir() else checkpoint
    with reading(path, SafetensorError), safe_open(path, "pt") as file:
        names = file.keys()
        return {name: file.get_tensor(name) for name in names}, file.metadata()


def _blend(before: torch.Tensor, after: torch.Tensor, alpha: float) -> torch.Tensor:
    if not after.is_floating_point():  # counters and indices have no average
        return after
    # lerp leaves a frozen weight exactly as it is.
    return torch.lerp(before.double(), after.double(), alpha).to(after.dtype)
