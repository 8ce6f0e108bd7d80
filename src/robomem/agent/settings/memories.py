"""A planner's memory: a built-in strategy, or a user's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robomem.agent.settings.planner_sources import describe_planner, planner_digest
from robomem.agent.settings.user_code import UserCode, parse_code, require_methods
from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.core.protocols import Memory
from robomem.memory.settings import LEARNED, MemorySettings
from robomem.models.shipped import checkpoint_folder

_SHIPPED_WEIGHTS = "curator"  # whose encoder serves `retrieval` too


@dataclass(frozen=True)
class MemoryChoice:
    settings: MemorySettings
    changes: dict[str, Any]  # to the planner's own settings, as a run records them
    code: UserCode | None = None
    own_weights: str | Path | None = None  # the planner's, if they can serve a learned memory

    @property
    def name(self) -> str:
        return self.settings.strategy

    @property
    def is_thread_safe(self) -> bool:
        return self.code is None

    @property
    def weights(self) -> str | Path | None:
        """The checkpoint of a learned memory."""
        if self.name not in LEARNED:
            return None
        return self.settings.checkpoint or self.own_weights or _SHIPPED_WEIGHTS

    @property
    def digests(self) -> list[str]:
        """Of its code, or of weights that are not the planner's."""
        if self.weights and self.weights != self.own_weights:
            return [planner_digest(self.weights, describe_planner(self.weights))]
        return [self.code.digest] if self.code else []

    def build(self) -> Memory:
        if self.weights:
            require_extra("learn", f"The memory {self.name}")
            from robomem.models.compact.memories import learned_memory
            from robomem.models.compact.planner import CompactPlanner

            model = CompactPlanner.load(checkpoint_folder(self.weights))
            return learned_memory(self.settings, model, self.weights == self.own_weights)
        if self.code is None:
            return self.settings.built_in_memory()
        memory = self.code.make(self.settings.capacity, **self.settings.arguments)
        require_methods(memory, self.name, "reset", "add", "recall")
        return memory


def parse_memory(given: Any, own: MemorySettings, trusts_own: bool = False) -> MemoryChoice:
    """Apply `--memory` to a planner's own settings.

    Args:
        given: None; a strategy's name, a memory or its class; or a mapping of settings, whose
            "strategy" is one of those.
        own: The settings that the planner has if none are given.
        trusts_own: Whether code that `own` names may be run.
    """
    changes = (
        dict(given) if isinstance(given, Mapping) else {} if given is None else {"strategy": given}
    )
    strategy, code = changes.get("strategy"), None
    if strategy is not None and not isinstance(strategy, str):
        code = parse_code(strategy, "memory", [])
        changes["strategy"] = code.name
        if not code.takes_arguments:
            changes |= _capacity_of(strategy, changes)
    settings = own.changed(changes)
    if settings.is_built_in:
        return MemoryChoice(settings, changes)
    if strategy is None and not trusts_own:
        raise InputError(
            f"This planner was trained with the memory {own.strategy}. A checkpoint never runs "
            f"code by itself, so name it: --memory {own.strategy}"
        )
    return MemoryChoice(settings, changes, code or parse_code(settings.strategy, "memory", []))


def _capacity_of(memory: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A memory that is already made says what its capacity is, and cannot be given another."""
    made = {"capacity": memory.capacity} if hasattr(memory, "capacity") else {}
    if changes.get("arguments") or any(changes.get(key, made[key]) != made[key] for key in made):
        raise InputError(
            f"This {type(memory).__name__} is already made, so it cannot be given another capacity "
            "or arguments. Give its class in its place."
        )
    return made
