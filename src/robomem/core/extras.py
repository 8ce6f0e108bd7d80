"""The optional packages that learned planners and clusters need."""

from importlib.util import find_spec
from typing import Literal

from robomem.core.errors import RobomemError

Extra = Literal["learn", "vlm", "ray", "rlds"]
_LEARN = ("torch", "safetensors", "accelerate")
_PACKAGES = {
    "learn": _LEARN,
    "vlm": (*_LEARN, "transformers", "peft"),
    "ray": ("ray",),
    "rlds": ("tensorflow", "tensorflow_datasets"),
}


def missing_packages(extra: Extra) -> list[str]:
    return [name for name in _PACKAGES[extra] if not find_spec(name)]


def install_advice(extra: Extra) -> str:
    return f'In the robomem folder, run: pip install ".[{extra}]"'


def require_extra(extra: Extra, purpose: str) -> None:
    if missing := missing_packages(extra):
        raise RobomemError(f"{purpose} needs {', '.join(missing)}. {install_advice(extra)}")
