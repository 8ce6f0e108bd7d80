"""The optional packages that learned planners and clusters need."""

import re
from importlib.metadata import version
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
# As pinned in pyproject.toml. LeRobot installs an older one, which ignores arguments that it does
# not know, and so gives wrong replies and no error.
_OLDEST_TRANSFORMERS = (5, 27)


def missing_packages(extra: Extra) -> list[str]:
    return [name for name in _PACKAGES[extra] if not find_spec(name)]


def install_advice(extra: Extra) -> str:
    return f'In the robomem folder, run: pip install ".[{extra}]"'


def require_extra(extra: Extra, purpose: str) -> None:
    if missing := missing_packages(extra):
        raise RobomemError(f"{purpose} needs {', '.join(missing)}. {install_advice(extra)}")
    if extra == "vlm":
        _require_recent_transformers(purpose)


def _require_recent_transformers(purpose: str) -> None:
    installed = version("transformers")
    if tuple(map(int, re.findall(r"\d+", installed)[:2])) < _OLDEST_TRANSFORMERS:
        oldest = ".".join(map(str, _OLDEST_TRANSFORMERS))
        raise RobomemError(
            f"{purpose} needs transformers {oldest} or later, and {installed} is installed. "
            f"{install_advice('vlm')}. If a policy needs the older one, serve that policy from an "
            "environment of its own."
        )
