"""Giving an executor a planner's frame encoder, and keeping on disk what that finds."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import atomic_path
from robomem.data.dataset import reading
from robomem.jobs.progress import track
from robomem.migrations.planners.description import PlannerDescription
from robomem.migrations.planners.planner import CompactPlanner
from robomem.models.flow.checkpoint import FORMAT_VERSION, ExecutorDescription, Grounding
from robomem.models.flow.executor import FlowExecutor
from robomem.models.shipped import checkpoint_folder
from robomem.training.executor.chunks import Rollout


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


def find_things(rollouts: Sequence[Rollout], executor: FlowExecutor) -> Tensor:
    """What the executor's grounder finds, with a row for each example."""
    if (grounder := executor.grounder) is None:
        return torch.empty(sum(len(one.chunks.frames) for one in rollouts), 0)
    weights = b"".join(one.cpu().numpy().tobytes() for one in grounder.state_dict().values())
    digest, found = hashlib.sha256(weights).hexdigest(), []
    for cache, number, chunks in track(rollouts, "things", len(rollouts)):
        files = [cache.path(number, camera).name for camera in executor.cameras]
        key = repr((digest, files, chunks.frames.tolist(), chunks.subtasks.tolist()))
        path = cache.folder / f"things-{hashlib.sha256(key.encode()).hexdigest()[:24]}.npy"
        if not path.exists():
            views = [cache.frames(number, camera)[chunks.frames] for camera in executor.cameras]
            images = torch.from_numpy(np.stack(views, 1)).to(grounder.encoder.cells.device)
            with atomic_path(path) as scratch, scratch.open("wb") as file:
                np.save(file, grounder(images, chunks.subtasks.tolist()).half().cpu().numpy())
        with reading(path, ValueError, EOFError):
            found.append(torch.from_numpy(np.load(path)))
    return torch.cat(found)
