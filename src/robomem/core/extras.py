"""The optional packages that learned planners need."""

from importlib.util import find_spec

from robomem.core.errors import RobomemError


def require_learn_extra(purpose: str) -> None:
    missing = [name for name in ("torch", "safetensors", "accelerate") if not find_spec(name)]
    if missing:
        raise RobomemError(
            f'{purpose} needs {", ".join(missing)}. Install the extra with: pip install ".[learn]"'
        )
