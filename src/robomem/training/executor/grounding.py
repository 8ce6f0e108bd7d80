"""Giving a new executor a copy of a frame encoder that finds named things."""

from torch import nn

from robomem.core.errors import InputError, unknown_choice
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.planner import CompactPlanner
from robomem.models.checkpoint import read_description
from robomem.models.flow.checkpoint import (
    FORMAT_VERSION,
    SHIPPED_EXECUTORS,
    ExecutorDescription,
    Grounding,
)
from robomem.models.flow.executor import FlowExecutor
from robomem.models.shipped import checkpoint_folder


def grounded_executor(description: ExecutorDescription, source: str) -> FlowExecutor:
    """A new executor with a copy of the encoder, so that it outlives any change to its source."""
    size = description.architecture.image_size
    grounding, encoder = _grounder_of(source, size)
    for camera in set(description.cameras).difference(grounding.cameras):
        problem = unknown_choice("camera", camera, grounding.cameras)
        raise InputError(f"{source} cannot ground this executor. {problem}")
    changes = {"grounding": grounding, "format_version": FORMAT_VERSION}
    executor = FlowExecutor(description.model_copy(update=changes))
    assert executor.grounder
    executor.grounder.encoder.load_state_dict(encoder.state_dict())
    return executor


def _grounder_of(source: str, size: int) -> tuple[Grounding, nn.Module]:
    if source in SHIPPED_EXECUTORS:
        shipped = FlowExecutor.load(source)
        grounding = shipped.description.grounding
        if grounding and shipped.grounder and shipped.image_size == size:
            return grounding, shipped.grounder.encoder
    else:
        theirs = read_description(folder := checkpoint_folder(source))
        if isinstance(theirs, PlannerDescription) and theirs.image_size == size:
            shape = {"architecture": theirs.architecture, "cameras": theirs.all_cameras}
            grounding = Grounding.model_validate(shape | {"names": theirs.lexicon.names})
            return grounding, CompactPlanner.load(folder).encoder
    raise InputError(
        f"grounded_by needs `flow`, or a planner of format 2, that takes images of {size} pixels "
        f"as the executor does. {source} is none."
    )
