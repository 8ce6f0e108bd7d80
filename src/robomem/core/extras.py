"""The optional packages that learned planners need."""

from importlib.util import find_spec

from robomem.core.errors import RobomemError

LEARN_ADVICE = 'Install their extra in a clone of robomem: pip install ".[learn]"'


def missing_learn_packages() -> list[str]:
    return [name for name in ("torch", "safetensors", "accelerate") if not find_spec(name)]


def require_learn_extra(purpose: str) -> None:
    if missing := missing_learn_packages():
        raise RobomemError(f"{purpose} needs {', '.join(missing)}. {LEARN_ADVICE}")
