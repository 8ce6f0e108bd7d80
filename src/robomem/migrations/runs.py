"""Opens the runs that robomem 0.1 stored."""

from typing import Any

_LOST_WORKER = ("The worker process died", "No progress for")


def current_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """One hash covered all of an agent's parts, so a user's own cannot be shown to be alike."""
    agent = settings.get("policy", {})
    match agent:
        case {"executor": str(executor), "file_sha256": str(digest)}:
            strategy = agent.get("kwargs", {}).get("memory", {}).get("strategy", "")
            if "digests" not in agent and (executor != "skills" or ":" in strategy):
                return settings | {"policy": agent | {"digests": {"all": digest}}}
    return settings


def current_episode(line: dict[str, Any]) -> dict[str, Any]:
    """Only the reason told that an episode had lost its worker."""
    if line.get("outcome") == "error" and str(line.get("reason")).startswith(_LOST_WORKER):
        line = line | {"worker_lost": True}
    return line
