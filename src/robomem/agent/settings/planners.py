"""The kinds of planner. Each can check, describe and build itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from robomem.agent.parts.frame_reader import FrameReader
from robomem.agent.parts.privileged import Blind, Oracle, PerfectReader
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.memories import MemoryChoice, parse_memory
from robomem.agent.settings.planner_sources import (
    Description,
    describe_planner,
    load_planner,
    names_a_planner,
    planner_digest,
)
from robomem.agent.settings.user_code import GivenCode, parse_code, require_methods
from robomem.agent.surroundings import Embodiment
from robomem.core.errors import InputError, unknown_choice
from robomem.core.protocols import Planner, Vocabulary
from robomem.memory.settings import MemorySettings
from robomem.models.compact.description import CompactDescription, PlannerDescription, Provenance
from robomem.models.shipped import SHIPPED, SHIPPED_ADAPTERS, is_shipped, shipped_for

PERFECT_READER = "perfect-reader"
PRIVILEGED_PLANNERS: dict[str, Callable[[], Planner]] = {
    "oracle": Oracle,
    "blind": Blind,
    PERFECT_READER: PerfectReader,
}
PLANNER_FORMS = (
    *PRIVILEGED_PLANNERS,
    *SHIPPED,
    *SHIPPED_ADAPTERS,
    "CHECKPOINT_FOLDER",
    "PLANNER.yaml",
    "hf:MODEL",
)
_WINDOW_ALONE = MemorySettings(strategy="short")


@dataclass(frozen=True, kw_only=True)
class PlannerChoice(Choice):
    memory: MemoryChoice | None = None

    @property
    def answers_every_step(self) -> bool:
        """If so it has no rate, no delay and no trace."""
        return False

    @property
    def vocabulary(self) -> Vocabulary:
        """All that it can say, as far as that is known before it is built. Empty if anything."""
        return ()

    @property
    def provenance(self) -> Provenance | None:
        return None

    def build(self) -> Planner:
        raise NotImplementedError


class PrivilegedPlanner(PlannerChoice):
    @property
    def answers_every_step(self) -> bool:
        return self.name != PERFECT_READER

    def build(self) -> Planner:
        return PRIVILEGED_PLANNERS[self.name]()


@dataclass(frozen=True, kw_only=True)
class ModelPlanner(PlannerChoice):
    """Shipped weights, a checkpoint folder, a planner's YAML file or hf:MODEL."""

    source: str | Path
    description: Description

    @property
    def digest(self) -> str:
        return planner_digest(self.source, self.description)

    @property
    def files(self) -> Sequence[Path]:
        path = Path(self.source)
        return [path] if path.exists() and not is_shipped(self.source) else []

    @property
    def is_light(self) -> bool:
        return is_shipped(self.source) and isinstance(self.description, CompactDescription)

    @property
    def is_thread_safe(self) -> bool:
        """A vision-language model in this process keeps its last call's cache."""
        is_remote = bool(getattr(self.description, "endpoint", None))
        return is_remote or isinstance(self.description, CompactDescription)

    @property
    def vocabulary(self) -> Vocabulary:
        if isinstance(self.description, PlannerDescription):
            return self.description.lexicon.can_say
        return self.description.subtasks

    @property
    def provenance(self) -> Provenance | None:
        return getattr(self.description, "training", None)

    def check(self, robot: Embodiment) -> None:
        for camera in self.description.cameras:
            if camera not in robot.cameras:
                problem = unknown_choice("camera", camera, robot.cameras)
                raise InputError(f"{self.name} does not fit {robot.name}. {problem}")

    def build(self) -> Planner:
        if getattr(self.description, "recurrent", False):
            from robomem.models.compact.recurrent import RecurrentPlanner

            return RecurrentPlanner(self._model)
        return FrameReader(self._model, self.description.memory, self.vocabulary)

    @cached_property
    def _model(self) -> Any:
        """Loaded once, however many agents a server makes."""
        return load_planner(self.source, self.description)


class OwnPlanner(PlannerChoice):
    @property
    def vocabulary(self) -> Vocabulary:
        given = self.code.value if isinstance(self.code, GivenCode) else None
        listed = getattr(given, "vocabulary", ())
        return listed if isinstance(listed, Sequence) or callable(listed) else ()

    def build(self) -> Planner:
        assert self.code
        planner = self.code.make(**self.arguments)
        require_methods(planner, self.name, "plan", advice="What has `act` is a --policy.")
        return planner


def names_built_in_planner(name: str) -> bool:
    return name in PRIVILEGED_PLANNERS or names_a_planner(name)


def parse_planner(
    source: Any, memory: Any, arguments: Mapping[str, Any], suites: set[str]
) -> PlannerChoice:
    """The `suites` of the tasks choose among a shipped name's weights, and a planner's cameras."""
    is_path = isinstance(source, PathLike)
    if not is_path and not (isinstance(source, str) and names_built_in_planner(source)):
        code = parse_code(source, "planner", PLANNER_FORMS)
        if arguments and not code.takes_arguments:
            raise InputError(f"{code.name} is already made, so it takes no planner_kwargs.")
        frames = None if memory is None or memory == {} else _frames_for(code.name, memory)
        return OwnPlanner(name=code.name, code=code, arguments=arguments, memory=frames)
    if arguments:
        raise InputError(f"--planner-kwargs is for a planner of your own, not {source}.")
    if source == PERFECT_READER:
        chosen = _frames_for(source, memory)
        if chosen.settings.takes_nominations:
            raise InputError(f"{source} nominates no frames, so keyframe memory would stay empty.")
        return PrivilegedPlanner(name=source, memory=chosen)
    if source in PRIVILEGED_PLANNERS:
        if memory:
            raise InputError(f"--memory needs a planner that reads frames, not {source!r}.")
        return PrivilegedPlanner(name=source)
    source = Path(source) if is_path else shipped_for(source, suites)
    description = describe_planner(source, suites)
    if getattr(description, "recurrent", False):
        if memory:
            raise InputError(f"--memory needs a planner that reads frames. {source} is recurrent.")
        return ModelPlanner(name=str(source), source=source, description=description)
    chosen = parse_memory(memory, description.memory)
    if isinstance(description, PlannerDescription) and (
        description.has_curator or chosen.name != "curator"
    ):
        chosen = replace(chosen, own_weights=source)
    if hasattr(description, "recipe"):
        _refuse_untrained(source, description.memory, chosen.settings)
    description = description.model_copy(update={"memory": chosen.settings})
    return ModelPlanner(name=str(source), memory=chosen, source=source, description=description)


def _frames_for(name: str, memory: Any) -> MemoryChoice:
    chosen = parse_memory(memory, _WINDOW_ALONE)
    if chosen.settings.text:
        raise InputError(f"{name} is shown frames alone, so its memory cannot have `text`.")
    return chosen


def _refuse_untrained(source: str | Path, own: MemorySettings, asked: MemorySettings) -> None:
    untrained = {
        "read the subtasks said so far (`text`)": asked.text and not own.text,
        "nominate keyframes": asked.takes_nominations and not own.takes_nominations,
    }
    for skill in (skill for skill, is_asked in untrained.items() if is_asked):
        raise InputError(
            f"{source} was never trained to {skill}. Train a planner with that memory: "
            "robomem train planner DATASET --memory ..."
        )
