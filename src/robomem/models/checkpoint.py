"""The description in a planner's checkpoint folder. Reading it needs no torch."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from robomem.core.conventions import ARENA_SUITES, SUITES
from robomem.core.errors import InputError, unknown_choice
from robomem.core.json_files import JsonFile, read_json
from robomem.core.validation import validated
from robomem.memory.settings import MemorySettings
from robomem.models.vlm.settings import VlmSettings

FORMAT_VERSION = 1
DESCRIPTION_FILE = "planner.json"
WEIGHTS_FILE = "model.safetensors"
ADAPTER_FILE = "adapter_model.safetensors"
SHIPPED = ("no-history", "short-history", "long-history", "uniform", "memer", "predimem")
HUES = 12
SHIPPED_FOLDER = Path(__file__).with_name("weights")


class Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    image_size: int = Field(default=96, ge=16, multiple_of=16)
    channels: int = Field(default=24, ge=1)  # of the encoder's first layer
    features: int = Field(default=64, ge=1)  # of one camera's image
    width: int = Field(default=96, ge=2, multiple_of=2)
    layers: int = Field(default=3, ge=1)
    heads: int = Field(default=4, ge=1)
    # For instructions that name a colour to look for, or whose meaning turns on the words' order.
    counts_colours: bool = False
    phrase_length: int = Field(default=1, ge=1, le=8)  # in words, of what is read as one

    @property
    def frame_size(self) -> int:
        """The numbers that memory keeps of one camera's image."""
        return self.features + (HUES + 1) * self.counts_colours

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


class Provenance(BaseModel):
    """How a planner was trained. Those with one `label` differ only in their seed."""

    model_config = ConfigDict(frozen=True)

    label: str  # the recipe's name, and a hash of its other settings and its data
    seed: int


class PlannerDescription(JsonFile):
    format_version: int = FORMAT_VERSION
    kind: Literal["compact"] = "compact"
    recipe: str
    memory: MemorySettings
    architecture: Architecture
    cameras: tuple[str, ...] = Field(min_length=1)
    words: tuple[str, ...]  # all that it can read, phrases too
    subtasks: tuple[str, ...] = Field(min_length=1)  # all that it can say
    training: Provenance | None = Field(default=None, exclude_if=lambda one: one is None)

    @property
    def image_size(self) -> int:
        return self.architecture.image_size


class VlmDescription(VlmSettings):
    """Its folder also holds a whole Hugging Face model, or else a LoRA adapter for `lora_base`."""

    format_version: int = FORMAT_VERSION
    kind: Literal["vlm"] = "vlm"
    recipe: str
    lora_base: str | None = None
    training: Provenance | None = Field(default=None, exclude_if=lambda one: one is None)


def is_shipped(name: str | Path) -> bool:
    """`memer` is the arena's, and `two-arm/memer` another suite's. `./memer` is a folder."""
    suite, _, planner = name.rpartition("/") if isinstance(name, str) else ("", "", "")
    return planner in SHIPPED and suite in ("", *SUITES)


def is_checkpoint_folder(name: str) -> bool:
    """A package in the working directory is a folder too, but it names a module."""
    return Path(name).is_dir() and not (Path(name) / "__init__.py").exists()


def shipped_for(name: str, suites: Collection[str]) -> str:
    """A shipped planner's bare name stands for the one that was trained on the tasks' suite."""
    built_in = set(suites) & set(SUITES)
    if name not in SHIPPED or built_in <= set(ARENA_SUITES):
        return name
    if len(built_in) > 1:
        raise InputError(f"Each suite has a {name} of its own, so choose tasks from one suite.")
    suite = built_in.pop()
    if not (SHIPPED_FOLDER / suite).exists():
        raise InputError(
            f"No {name} was trained on the suite {suite}. Score a memory there with --planner "
            f"perfect-reader, or name the arena's weights as {SUITES[0]}/{name}."
        )
    return f"{suite}/{name}"


def checkpoint_folder(name: str | Path) -> Path:
    if not is_shipped(name):
        return Path(name)
    suite, _, planner = str(name).rpartition("/")
    folder = SHIPPED_FOLDER / (suite or SUITES[0]) / planner
    if not folder.exists():
        shipped = [one for one in SHIPPED if (folder.parent / one).exists()]
        raise unknown_choice(f"shipped planner of the suite {folder.parent.name}", planner, shipped)
    return folder


def read_description(folder: Path) -> PlannerDescription | VlmDescription:
    path = _required(folder / DESCRIPTION_FILE)
    content = read_versioned(path, FORMAT_VERSION)
    if content.get("kind") != "vlm":
        _required(folder / WEIGHTS_FILE)
        return PlannerDescription.read(path)
    description = validated(VlmDescription, content, path)
    _required(folder / (ADAPTER_FILE if description.lora_base else "config.json"))
    return description


def read_versioned(path: Path, known: int) -> dict[str, Any]:
    content = read_json(path)
    version = content.get("format_version") if isinstance(content, dict) else None
    if version != known:
        raise InputError(
            f"{path} is of format version {version}, and this robomem reads version {known}. "
            "Upgrade robomem."
        )
    return content


def _required(file: Path) -> Path:
    if not file.is_file():
        raise InputError(
            f"{file.parent} is not a planner checkpoint: it has no {file.name}. Give the --out "
            "folder of a finished `robomem train planner` or `robomem merge`, a planner's YAML "
            f"file, hf:MODEL, or one of: {', '.join(SHIPPED)}."
        )
    return file
