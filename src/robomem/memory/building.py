"""The arguments that a memory's class and its `loss` ask for."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any

from robomem.core.errors import InputError
from robomem.memory.settings import MemorySettings


def memory_arguments(
    factory: Callable[..., Any],
    settings: MemorySettings,
    features: Callable[[], int | None],
    budget: int | None = None,
    grammar: object = None,
) -> tuple[list[Any], dict[str, Any]]:
    """The positional and keyword arguments with which to call a memory's class or function.

    It gets those of `capacity`, `features`, `budget` and `grammar` that it names, and the settings'
    `arguments`. A first parameter of another name that nothing else fills is the capacity too.

    Args:
        features: Gives the length of a frame's features, or None if frames will have none.
        grammar: That of a trained planner, whose phrases its features are about.
    """
    parameters, keywords = signature(factory).parameters, dict(settings.arguments)
    if taken := keywords.keys() & {"capacity", "features"}:
        raise InputError(
            f"robomem gives a memory its {min(taken)}, so leave it out of `arguments`."
        )
    if "budget" in parameters and "budget" not in keywords:
        default = parameters["budget"].default
        keywords["budget"] = (
            default if budget is None and default is not Parameter.empty else budget
        )
    if "grammar" in parameters and grammar is not None:
        keywords["grammar"] = grammar
    elif (
        "grammar" in parameters.keys() - keywords
        and parameters["grammar"].default is Parameter.empty
    ):
        raise InputError(
            f"{settings.strategy} takes `grammar`, which only a planner from `robomem train "
            "planner` has. Give it such a planner."
        )
    if "features" in parameters:
        if (size := features()) is not None:
            keywords["features"] = size
        elif parameters["features"].default is Parameter.empty:
            raise InputError(
                f"{settings.strategy} takes `features`, but its frames will have none. Use a "
                "planner or policy that has `encode(images)`, such as a trained planner."
            )
    if "capacity" in parameters and parameters["capacity"].kind != Parameter.POSITIONAL_ONLY:
        return [], keywords | {"capacity": settings.capacity}
    first = next(iter(parameters.values()), None)
    takes_capacity = (
        first is not None
        and first.kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
        and first.default is Parameter.empty
        and first.name not in keywords
    )
    return [settings.capacity] if takes_capacity else [], keywords


def own_loss(memory: Any, needed: Any) -> Any:
    """Call a memory's `loss`, with the seconds for which each frame was `needed` if it asks."""
    asks = "needed" in signature(memory.loss).parameters
    return memory.loss(needed=needed) if asks else memory.loss()
