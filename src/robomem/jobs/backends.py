"""Where jobs run: in this machine's processes, or in those of a Ray cluster."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from robomem.core.errors import InputError, unknown_choice
from robomem.core.extras import require_extra
from robomem.jobs.pool import run_jobs

Backend: TypeAlias = Literal["local", "ray"]
JobRunner: TypeAlias = Callable[..., Generator[tuple[Any, Any], None, None]]  # as `run_jobs`

_MOST_MIB = 512


def choose_backend(
    backend: Backend, needs: Iterable[Path], cores: int, gpus: float | None = None
) -> tuple[JobRunner, int]:
    """The runner, and how many workers it has room for.

    `needs` are the user's files that the jobs read, and `gpus` what each Ray worker asks for.
    """
    if backend not in get_args(Backend):
        raise unknown_choice("backend", backend, get_args(Backend))
    if gpus is not None and backend != "ray":
        raise InputError("--gpus is for --backend ray. Local workers see every GPU.")
    if gpus is not None and not (0 < gpus < 1 or (gpus >= 1 and float(gpus).is_integer())):
        raise InputError(f"--gpus must be a fraction below 1, or a whole number, not {gpus}.")
    if backend == "local":
        return run_jobs, cores
    files = _read_for_travel(needs)
    require_extra("ray", "--backend ray")
    from robomem.jobs.ray_pool import join_cluster, run_jobs_on_ray

    return partial(run_jobs_on_ray, files=files, gpus=gpus or 0), join_cluster(gpus or 0)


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
