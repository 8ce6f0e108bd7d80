"""From what a user names, to a planner and its memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from robomem.agent.parts.privileged import Blind, Oracle, PerfectReader
from robomem.agent.settings.checkpoints import ModelPlanner, names_a_model, parse_model
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.memories import MemoryChoice, parse_memory, plain_memory
from robomem.agent.settings.options import AgentOptions
from robomem.core.errors import InputError
from robomem.core.protocols import Planner, Vocabulary
from robomem.core.robot_spec import RobotSpec
from robomem.core.user_code import parse_code, require_methods
from robomem.models.shipped import SHIPPED, SHIPPED_ADAPTERS

PERFECT_READER = "perfect-reader"
PRIVILEGED_PLANNERS: dict[str, Callable[[], Planner]] = {
    "oracle": Oracle,
    "blind": Blind,
    PERFECT_READER: PerfectReader,
}
_MODEL_FORMS = (*SHIPPED, *SHIPPED_ADAPTERS, "CHECKPOINT_FOLDER", "PLANNER.yaml", "hf:MODEL")
PLANNER_FORMS = (*PRIVILEGED_PLANNERS, *_MODEL_FORMS)


class PrivilegedPlanner(Choice):
    vocabulary = ()

    def build(self) -> Planner:
        return PRIVILEGED_PLANNERS[self.name]()


class OwnPlanner(Choice):
    @property
    def vocabulary(self) -> Vocabulary:
        """All that it can say, as far as that is known before it is built. Empty if anything."""
        listed = getattr(getattr(self.code, "value", None), "vocabulary", ())
        return listed if isinstance(listed, Sequence) or callable(listed) else ()

    def build(self) -> Planner:
        assert self.code
        planner = self.code.make(**self.arguments)
        require_methods(planner, self.name, "plan", advice="What has `act` is a --policy.")
        return planner


PlannerChoice = PrivilegedPlanner | OwnPlanner | ModelPlanner


def is_built_in_planner(source: Any) -> bool:
    return (isinstance(source, str) and source in PRIVILEGED_PLANNERS) or names_a_model(source)


def parse_planner(
    source: Any, options: AgentOptions, robots: Sequence[RobotSpec]
) -> tuple[PlannerChoice, MemoryChoice | None]:
    arguments = options.planner_kwargs
    if not is_built_in_planner(source):
        code = parse_code(source, "planner", PLANNER_FORMS, arguments)
        planner = OwnPlanner(name=code.name, code=code, arguments=arguments)
        return planner, plain_memory(code.name, options.memory) if options.has_memory else None
    if source not in PRIVILEGED_PLANNERS:
        return _with_memory(parse_model(source, arguments, robots), options)
    if arguments:
        raise InputError(f"--planner-kwargs is for a planner of your own, not {source}.")
    if source != PERFECT_READER and options.has_memory:
        raise InputError(f"--memory needs a planner that reads frames, not {source!r}.")
    memory = plain_memory(source, options.memory) if source == PERFECT_READER else None
    if memory and memory.settings.takes_nominations:
        raise InputError(f"{source} nominates no frames, so keyframe memory would stay empty.")
    return PrivilegedPlanner(name=source), memory


def _with_memory(
    model: ModelPlanner, options: AgentOptions
) -> tuple[ModelPlanner, MemoryChoice | None]:
    if not model.takes_memory:
        if options.has_memory:
            raise InputError(f"{model.name} is recurrent. --memory needs one that reads frames.")
        return model, None
    own = model.description.memory
    memory = parse_memory(options.memory, own, planner=model)
    untrained = {
        "read the subtasks said so far (`text`)": memory.settings.text > own.text,
        "nominate keyframes": memory.settings.takes_nominations > own.takes_nominations,
    }
    for skill, is_asked in untrained.items():
        if is_asked and hasattr(model.description, "recipe"):
            raise InputError(
                f"{model.name} was never trained to {skill}. Train a planner with that memory: "
                "robomem train planner DATASET --memory ..."
            )
    description = model.description.model_copy(update={"memory": memory.settings})
    chosen = replace(model, description=description)
    return chosen, replace(memory, weights=chosen) if memory.weights is model else memory
