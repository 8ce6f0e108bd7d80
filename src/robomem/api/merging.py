"""`robomem.merge`"""

from os import PathLike
from pathlib import Path

from robomem.core.extras import require_extra


def merge(
    pretrained: str | PathLike[str],
    finetuned: str | PathLike[str],
    *,
    out: str | PathLike[str],
    alpha: float = 0.8,
) -> Path:
    """Write (1 - alpha) * pretrained + alpha * fine-tuned, weight by weight, as MemER does.

    Args:
        pretrained: A safetensors file, a checkpoint folder, or a Hugging Face model's name.
        finetuned: A file or folder with the same tensors, or a LoRA adapter for them.
        out: A new folder for the merged checkpoint.
        alpha: The share of the fine-tuned weights.

    Returns:
        The merged checkpoint's folder.
    """
    require_extra("learn", "Merging")
    from robomem.training import merge as merging

    folder = Path(out).expanduser()
    start = pretrained if isinstance(pretrained, str) else Path(pretrained).expanduser()
    merging.merge(start, Path(finetuned).expanduser(), alpha, folder)
    return folder
