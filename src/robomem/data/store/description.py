"""What a store says of itself in settings.json, and where it keeps its episodes."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PositiveFloat, ValidationError

from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError, invalid_file
from robomem.core.json_files import JsonFile, read_json
from robomem.data.store.demonstration import ARRAYS

if TYPE_CHECKING:  # reading arrays needs no simulator
    from robomem.tasks.conditions import Conditions
    from robomem.tasks.definition import Task

KIND = "dataset"
# 2 has snapshots in blocks, and may have dials and conditions. It can hold episodes of format 1.
FORMAT_VERSION = 2
DESCRIPTION_FILE, SUMMARY_FILE = "settings.json", "summary.json"


class Description(JsonFile):
    fps: PositiveFloat
    versions: dict[str, str]
    tasks: dict[str, dict[str, Any]]
    conditions: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)

    def task(self, task_id: str, root: Path) -> "Task":
        from robomem.tasks.definition import Task

        try:
            return Task.model_validate(self.tasks[task_id])
        except ValidationError as error:
            raise invalid_file(f"Task {task_id} of {root / DESCRIPTION_FILE}", error) from error

    def recorded_conditions(self, root: Path) -> "Conditions":
        from robomem.tasks.conditions import Conditions

        try:
            return Conditions.model_validate(self.conditions)
        except ValidationError as error:
            raise invalid_file(root / DESCRIPTION_FILE, error) from error


def describe_store(tasks: Sequence["Task"], conditions: "Conditions") -> dict[str, Any]:
    """A store keeps its tasks, with their dials, so that it outlives changes to them."""
    if len({task.arms for task in tasks}) > 1:
        raise InputError("A store holds tasks of one arm or of two. Give each kind a folder.")
    return {
        "format_version": FORMAT_VERSION,
        "fps": CONTROL_HZ,
        "versions": {name: version(name) for name in ("robomem", "mujoco")},
        "arrays": ARRAYS,
        "tasks": {task.id: task.model_dump(mode="json") for task in tasks},
        **({} if conditions.is_default else {"conditions": conditions.model_dump(mode="json")}),
    }


def as_begun(description: dict[str, Any], root: Path) -> dict[str, Any]:
    """`description` in the words of the robomem that began this folder, where they mean the same.

    So a store of an earlier release resumes, if it was asked for the same episodes.
    """
    try:
        begun, saved = read_description(root), read_json(root / DESCRIPTION_FILE)
        same = {
            name: begun.tasks[name]
            for name, task in description["tasks"].items()
            if name in begun.tasks and begun.task(name, root).model_dump(mode="json") == task
        }
    except InputError:  # claiming the folder says what is wrong with it
        return description
    return description | {
        "format_version": saved["format_version"],
        "arrays": saved.get("arrays"),
        "versions": description["versions"] | {"robomem": begun.versions.get("robomem")},
        "tasks": description["tasks"] | same,
    }


def read_description(root: Path) -> Description:
    content = read_json(path := root / DESCRIPTION_FILE)
    if not isinstance(content, dict) or content.get("robomem") != KIND:
        raise InputError(f"{path} does not describe a dataset that `robomem generate` made.")
    if content.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} is of format version {content.get('format_version')}, and this robomem reads "
            f"up to {FORMAT_VERSION}. Upgrade robomem."
        )
    return Description.read(path)


def episode_path(root: Path, task: str, seed: int) -> Path:
    return root / f"episodes/task-{task}/seed-{seed:06d}.npz"


def seeds_on_disk(root: Path, task: str) -> list[int]:
    folder = episode_path(root, task, 0).parent
    numbers = (path.stem.removeprefix("seed-") for path in folder.glob("seed-*.npz"))
    return sorted(int(number) for number in numbers if number.isdecimal())


def is_store(root: Path) -> bool:
    return (root / DESCRIPTION_FILE).exists() and any(root.glob("episodes/task-*/seed-*.npz"))
