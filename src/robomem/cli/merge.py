"""`robomem merge`."""

from pathlib import Path

import tyro

from robomem.api.merging import merge


def main(
    pretrained: tyro.conf.Positional[str],
    finetuned: tyro.conf.Positional[Path],
    *,
    out: Path,
    alpha: float = 0.8,
) -> None:
    """Write (1 - alpha) * pretrained + alpha * fine-tuned, weight by weight.

    Args:
        pretrained: A safetensors file, a checkpoint folder, or a Hugging Face model's name.
        finetuned: A file or folder with the same tensors, or a LoRA adapter for them.
        out: A new folder for the merged checkpoint.
        alpha: The share of the fine-tuned weights.
    """
    print(f"Checkpoint: {merge(pretrained, finetuned, out=out, alpha=alpha).resolve()}")
