"""The names that RoboMemArena gives its folders, files and arrays."""

import re
from pathlib import Path

from robomem.data.episode import Episode

CAMERA_ARRAYS = {"scene": "obs/agentview_rgb", "wrist": "obs/eye_in_hand_rgb"}
SEGMENT_NAME = re.compile(
    r"(?P<primitive>[^.].*)_(?P<order>\d+)_seed(?P<seed>\d+)_task(?P<task>[^.]+)\.hdf5"
)
_TASK_FOLDER = re.compile(r"[^_]+_(?P<title>.+)_dataset")
_CATEGORY_FOLDER = re.compile(r"Multi-(?:Object_)?(?P<category>.+)")
_MAX_NAME_BYTES = 80


def segment_path(episode: Episode, order: int, subtask: str) -> Path:
    task = _file_words(episode.task, "-")
    category = _file_words(episode.category or "other", "_").capitalize()
    stem = f"{task}_{_file_words(episode.title or episode.instruction, '_')}"
    name = f"{_file_words(subtask, '_')}_{order}_seed{episode.seed}_task{task}.hdf5"
    return Path(f"Multi-{category}", f"{stem}_dataset", "subtask_data", name)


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
