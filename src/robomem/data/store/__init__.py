"""robomem's own format: simulator states, from which frames are drawn on demand."""

from robomem.data.store.reader import (
    KIND,
    SUMMARY_FILE,
    Store,
    describe_store,
    episode_path,
    is_store,
)

__all__ = ["KIND", "SUMMARY_FILE", "Store", "describe_store", "episode_path", "is_store"]
