"""The episode store and the formats that people train on, behind one reader interface."""

from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.formats import open_dataset
from robomem.data.frame_cache import FrameCache
from robomem.data.samples import Samples
from robomem.data.store import Store
from robomem.data.store.demonstration import Demonstration

__all__ = ["Dataset", "Demonstration", "Episode", "FrameCache", "Samples", "Store", "open_dataset"]
