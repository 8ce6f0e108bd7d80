"""To be deleted once the store has dropped its import."""

from contextlib import nullcontext as drawing

__all__ = ["drawing"]
