"""A planner that is a model: shipped weights, a checkpoint folder, a YAML file or hf:MODEL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.parts.endpoint_planner import EndpointPlanner
from robomem.agent.parts.frame_reader import FrameReader
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.options import TIMING_OPTIONS
from robomem.agent.settings.planner_file import PlannerFile
from robomem.core.errors import unknown_choice
from robomem.core.extras import require_extra
from robomem.core.files import read_yaml
from robomem.core.fingerprint import file_digest, joint_digest
from robomem.core.protocols import Memory, Planner, Vocabulary
from robomem.core.robot_spec import RobotSpec
from robomem.core.user_code import UserCode, parse_code
from robomem.core.validation import validated
from robomem.memory.settings import LEARNED, TRAINED, MemorySettings
from robomem.migrations import planner_parts
from robomem.models.checkpoint import is_checkpoint_folder, read_description, weight_files
from robomem.models.description import OWN_ROLES
from robomem.models.shipped import checkpoint_folder, is_shipped

_HUB_PREFIX = "hf:"


@dataclass(frozen=True, kw_only=True)
class ModelPlanner(Choice):
    """Describing one is quick and needs no torch. Its model is loaded once, for all agents."""

    source: str | Path
    description: Any
    own_parts: Mapping[str, UserCode]  # the user's encoder and reader, if it was trained with any

    @property
    def kind(self) -> str:
        """`stack` (an encoder, a memory and a reader), `vlm`, `endpoint` or the older `compact`."""
        return self.description.kind

    @property
    def folder(self) -> Path:
        return checkpoint_folder(self.source)

    @cached_property
    def digest(self) -> str:
        weights = [*sorted(self.folder.glob("*model*.safetensors")), *weight_files(self.folder)[1:]]
        codes = (code.digest for code in self.own_parts.values())
        return joint_digest(self.description.model_dump_json(), *map(file_digest, weights), *codes)

    @property
    def files(self) -> Sequence[Path]:
        own = [self.folder] if self.folder.exists() and not is_shipped(self.source) else []
        return own + [file for code in self.own_parts.values() for file in code.files]

    @property
    def trained_on(self) -> Sequence[str]:
        training = getattr(self.description, "training", None)
        return training.trained_on if training else ()

    @property
    def is_light(self) -> bool:
        return self.kind in ("stack", "compact") and not self.files

    @property
    def is_thread_safe(self) -> bool:
        """A vision-language model in this process keeps its last call's cache."""
        return self.kind != "vlm" and not self.own_parts

    @property
    def vocabulary(self) -> Vocabulary:
        if self.kind == "stack":
            return self.description.grammar.can_say
        return self.description.vocabulary if self.kind == "compact" else self.description.subtasks

    @cached_property
    def _trained_memory(self) -> str:
        return read_description(self.folder).memory.strategy

    def can_serve(self, memory: str) -> bool:
        """Whether a memory of this name gets its weights from here."""
        if self.kind == "stack":
            return memory not in TRAINED or self._trained_memory == memory
        return memory in LEARNED and planner_parts.can_serve(self.description, memory)

    def check(self, robot: RobotSpec) -> None:
        if self.kind != "stack":
            return self._require(robot, self.description.cameras, 0)
        known = self.description.robots
        seen = [one for one in known if set(one.cameras) <= set(robot.cameras)] or known
        inputs = min(seen, key=lambda one: one.state_size != robot.state_size)
        return self._require(robot, inputs.cameras, inputs.state_size)

    def build(self, surroundings: object = None) -> Planner:
        if self.kind == "stack":
            return self.model
        if "memory" not in self.takes:
            return planner_parts.recurrent_planner(self.model)
        return FrameReader(self.model, self.description.memory, self.vocabulary)

    def learned_memory(self, settings: MemorySettings, is_planner: bool) -> Memory:
        """`curator` or `retrieval`, which judge frames with a compact planner's weights."""
        return planner_parts.learned_memory(settings, self.model, is_planner)

    def with_weights(self, memory: Any, is_lent: bool) -> Memory:
        """Give a memory the weights that it learnt with this planner, and if lent its encoder."""
        from robomem.models.memories.lent import LentMemory
        from robomem.models.planner import load_memory

        memory = load_memory(memory, self.folder)
        return LentMemory(memory, self.model.encoder, self.model.image_size) if is_lent else memory

    @cached_property
    def model(self) -> Any:
        description = self.description
        if self.kind == "endpoint":
            return EndpointPlanner(description.chat(), description)
        if self.kind == "compact":
            return planner_parts.load_model(self.folder, description.cameras)
        if self.kind == "stack":
            from robomem.models.planner import load_planner

            factories = {role: code.factory for role, code in self.own_parts.items()}
            return load_planner(self.folder, **factories)
        from robomem.models.vlm.planner import VlmPlanner

        if isinstance(description, PlannerFile):
            return VlmPlanner(description.model, description)
        if description.lora_base:
            return VlmPlanner(description.lora_base, description, adapter=self.folder)
        return VlmPlanner(str(self.source), description)


def names_a_model(name: Any) -> bool:
    if not isinstance(name, str):
        return isinstance(name, PathLike)
    is_folder = is_shipped(name) or is_checkpoint_folder(name)
    return is_folder or name.startswith(_HUB_PREFIX) or _is_yaml(name)


def parse_model(
    source: Any, arguments: Mapping[str, Any] | None = None, robots: Sequence[RobotSpec] = ()
) -> ModelPlanner:
    """Read a model's description. `arguments` name the encoder and reader of the user's own."""
    source = source if isinstance(source, str) else Path(source)
    description: Any
    if str(source).startswith(_HUB_PREFIX):
        description = validated(PlannerFile, {"model": str(source)[len(_HUB_PREFIX) :]}, source)
    elif _is_yaml(source):
        description = validated(PlannerFile, read_yaml(Path(source)), source)
    else:
        description = planner_parts.fitted(read_description(checkpoint_folder(source)), robots)
    kind, takes, parts = description.kind, TIMING_OPTIONS, dict[str, UserCode]()
    if not planner_parts.is_recurrent(description):
        takes += ("memory",)
    if kind == "stack":
        takes += ("planner_kwargs",)
        for role, code in (arguments or {}).items():
            if role not in OWN_ROLES:
                raise unknown_choice("argument of a trained planner", role, OWN_ROLES)
            parts[role] = parse_code(code, role, [])
    if kind == "endpoint":
        description.chat()  # checks the address
    else:
        require_extra("vlm" if kind == "vlm" else "learn", f"The planner {source}")
    return ModelPlanner(
        name=str(source), takes=takes, source=source, description=description, own_parts=parts
    )


def _is_yaml(source: str | Path) -> bool:
    return Path(source).suffix.lower() in (".yaml", ".yml")
