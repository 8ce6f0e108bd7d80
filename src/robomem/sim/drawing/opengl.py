"""The process's one OpenGL context, which any thread may use, and forked children where it can."""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from robomem.core.errors import RobomemError

_lock = threading.RLock()
if sys.platform != "win32":  # no child may be forked while another thread is inside the driver
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class _Context:
    def __init__(self) -> None:
        # Mesa's drawing threads would be missing in a forked child, which would wait for ever.
        os.environ.setdefault("LP_NUM_THREADS", "0")
        self._context = _open()
        atexit.register(self._free)  # before EGL's own exit hook, or it prints errors
        from OpenGL import GL  # only now has MuJoCo chosen PyOpenGL's platform

        driver, version = (GL.glGetString(one).decode() for one in (GL.GL_RENDERER, GL.GL_VERSION))
        self.name = f"{driver}, OpenGL {version}"
        self._release()
        self._process, self._depth, self.is_open = os.getpid(), 0, True
        threads = (path.read_text() for path in Path("/proc/self/task").glob("*/comm"))
        self._survives_fork = (
            self._backend != "glfw"
            and driver.startswith("llvmpipe")
            and not any(name.startswith("llvmpipe") for name in threads)
        )

    @property
    def is_usable(self) -> bool:
        return self.is_open and (self._survives_fork or os.getpid() == self._process)

    @contextmanager
    def current(self) -> Iterator[None]:
        """A context is current in one thread at a time, so it is let go after each use."""
        self._depth += 1  # the garbage collector can free a renderer in the middle of a use
        try:
            if self._depth == 1:
                self._context.make_current()
            yield
        finally:
            self._depth -= 1
            if not self._depth:
                self._release()

    @property
    def _backend(self) -> str:
        return type(self._context).__module__.removeprefix("mujoco.")

    def _release(self) -> None:
        if self._backend == "egl":
            from OpenGL import EGL

            EGL.eglReleaseThread()
            EGL.eglBindAPI(EGL.EGL_OPENGL_API)
        elif self._backend == "glfw":
            import glfw

            glfw.make_context_current(None)  # type: ignore[arg-type]

    def _free(self) -> None:
        with _lock:
            if self.is_usable:
                self._context.free()
            self.is_open = False


_context = cache(_Context)


@contextmanager
def drawing() -> Iterator[None]:
    """Hold the context, opened on first use. Other threads wait their turn."""
    with _lock:
        context = _context()
        if not context.is_usable:
            raise RobomemError(
                f"This process was forked from one that had already drawn, and {context.name} "
                "cannot draw after a fork. Start workers with spawn, as in "
                "AsyncVectorEnv(..., context='spawn') or DataLoader(..., "
                "multiprocessing_context='spawn'). With Mesa's llvmpipe, MUJOCO_GL=egl and "
                "LP_NUM_THREADS=0 will also do."
            )
        with context.current():
            yield


def free(resource: Any) -> None:
    """Free what MuJoCo keeps in the context, unless that has gone or is a parent's."""
    with _lock:
        if _context().is_usable:
            with drawing():
                resource.free()


def renderer_name() -> str:
    """The driver that draws frames, and its version. Pixels differ slightly between drivers."""
    with _lock:
        return _context().name


def _open() -> Any:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    try:
        if sys.platform == "linux" and not has_display and not os.environ.get("MUJOCO_GL"):
            from mujoco.egl import GLContext
        else:
            from mujoco import GLContext
        context = GLContext(64, 64)
        context.make_current()
    except Exception as error:  # each backend fails with errors of its own
        raise RobomemError(
            f"No OpenGL context could be opened ({error}). On Debian or Ubuntu, install one with "
            "`apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri`, or set MUJOCO_GL to "
            "egl, osmesa or glfw."
        ) from error
    return context
