"""`robomem.merge`"""

from pathlib import Path
from typing import Annotated, Any

from robomem.core.extras import require_extra
from robomem.core.options import Flag, Options, UserPath, keywords


class MergeOptions(Options):
    pretrained: Annotated[Any, Flag("PRETRAINED", is_positional=True)]
    """A safetensors file, a checkpoint folder, or a Hugging Face model's name."""
    finetuned: Annotated[UserPath, Flag("FINETUNED", is_positional=True)]
    """A file or folder with the same tensors, or a LoRA adapter for them."""
    out: Annotated[UserPath, Flag("FOLDER")]
    """A new folder for the merged checkpoint."""
    alpha: float = 0.8
    """The share of the fine-tuned weights."""


@keywords("pretrained", "finetuned")
def merge(options: MergeOptions) -> Path:
    """Write (1 - alpha) * pretrained + alpha * fine-tuned, weight by weight, as MemER does.

    Returns:
        The merged checkpoint's folder.
    """
    require_extra("learn", "Merging")
    from robomem.training import merge as merging

    named = options.pretrained
    start = named if isinstance(named, str) else Path(named).expanduser()
    merging.merge(start, options.finetuned, options.alpha, options.out)
    return options.out
