"""A benchmark, demonstration generator and policies for robots that must remember."""

from importlib.metadata import version

__version__ = version("robomem")
