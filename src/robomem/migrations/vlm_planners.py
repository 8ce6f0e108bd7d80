"""Opens the vision-language planners that the first release trained."""

from typing import Any


def current_description(content: dict[str, Any]) -> dict[str, Any]:
    """Its models learnt to escape what is not ASCII. Its checkpoints alone have no provenance."""
    if content["format_version"] == 1 and "training" not in content:
        return content | {"prompt": content.get("prompt", {}) | {"ascii_replies": True}}
    return content
