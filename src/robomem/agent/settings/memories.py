"""From what a user names, to a memory: a built-in one or their own, with its weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from robomem.agent.settings.checkpoints import ModelPlanner, parse_model
from robomem.agent.settings.choice import Choice
from robomem.agent.settings.planners import PERFECT_READER
from robomem.core.errors import InputError
from robomem.core.fingerprint import joint_digest
from robomem.core.protocols import Memory
from robomem.core.robot_spec import RobotSpec
from robomem.core.tensors import is_module
from robomem.core.user_code import NamedCode, parse_code, require_methods
from robomem.memory.building import memory_arguments
from robomem.memory.settings import LEARNED, MemorySettings
from robomem.models.checkpoint import DESCRIPTION_FILE
from robomem.models.grammar import Grammar
from robomem.models.memories import BUILT_IN
from robomem.models.shipped import is_shipped


@dataclass(frozen=True, kw_only=True)
class MemoryChoice(Choice):
    settings: MemorySettings
    changes: dict[str, Any]  # to the reader's own settings, as a run records them
    weights: ModelPlanner | None = None  # the checkpoint that it was trained in
    is_planners: bool = False  # whether that checkpoint is the planner too
    is_trained_here: bool = False
    is_lent: bool = False  # to a planner that encodes frames in another way

    @property
    def checkpoint(self) -> ModelPlanner | None:
        """Where its weights are, unless that is in the planner."""
        return None if self.is_planners else self.weights

    @property
    def encoder(self) -> ModelPlanner | None:
        """The planner that it was trained in, which encodes its frames in place of the reader."""
        is_stack = self.checkpoint and self.checkpoint.kind == "stack"
        return self.checkpoint if is_stack and not self.is_lent else None

    @property
    def digest(self) -> str | None:
        own = super().digest
        return joint_digest(self.checkpoint.digest, own) if self.checkpoint else own

    @property
    def files(self) -> Sequence[Path]:
        return [*super().files, *(self.checkpoint.files if self.checkpoint else ())]

    @property
    def trained_on(self) -> Sequence[str]:
        return self.weights.trained_on if self.weights else ()

    def check(self, robot: RobotSpec) -> None:
        if self.checkpoint and self.checkpoint.kind == "stack":
            self.checkpoint.check(robot)

    def build(
        self,
        features: Callable[[], int | None] = lambda: None,
        budget: int | None = None,
        grammar: Grammar | None = None,
    ) -> Memory:
        """Make the memory. `features` gives the length of the features that its reader makes.

        `grammar` is that of the planner that it is about to be trained with.
        """
        settings, weights = self.settings, self.weights
        if weights and weights.kind != "stack":
            return weights.learned_memory(settings, self.is_planners)
        code = self.code or (NamedCode(BUILT_IN[self.name]) if self.name in BUILT_IN else None)
        if code is None:
            memory = settings.built_in_memory()
        elif code.takes_arguments:
            size = (lambda: weights.description.feature_size) if weights else features
            grammar = weights.description.grammar if weights else grammar
            arguments, keywords = memory_arguments(code.factory, settings, size, budget, grammar)
            memory = code.make(*arguments, **keywords)
        else:
            memory = code.make()
        require_methods(memory, self.name, "reset", "add", "recall")
        if not (self.code or weights or self.is_trained_here) and is_module(memory):
            raise InputError(
                f"The memory {self.name} has to be trained: robomem train planner DATASET --memory "
                f"{self.name} --out FOLDER. Then give that folder as --planner, or as --memory."
            )
        return weights.with_weights(memory, self.is_lent) if weights else memory


def parse_memory(
    given: Any, own: MemorySettings, trusts_own: bool = False, planner: ModelPlanner | None = None
) -> MemoryChoice:
    """Apply `--memory` to a reader's own settings.

    Args:
        given: None; a strategy's name, a memory, its class or a checkpoint folder; or a mapping of
            settings, whose "strategy" is one of the first three.
        own: The settings that the reader has if none are given.
        trusts_own: The memory is about to be trained. It gets no weights, and code that `own` names
            may be run.
        planner: The reader, if it is a model whose checkpoint may hold the memory's weights.
    """
    changes = _as_changes(given, own)
    strategy, code = changes.get("strategy"), None
    if strategy is not None and not isinstance(strategy, str):
        code = parse_code(strategy, "memory", [], changes.get("arguments"))
        changes["strategy"] = code.name
        made = not code.takes_arguments and hasattr(strategy, "capacity")
        if made and changes.setdefault("capacity", strategy.capacity) != strategy.capacity:
            raise InputError(f"{code.name} is already made, with another capacity. Give its class.")
    applied = dict(changes)
    weights = _checkpoint(changes["checkpoint"]) if changes.get("checkpoint") else None
    if weights and weights.kind == "stack":
        _check_loan(weights, planner)
        own = weights.description.memory
        del applied["checkpoint"]
    named = changes.get("strategy")
    if named and ":" in own.strategy and _class_of(named) == _class_of(own.strategy):
        own = own.model_copy(update={"strategy": named})  # its file may have moved
    settings = own.changed(applied)
    if not (settings.is_built_in or code):
        if strategy is None and not trusts_own:
            raise InputError(
                f"This planner was trained with the memory {own.strategy}. A checkpoint never runs "
                f"code by itself, so name it: --memory {own.strategy}"
            )
        code = parse_code(settings.strategy, "memory", [])
    if not (weights or trusts_own):
        weights = _usual_weights(settings, planner)
    is_lent = False
    if planner and weights and weights is not planner and weights.kind == "stack":
        _check_loan(weights, planner)
        is_lent = not (is_shipped(planner.source) and planner.kind == "stack")
        is_lent |= not is_shipped(weights.source)
    return MemoryChoice(
        name=settings.strategy,
        code=code,
        arguments=settings.arguments,
        settings=settings,
        changes=changes,
        weights=weights,
        is_planners=weights is planner,
        is_trained_here=trusts_own,
        is_lent=is_lent,
    )


def plain_memory(reader: str, given: Any) -> MemoryChoice | None:
    """The memory of a planner or a policy that has no settings of its own."""
    if given is None and reader != PERFECT_READER:
        return None
    memory = parse_memory(given, MemorySettings(strategy="short"))
    if memory.settings.text:
        raise InputError(f"{reader} is shown frames alone, so its memory cannot have `text`.")
    if reader == PERFECT_READER and memory.settings.takes_nominations:
        raise InputError(f"{reader} nominates no frames, so keyframe memory would stay empty.")
    return memory


def with_memory(model: ModelPlanner, given: Any) -> tuple[ModelPlanner, MemoryChoice]:
    """A model's memory, and the model with that memory's settings in its description."""
    own = model.description.memory
    memory = parse_memory(given, own, planner=model)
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


def _check_loan(lender: ModelPlanner, planner: ModelPlanner | None) -> None:
    """Any planner can read the frames that another's curator keeps, and no other's tokens."""
    description = lender.description
    if planner and (description.memory.strategy != "curator" or description.sensors):
        raise InputError(f"{planner.name} cannot read the memory of {lender.name}.")


def _as_changes(given: Any, own: MemorySettings) -> dict[str, Any]:
    if given is None or isinstance(given, Mapping):
        changes = dict(given or {})
    elif isinstance(given, str) and Path(given, DESCRIPTION_FILE).is_file():
        is_a_name = is_shipped(given) or own.model_copy(update={"strategy": given}).is_built_in
        changes = {"strategy" if is_a_name else "checkpoint": given}
    else:
        changes = {"checkpoint" if isinstance(given, PathLike) else "strategy": given}
    return {key: fspath(one) if isinstance(one, PathLike) else one for key, one in changes.items()}


def _class_of(strategy: str) -> str:
    return strategy.rpartition(":")[2]


def _checkpoint(name: str) -> ModelPlanner:
    if (model := parse_model(name)).kind not in ("stack", "compact"):
        raise InputError(f"{name} is a vision-language planner, and has no weights for a memory.")
    return model


def _usual_weights(settings: MemorySettings, planner: ModelPlanner | None) -> ModelPlanner | None:
    if settings.checkpoint:
        return _checkpoint(settings.checkpoint)
    if planner and planner.can_serve(settings.strategy):
        return planner
    return parse_model(settings.strategy) if settings.strategy in LEARNED else None
