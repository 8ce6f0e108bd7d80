"""A dataset's steps as training samples, for PyTorch's DataLoader."""

from robomem.data.samples.samples import Samples

__all__ = ["Samples"]
