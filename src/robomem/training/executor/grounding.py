"""Giving a new executor a copy of a planner's frame encoder."""

from robomem.core.errors import InputError, unknown_choice
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.planner import CompactPlanner
from robomem.models.flow.checkpoint import FORMAT_VERSION, ExecutorDescription, Grounding
from robomem.models.flow.executor import FlowExecutor
from robomem.models.shipped import checkpoint_folder


def grounded_executor(description: ExecutorDescription, planner_name: str) -> FlowExecutor:
    """A new executor with a copy of the encoder, so that it outlives any change to the planner."""
    planner = CompactPlanner.load(checkpoint_folder(planner_name))
    theirs, size = planner.description, description.architecture.image_size
    if not isinstance(theirs, PlannerDescription) or theirs.image_size != size:
        raise InputError(
            f"grounded_by needs a planner of format 2 that takes images of {size} pixels, as "
            f"the executor does. {planner_name} is none."
        )
    for camera in set(description.cameras).difference(theirs.all_cameras):
        problem = unknown_choice("camera", camera, theirs.all_cameras)
        raise InputError(f"{planner_name} cannot ground this executor. {problem}")
    grounding = Grounding(
        architecture=theirs.architecture, cameras=theirs.all_cameras, names=theirs.lexicon.names
    )
    changes = {"grounding": grounding, "format_version": FORMAT_VERSION}
    executor = FlowExecutor(description.model_copy(update=changes))
    assert executor.grounder
    executor.grounder.encoder.load_state_dict(planner.encoder.state_dict())
    return executor
