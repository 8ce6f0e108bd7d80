"""The episode store and the formats that people train on, behind one reader interface."""

from robomem.data.dataset import Dataset
from robomem.data.episode import Episode
from robomem.data.formats import open_dataset
from robomem.data.frame_cache import FrameCache

__all__ = ["Dataset", "Episode", "FrameCache", "open_dataset"]
