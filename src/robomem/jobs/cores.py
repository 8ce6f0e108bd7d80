"""How many workers to start when the user does not say, and what each is given of the machine."""

import os
import shutil
import subprocess
from functools import cache

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"

DEFAULT_WORKERS = min(_USABLE or 1, 8)


def worker_environment(number: int) -> dict[str, str]:
    """The variables to set in a pool's worker, which is counted from 0.

    It has one thread, unless the user says otherwise. It sees every GPU, but the list starts at
    the worker's number. So workers that put a model on `cuda` are spread evenly over the GPUs.
    """
    variables = {name: value for name, value in _ONE_THREAD.items() if name not in os.environ}
    if number and len(gpus := _gpus()) > 1:
        first = number % len(gpus)
        variables[_VISIBLE_GPUS] = ",".join([*gpus[first:], *gpus[:first]])
    return variables


def _gpus() -> list[str]:
    if _VISIBLE_GPUS in os.environ:
        return [name.strip() for name in os.environ[_VISIBLE_GPUS].split(",") if name.strip()]
    return [str(index) for index in range(_installed_gpus())]


@cache
def _installed_gpus() -> int:
    if not (program := shutil.which("nvidia-smi")):
        return 0
    listing = subprocess.run([program, "--list-gpus"], capture_output=True, check=False).stdout
    return sum(line.startswith(b"GPU ") for line in listing.splitlines())
