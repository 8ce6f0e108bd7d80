"""`robomem merge`."""

from pathlib import Path

import tyro

from robomem.core.extras import require_learn_extra


def main(
    pretrained: tyro.conf.Positional[Path],
    finetuned: tyro.conf.Positional[Path],
    *,
    out: Path,
    alpha: float = 0.8,
) -> None:
    """Write (1 - alpha) * pretrained + alpha * fine-tuned, weight by weight.

    Args:
        pretrained: A safetensors file, or a checkpoint folder with a model.safetensors.
        finetuned: Another, with the same tensors.
        out: A new folder for the merged checkpoint.
        alpha: The share of the fine-tuned weights.
    """
    require_learn_extra("Merging")
    from robomem.training.merge import merge

    merge(pretrained, finetuned, alpha, out)
    print(f"Checkpoint: {out.resolve()}")
