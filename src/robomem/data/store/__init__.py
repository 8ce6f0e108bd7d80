"""robomem's own format: simulator states, from which frames are drawn on demand."""

from robomem.data.store.description import is_store
from robomem.data.store.reader import Store

__all__ = ["Store", "is_store"]
