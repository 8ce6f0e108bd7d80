"""From what a user names, to a planner. Describing one is quick, and needs no torch."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import Field, ValidationError

from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.core.errors import invalid_file
from robomem.core.extras import require_extra
from robomem.core.files import overlay, read_yaml
from robomem.core.planning import FramePlanner
from robomem.memory.strategies import MemorySettings
from robomem.models.checkpoint import (
    PlannerDescription,
    VlmDescription,
    checkpoint_folder,
    is_checkpoint_folder,
    is_shipped,
    read_description,
)
from robomem.models.vlm.settings import VlmSettings
from robomem.policies.endpoint_planner import EndpointPlanner

_HUB_PREFIX = "hf:"
_FILE_SUFFIXES = (".yaml", ".yml")


class PlannerFile(VlmSettings):
    """A model that robomem did not train: in this process or, with `endpoint`, behind a server.

    Only this may name an endpoint. A downloaded checkpoint cannot send a key or frames anywhere.
    """

    format: Literal[1] = 1
    model: str = Field(min_length=1)
    endpoint: str | None = None
    key_variable: str = "OPENAI_API_KEY"
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    request_fields: dict[str, Any] | None = None  # in place of temperature 0 and max_tokens

    def chat(self) -> ChatEndpoint:
        assert self.endpoint is not None
        fields = self.request_fields
        fields = {"temperature": 0, "max_tokens": self.max_tokens} if fields is None else fields
        return ChatEndpoint(
            self.endpoint, self.model, fields, self.key_variable, self.timeout, self.retries
        )


Description: TypeAlias = PlannerDescription | VlmDescription | PlannerFile


def names_a_planner(name: str) -> bool:
    is_folder = is_checkpoint_folder(name)
    return is_shipped(name) or is_folder or name.startswith(_HUB_PREFIX) or _is_file(name)


def describe_planner(source: str | Path, memory: Mapping[str, Any] | None = None) -> Description:
    """`memory` holds settings to use in place of the planner's own."""
    description = _read(source)
    if isinstance(description, PlannerFile) and description.endpoint is not None:
        description.chat()  # checks the address
    elif isinstance(description, PlannerDescription):
        require_extra("learn", "A trained planner")
    else:
        require_extra("vlm", "A vision-language planner")
    try:
        changed = overlay(description.memory.model_dump(), dict(memory or {}))
        return description.model_copy(update={"memory": MemorySettings.model_validate(changed)})
    except ValidationError as error:
        raise invalid_file("The change of memory", error) from error


def load_planner(source: str | Path, description: Description) -> FramePlanner[Any]:
    if isinstance(description, PlannerDescription):
        from robomem.models.compact.planner import CompactPlanner

        return CompactPlanner.load(checkpoint_folder(source))
    if isinstance(description, PlannerFile) and description.endpoint is not None:
        return EndpointPlanner(description.chat(), description)
    from robomem.models.vlm.planner import VlmPlanner

    if isinstance(description, PlannerFile):
        return VlmPlanner(description.model, description)
    if description.lora_base:
        return VlmPlanner(description.lora_base, description, adapter=Path(source))
    return VlmPlanner(str(source), description)


def planner_digest(source: str | Path, description: Description) -> str:
    """Changes with the planner's settings, and with the weights in its own folder."""
    digest = hashlib.sha256(description.model_dump_json().encode())
    for path in sorted(checkpoint_folder(source).glob("*model*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _is_file(source: str | Path) -> bool:
    return Path(source).suffix.lower() in _FILE_SUFFIXES


def _read(source: str | Path) -> Description:
    try:
        if str(source).startswith(_HUB_PREFIX):
            return PlannerFile(model=str(source).removeprefix(_HUB_PREFIX))
        if _is_file(source):
            return PlannerFile.model_validate(read_yaml(Path(source)))
    except ValidationError as error:
        raise invalid_file(source, error) from error
    return read_description(checkpoint_folder(source))
