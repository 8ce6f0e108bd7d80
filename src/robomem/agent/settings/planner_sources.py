"""From what a user names, to a planner. Describing one is quick, and needs no torch."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeAlias

from robomem.agent.parts.endpoint_planner import EndpointPlanner
from robomem.agent.settings.planner_file import PlannerFile
from robomem.core.conventions import CAMERAS_BY_ARMS
from robomem.core.extras import require_extra
from robomem.core.files import read_yaml
from robomem.core.planning import FramePlanner
from robomem.core.validation import validated
from robomem.models.checkpoint import (
    VlmDescription,
    is_checkpoint_folder,
    read_description,
    weight_files,
)
from robomem.models.compact.description import (
    CompactDescription,
    Format1Description,
    PlannerDescription,
)
from robomem.models.shipped import checkpoint_folder, is_shipped

_HUB_PREFIX, _TWO_ARM = "hf:", "two-arm"
_FILE_SUFFIXES = (".yaml", ".yml")


Description: TypeAlias = PlannerDescription | Format1Description | VlmDescription | PlannerFile


def names_a_planner(name: str) -> bool:
    is_folder = is_checkpoint_folder(name)
    return is_shipped(name) or is_folder or name.startswith(_HUB_PREFIX) or _is_file(name)


def describe_planner(source: str | Path, suites: Collection[str] = ()) -> Description:
    """A planner that knows several sets of cameras takes that of the `suites`."""
    description, two_arms = _read(source), CAMERAS_BY_ARMS[2]
    if _TWO_ARM in suites and two_arms in getattr(description, "camera_sets", ()):
        description = description.model_copy(update={"cameras": two_arms})
    if isinstance(description, PlannerFile) and description.endpoint is not None:
        description.chat()  # checks the address
    elif isinstance(description, CompactDescription):
        require_extra("learn", "A trained planner")
    else:
        require_extra("vlm", "A vision-language planner")
    return description


def load_planner(source: str | Path, description: Description) -> FramePlanner[Any]:
    if isinstance(description, CompactDescription):
        from robomem.models.compact.planner import CompactPlanner

        return CompactPlanner.load(checkpoint_folder(source), description.cameras)
    if isinstance(description, PlannerFile) and description.endpoint is not None:
        return EndpointPlanner(description.chat(), description)
    from robomem.models.vlm.planner import VlmPlanner

    if isinstance(description, PlannerFile):
        return VlmPlanner(description.model, description)
    if description.lora_base:
        return VlmPlanner(description.lora_base, description, adapter=checkpoint_folder(source))
    return VlmPlanner(str(source), description)


def planner_digest(source: str | Path, description: Description) -> str:
    """Changes with the planner's settings, and with the weights in its own folder."""
    digest = hashlib.sha256(description.model_dump_json().encode())
    folder = checkpoint_folder(source)
    for path in [*sorted(folder.glob("*model*.safetensors")), *weight_files(folder)[1:]]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _is_file(source: str | Path) -> bool:
    return Path(source).suffix.lower() in _FILE_SUFFIXES


def _read(source: str | Path) -> Description:
    if str(source).startswith(_HUB_PREFIX):
        return validated(PlannerFile, {"model": str(source).removeprefix(_HUB_PREFIX)}, source)
    if _is_file(source):
        return validated(PlannerFile, read_yaml(Path(source)), source)
    return read_description(checkpoint_folder(source))
