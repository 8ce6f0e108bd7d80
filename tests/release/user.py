"""What a user does: types commands, and reads the files that they write."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

(SCRIPT,) = entry_points(group="console_scripts", name="robomem")


def robomem(command):
    """Run a command line, and return its exit code."""
    try:
        return SCRIPT.load()(shlex.split(command))
    except SystemExit as stop:
        return stop.code


def replayed(command):
    """Run a replay with the NumPy kernels that made the files: AVX-512's round differently."""
    line = [sys.executable, "-m", "robomem", *shlex.split(command)]
    kernels = os.environ | {"OPENBLAS_CORETYPE": "Haswell"}
    return subprocess.run(line, env=kernels, capture_output=True, text=True, check=True).stdout


def read(path):
    text = Path(path).read_text()
    if str(path).endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)
