"""Until its users call `checkpoints.parse_model`."""

from typing import Any

from robomem.agent.settings.checkpoints import ModelPlanner, parse_model


def describe_planner(source: Any) -> Any:
    return parse_model(source).description


def load_planner(source: Any, description: Any) -> Any:
    return ModelPlanner(
        name=str(source), source=source, description=description, own_parts={}
    ).model
