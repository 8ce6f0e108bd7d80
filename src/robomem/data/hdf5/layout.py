"""The names that RoboMemArena gives its folders, files and arrays."""

import re
from collections.abc import Sequence
from pathlib import Path

from robomem.core.conventions import ACTION_SIZE, STATE_SIZE
from robomem.core.errors import InputError
from robomem.data.dataset import Dataset
from robomem.data.episode import Episode

CAMERA_ARRAYS = {"scene": "obs/agentview_rgb", "wrist": "obs/eye_in_hand_rgb"}
# Some of the published names lack the order.
SEGMENT_NAME = re.compile(
    r"(?P<primitive>.+?)(?:_(?P<order>\d+))?_seed(?P<seed>\d+)_task(?P<task>[^.]+)\.hdf5"
)
NAME_FORM = "<primitive>_<order>_seed<seed>_task<id>.hdf5"
_TASK_FOLDER = re.compile(r"[^_]+_(?P<title>.+)_dataset")
_CATEGORY_FOLDER = re.compile(r"Multi-(?:Object_)?(?P<category>.+)")
_MAX_NAME_BYTES = 80


def segment_path(episode: Episode, order: int, subtask: str) -> Path:
    task = _file_words(episode.task, "-")
    category = _file_words(episode.category or "other", "_").capitalize()
    stem = f"{task}_{_file_words(episode.title or episode.instruction, '_')}"
    name = f"{_file_words(subtask, '_')}_{order}_seed{episode.seed}_task{task}.hdf5"
    return Path(f"Multi-{category}", f"{stem}_dataset", "subtask_data", name)


def is_full_trajectory(path: Path) -> bool:
    """Whether a file repeats a whole episode beside its segments."""
    return path.parent.name == "full_trajectory" or "_full_seed" in path.name


def scene_and_wrist(dataset: Dataset, cameras: Sequence[str]) -> list[str]:
    """Other camera names do not say which view is which, so they must be given in order."""
    known = set(CAMERA_ARRAYS) <= set(dataset.cameras)
    if len(cameras) != len(CAMERA_ARRAYS) and (cameras or not known):
        raise InputError(
            "RoboMemArena's formats hold a scene camera and a wrist camera. Name them, in that "
            f"order, with --cameras. Choose from: {', '.join(dataset.cameras) or 'none'}."
        )
    return list(cameras or CAMERA_ARRAYS)


def check_one_arm(episode: Episode) -> None:
    widths = episode.states.shape[1], episode.actions.shape[1]
    if widths != (STATE_SIZE, ACTION_SIZE):
        raise InputError(
            f"RoboMemArena's formats hold states of {STATE_SIZE} numbers and actions of "
            f"{ACTION_SIZE}, but {episode.name} has {widths[0]} and {widths[1]}."
        )


def title_and_category(segment: Path) -> tuple[str, str]:
    """What the folders above a segment say of its task; "" where they say nothing."""
    task_folder = segment.absolute().parent.parent
    title = _TASK_FOLDER.fullmatch(task_folder.name)
    category = _CATEGORY_FOLDER.fullmatch(task_folder.parent.name)
    return (
        title["title"].replace("_", " ") if title else "",
        category["category"].lower() if category else "",
    )


def _file_words(text: str, separator: str) -> str:
    words = separator.join(re.findall(r"[^\W_]+", text.lower()))
    return words.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "unlabelled"
