"""The episode store and the formats that people train on, behind one reader interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from robomem.data.episode import Episode

if TYPE_CHECKING:
    from robomem.data.dataset import Dataset
    from robomem.data.formats import open_dataset
    from robomem.data.frame_cache import FrameCache
    from robomem.data.samples import Samples
    from robomem.data.store import Store
    from robomem.data.store.demonstration import Demonstration

__all__ = ["Dataset", "Demonstration", "Episode", "FrameCache", "Samples", "Store", "open_dataset"]

# Loaded on first use, so that an evaluation's workers do without every format's library.
_MODULES = {
    "Dataset": "dataset",
    "Demonstration": "store.demonstration",
    "FrameCache": "frame_cache",
    "Samples": "samples",
    "Store": "store",
    "open_dataset": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'robomem.data' has no attribute {name!r}")
    return getattr(import_module(f"robomem.data.{_MODULES[name]}"), name)
