"""Where jobs run: in this machine's processes, or in those of a Ray cluster."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, PositiveFloat

from robomem.core.errors import InputError
from robomem.core.extras import require_extra
from robomem.core.options import Count, Flag, Options
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.pool import run_jobs

JobRunner: TypeAlias = Callable[..., Generator[tuple[Any, Any], None, None]]  # as `run_jobs`

_MOST_MIB = 512


class WorkerOptions(Options):
    workers: Count | None = None
    """Processes. By default 1 for your own policy or model, and else one a core, up to 8."""
    backend: Literal["local", "ray"] = "local"
    """`local` runs the workers here, and `ray` on a Ray cluster."""
    gpus: PositiveFloat | None = None
    """GPUs for each Ray worker, such as 1 or 0.5. By default as many workers start as fit."""
    watchdog: Annotated[float, Field(ge=1), Flag("SECONDS")] | None = None
    """Seconds that one step may take before its episode ends as an error. By default, 300."""

    def runner(self, needs: Iterable[Path], is_light: bool) -> tuple[JobRunner, int]:
        """The runner and its number of workers. `needs` are the user's files that the jobs read."""
        if self.backend == "local":
            self.refuse(["gpus"], "is for --backend ray. Local workers see every GPU")
            return run_jobs, self.workers or (DEFAULT_WORKERS if is_light else 1)
        if (gpus := self.gpus or 0) > 1 and not float(gpus).is_integer():
            raise InputError(f"--gpus must be a fraction below 1, or a whole number, not {gpus}.")
        files = _read_for_travel(needs)
        require_extra("ray", "--backend ray")
        from robomem.jobs.ray_pool import join_cluster, run_jobs_on_ray

        room = join_cluster(gpus)
        workers = self.workers or (room if is_light or gpus else 1)
        return partial(run_jobs_on_ray, files=files, gpus=gpus), workers


def _read_for_travel(needs: Iterable[Path]) -> dict[Path, bytes]:
    """A path that leaves the working directory is taken to be on every node."""
    files: list[Path] = []
    for path in needs:
        if path.is_absolute() or ".." in path.parts:
            continue
        if path.is_dir():  # a checkpoint, less what only resumes its training
            files += [one for one in path.iterdir() if not one.name.endswith("-state.safetensors")]
        else:
            files += path.parent.glob("*.py") if path.suffix == ".py" else [path]
    files = [file for file in files if file.is_file()]
    if (mib := sum(file.stat().st_size for file in files) / 2**20) > _MOST_MIB:
        raise InputError(
            f"The policy's files take {mib:.0f} MiB, and at most {_MOST_MIB} are sent to workers. "
            "Copy them to every node, and name them by their absolute path."
        )
    return {file: file.read_bytes() for file in files}
