"""A benchmark, demonstration generator and policies for robots that must remember."""

from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from robomem.memory.keyframe_filter import KeyframeFilter
from robomem.memory.physical_keyframes import extract_keyframes
from robomem.tasks.registration import register_tasks as _register_tasks

if TYPE_CHECKING:
    from robomem.policies.loop import DualLoop

__all__ = ["DualLoop", "KeyframeFilter", "extract_keyframes"]
__version__ = version("robomem")

_register_tasks()


def __getattr__(name: str) -> Any:
    if name == "DualLoop":  # loaded on first use, which keeps `import robomem` light
        from robomem.policies.loop import DualLoop

        return DualLoop
    raise AttributeError(f"module 'robomem' has no attribute {name!r}")
