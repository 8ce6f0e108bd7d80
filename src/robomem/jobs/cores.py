"""How many workers to start when the user does not say."""

import os

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()

DEFAULT_WORKERS = min(_USABLE or 1, 8)
