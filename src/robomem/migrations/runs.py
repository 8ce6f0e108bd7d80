"""Opens the runs that robomem 0.1 stored."""

from typing import Any

_LOST_WORKER = ("The worker process died", "No progress for")


def current_episode(line: dict[str, Any]) -> dict[str, Any]:
    """Only the reason told that an episode had lost its worker."""
    if line.get("outcome") == "error" and str(line.get("reason")).startswith(_LOST_WORKER):
        line = line | {"worker_lost": True}
    return line
