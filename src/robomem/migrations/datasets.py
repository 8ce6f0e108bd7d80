"""Stores and HDF5 segments as earlier releases wrote them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def blocks_of_format_1(arrays: Mapping[str, Any], steps: int) -> dict[str, NDArray[np.float32]]:
    """An episode of format 1 has one array of snapshots. Cut it into today's blocks, if it does."""
    whole = arrays.get("snapshots", ())
    starts = range(0, len(whole), steps)
    return {f"snapshots/{start // steps:05d}": whole[start : start + steps] for start in starts}


def store_settings_as_begun(
    settings: dict[str, Any], saved: dict[str, Any], in_todays_words: Callable[[str], Any]
) -> dict[str, Any]:
    """Return `settings` in the words of the release that began a store, where they mean the same.

    So that store resumes, if it is asked for the same episodes.

    Args:
        settings: What this release would write to settings.json.
        saved: What is there.
        in_todays_words: Gives a saved task's definition as this release writes it, by its id.
    """
    same = {
        name: saved["tasks"][name]
        for name, task in settings["tasks"].items()
        if name in saved["tasks"] and in_todays_words(name) == task
    }
    return settings | {
        "format_version": saved["format_version"],
        "arrays": saved.get("arrays"),
        "versions": settings["versions"] | {"robomem": saved["versions"].get("robomem")},
        "tasks": settings["tasks"] | same,
    }


def keeps_its_rotation(attributes: Mapping[str, Any]) -> bool:
    """Whether an HDF5 segment is one of 0.1's, which hold whichever rotation vector was asked for.

    Those are read as they are. A segment of any later release says which rotation it holds.
    """
    return "num_segments" in attributes and "state_rotation" not in attributes
