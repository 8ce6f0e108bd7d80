"""What a user does: types commands, and reads the files that they write."""

import json
import shlex
from importlib.metadata import entry_points
from pathlib import Path

(SCRIPT,) = entry_points(group="console_scripts", name="robomem")


def robomem(command):
    """Run a command line, and return its exit code."""
    try:
        return SCRIPT.load()(shlex.split(command))
    except SystemExit as stop:
        return stop.code


def read(path):
    text = Path(path).read_text()
    if str(path).endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)
