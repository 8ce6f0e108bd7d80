"""What a store says of itself in settings.json, and where it keeps its episodes."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError
from robomem.core.json_files import read_json
from robomem.core.validation import validated
from robomem.data.dataset import warn_of_ignored
from robomem.data.origin import Origin
from robomem.data.store.demonstration import ARRAYS
from robomem.migrations.datasets import store_settings_as_begun

if TYPE_CHECKING:  # reading arrays needs no simulator
    from robomem.tasks.conditions import Conditions
    from robomem.tasks.definition import Task

KIND = "dataset"
# 2 has snapshots in blocks, and may have dials and conditions. It can hold episodes of format 1.
FORMAT_VERSION = 2
DESCRIPTION_FILE, SUMMARY_FILE = "settings.json", "summary.json"
_OF_THE_FORMAT = ("robomem", "format_version", "fps", "arrays")
_EPISODE_FILE = re.compile(r"task-(.+)/seed-(\d{6}|[1-9]\d{6,})\.npz")


def describe_store(tasks: Sequence["Task"], conditions: "Conditions") -> dict[str, Any]:
    """A store keeps its tasks, with their dials, so that it outlives changes to them."""
    if len({task.robot.name for task in tasks}) > 1:
        raise InputError(
            "A store holds tasks of one arm, of two, or in a house. Give each a folder."
        )
    return {
        "format_version": FORMAT_VERSION,
        "fps": CONTROL_HZ,
        "versions": {name: version(name) for name in ("robomem", "mujoco")},
        "arrays": ARRAYS,
        "tasks": {task.id: task.model_dump(mode="json") for task in tasks},
        **({} if conditions.is_plain else {"conditions": conditions.model_dump(mode="json")}),
    }


def as_begun(description: dict[str, Any], root: Path) -> dict[str, Any]:
    """What to compare with the settings of a store that an earlier release may have begun."""
    try:
        begun, saved = read_description(root), read_json(root / DESCRIPTION_FILE)
        return store_settings_as_begun(
            description, saved, lambda name: begun.task(name).model_dump(mode="json")
        )
    except InputError:  # claiming the folder says what is wrong with it
        return description


def read_description(root: Path) -> Origin:
    content = read_json(path := root / DESCRIPTION_FILE)
    if not isinstance(content, dict) or content.get("robomem") != KIND:
        raise InputError(f"{path} does not describe a dataset that `robomem generate` made.")
    if content.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} is of format version {content.get('format_version')}, and this robomem reads "
            f"up to {FORMAT_VERSION}. Upgrade robomem."
        )
    own = {name: content.pop(name, {}) for name in ("tasks", "conditions", "versions")}
    generation = {name: value for name, value in content.items() if name not in _OF_THE_FORMAT}
    return validated(Origin, own | {"generation": generation}, path)


def episode_path(root: Path, task: str, seed: int) -> Path:
    return root / f"episodes/task-{task}/seed-{seed:06d}.npz"


def episodes_on_disk(root: Path, tasks: Collection[str]) -> list[tuple[str, int]]:
    """The task and seed of each episode, in the order of `tasks` and then by seed."""
    seeds, strangers = defaultdict(list), []
    folder = root / "episodes"
    for path in (*folder.glob("[!.]*.npz"), *folder.glob("*/[!.]*")):
        name = _EPISODE_FILE.fullmatch(path.relative_to(folder).as_posix())
        if name and name[1] in tasks:
            seeds[name[1]].append(int(name[2]))
        else:
            strangers.append(path)
    form = "episodes/task-ID/seed-NNNNNN.npz"
    warn_of_ignored(strangers, f"a store holds {form}, of the tasks in its {DESCRIPTION_FILE}")
    return [(task, seed) for task in tasks for seed in sorted(seeds[task])]


def is_store(root: Path) -> bool:
    return (root / DESCRIPTION_FILE).exists() and any(root.glob("episodes/task-*/seed-*.npz"))
