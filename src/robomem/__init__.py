"""A benchmark, demonstration generator and policies for robots that must remember."""

from importlib.metadata import version

from robomem.memory.keyframe_filter import KeyframeFilter
from robomem.memory.physical_keyframes import extract_keyframes
from robomem.tasks.registration import register_tasks as _register_tasks

__all__ = ["KeyframeFilter", "extract_keyframes"]
__version__ = version("robomem")

_register_tasks()
