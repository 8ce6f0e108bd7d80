"""The options that say where jobs run, and whether earlier results are kept."""

from typing import Annotated

from pydantic import Field

from robomem.core.options import Count, Flag, Options
from robomem.jobs.backends import Backend


class ResumeOptions(Options):
    resume_anyway: bool = False
    """Resume `out` although a part has changed, or cannot be shown to be the same, as a server
    cannot. The results then say so."""


class WorkerOptions(Options):
    workers: Count | None = None
    """Processes. By default 1 for your own policy or model, and else one a core, up to 8."""
    backend: Backend = "local"
    """`local` runs the workers here, and `ray` on a Ray cluster."""
    gpus: float | None = None
    """GPUs for each Ray worker, such as 1 or 0.5. By default as many workers start as fit."""
    watchdog: Annotated[float, Field(ge=1), Flag("SECONDS")] | None = None
    """Seconds that one step may take before its episode ends as an error. By default, 300."""
