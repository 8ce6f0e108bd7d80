"""Runs the planners of checkpoint formats 1 and 2 as parts of an agent.

Only the functions that load a network import torch.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robomem.core.protocols import Memory, Planner
from robomem.core.robot_spec import RobotSpec
from robomem.memory.settings import MemorySettings
from robomem.migrations.planners.description import PlannerDescription


def fitted(description: Any, robots: Sequence[RobotSpec]) -> Any:
    """A planner of format 2 knows several sets of cameras. It takes one that a robot has."""
    if not isinstance(description, PlannerDescription):
        return description
    lacks_cameras = any(set(description.cameras) - set(robot.cameras) for robot in robots)
    for cameras in description.camera_sets if lacks_cameras else ():
        if any(set(cameras) <= set(robot.cameras) for robot in robots):
            description = description.model_copy(update={"cameras": cameras})
    return description


def is_recurrent(description: Any) -> bool:
    """Whether it carries a state from frame to frame, and so takes no memory."""
    return isinstance(description, PlannerDescription) and description.recurrent


def can_serve(description: Any, memory: str) -> bool:
    """Whether its weights can be those of the memory `curator` or `retrieval`."""
    is_format_2 = isinstance(description, PlannerDescription)
    return is_format_2 and (description.has_curator or memory != "curator")


def load_model(folder: Path, cameras: Sequence[str]) -> Any:
    from robomem.migrations.planners.planner import CompactPlanner

    return CompactPlanner.load(folder, cameras)


def recurrent_planner(model: Any) -> Planner:
    from robomem.migrations.planners.recurrent import RecurrentPlanner

    return RecurrentPlanner(model)


def learned_memory(settings: MemorySettings, model: Any, is_planner: bool) -> Memory:
    from robomem.migrations.planners import memories

    return memories.learned_memory(settings, model, is_planner)
