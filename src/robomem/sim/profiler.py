"""Turning off MuJoCo's profiler, which its Python bindings turn on for the whole process."""

import ctypes
from contextlib import suppress
from functools import cache

import mujoco
from mujoco import _functions


@cache
def stop_profiler() -> None:
    """Its readings of the clock are a seventh of `mj_step`. `MjData.timer` then stays at zero.

    It happens once, so `mujoco.set_mjcb_time(None)` starts the profiler again for good. A clock
    that the user has installed is left alone.
    """
    if mujoco.get_mjcb_time() is None:
        with suppress(ValueError):  # Windows does not look in the libraries that a module links to
            ctypes.c_void_p.in_dll(ctypes.CDLL(_functions.__file__), "mjcb_time").value = None
