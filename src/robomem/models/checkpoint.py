"""The description in a planner's checkpoint folder. Reading it needs no torch."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from robomem.core.errors import InputError
from robomem.core.json_files import read_json
from robomem.core.provenance import Provenance
from robomem.core.validation import validated
from robomem.migrations.planners.description import Format1Description, PlannerDescription
from robomem.migrations.vlm_planners import current_description
from robomem.models.description import FORMAT_VERSION, StackDescription
from robomem.models.shipped import PLANNERS_FOLDER, SHARED_ENCODER, SHIPPED, SHIPPED_ADAPTERS
from robomem.models.vlm.settings import VlmSettings

DESCRIPTION_FILE = "planner.json"
WEIGHTS_FILE = "model.safetensors"
ADAPTER_FILE = "adapter_model.safetensors"


class VlmDescription(VlmSettings):
    """Its folder also holds a whole Hugging Face model, or else a LoRA adapter for `lora_base`."""

    format_version: int = 2
    is_tuned: ClassVar[bool] = True
    kind: Literal["vlm"] = "vlm"
    recipe: str
    lora_base: str | None = None
    training: Provenance | None = Field(default=None, exclude_if=lambda one: one is None)


def is_checkpoint_folder(name: str) -> bool:
    """A package in the working directory is a folder too, but it names a module."""
    return Path(name).is_dir() and not (Path(name) / "__init__.py").exists()


def weight_files(folder: Path) -> list[Path]:
    """The shipped planners keep the encoder that they share in a file of its own."""
    is_shared = folder.resolve().parent == PLANNERS_FOLDER.resolve()
    return [folder / WEIGHTS_FILE, *[SHARED_ENCODER] * is_shared]


def read_description(
    folder: Path,
) -> StackDescription | PlannerDescription | Format1Description | VlmDescription:
    path = _required(folder / DESCRIPTION_FILE)
    content = read_versioned(path, FORMAT_VERSION)
    if content.get("kind") != "vlm":
        _required(folder / WEIGHTS_FILE)
        kinds = Format1Description, PlannerDescription, StackDescription
        return kinds[content["format_version"] - 1].read(path)
    description = validated(VlmDescription, current_description(content), path)
    _required(folder / (ADAPTER_FILE if description.lora_base else "config.json"))
    return description


def read_versioned(path: Path, known: int) -> dict[str, Any]:
    content = read_json(path)
    version = content.get("format_version") if isinstance(content, dict) else None
    if version not in range(1, known + 1):
        raise InputError(
            f"{path} is of format version {version}, and this robomem reads up to {known}. "
            "Upgrade robomem."
        )
    return content


def _required(file: Path) -> Path:
    if not file.is_file():
        raise InputError(
            f"{file.parent} is not a planner checkpoint: it has no {file.name}. Give the --out "
            "folder of a finished `robomem train planner` or `robomem merge`, a planner's YAML "
            f"file, hf:MODEL, or one of: {', '.join(SHIPPED + SHIPPED_ADAPTERS)}."
        )
    return file
