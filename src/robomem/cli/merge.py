"""`robomem merge`."""

from robomem.api.merging import MergeOptions, merge


def main(options: MergeOptions) -> None:
    """Write (1 - alpha) * pretrained + alpha * fine-tuned, weight by weight."""
    print(f"Checkpoint: {merge(options).resolve()}")
