"""How a release's stored files were written. It needs a checkout of that release:

    git worktree add ../robomem-502ba0f 502ba0f
    PYTHONPATH=../robomem-502ba0f/src python tests/release/write_files.py 502ba0f

Never write them with a later robomem: they stand for what users have on their disks.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
from release_commands import COMMANDS

import robomem
from robomem.cli import main as cli

RELEASE = sys.argv[1]
FILES = Path(__file__).resolve().with_name(RELEASE)
SOURCE = Path(robomem.__file__).resolve().parents[1]


def run(*arguments):
    command = [sys.executable, "-B", "-m", "robomem", *arguments]
    environment = os.environ | {"PYTHONPATH": str(SOURCE), "COLUMNS": "200"}
    return subprocess.check_output(command, cwd=FILES, env=environment, text=True)


def flags_of(command):
    usage = run(command, "--help")
    return sorted(set(re.findall(r"^\W (--[a-z-]+)", usage, re.MULTILINE)))


def documented_names():
    """Each heading of the release's API page, with the arguments under it."""
    names, page = {}, (SOURCE.parent / "docs/api.md").read_text()
    for section in page.split("\n### `robomem.")[1:]:
        owner = section.split("`")[0]
        for number, part in enumerate(section.split("\n#### `")):
            name = f"{owner}.{part.split('`')[0].split('.')[1]}" if number else owner
            tables = re.findall(r"^\| Argument \|.*?\n\n", part + "\n", re.MULTILINE | re.DOTALL)
            names[name] = " ".join(re.findall(r"^\| `(\w+)`", "".join(tables), re.MULTILINE))
    return names


def main():
    for folder, command in COMMANDS[RELEASE].items():
        if not (FILES / folder).exists():
            print(run(*shlex.split(command), "--out", folder))
    # These are large, and are made from the other files or needed only during training.
    for folder in ("datasets", "runs/robot/dataset"):
        shutil.rmtree(FILES / folder, ignore_errors=True)
    for pattern in ("*.html", "*.svg", "*.png", "*.pdf", "script-was-run"):
        for file in FILES.rglob(pattern):
            file.unlink()
    for state in FILES.rglob("*-state.safetensors"):
        if state.parent.name != "plain-executor":
            state.unlink()
    for settings in FILES.rglob("*.json"):  # the only edit: this folder's path
        settings.write_text(settings.read_text().replace(str(FILES), "FILES"))
    if not (FILES / "flags.json").exists():
        flags = {command: " ".join(flags_of(command)) for command in cli.COMMANDS}
        (FILES / "flags.json").write_text(json.dumps(flags, indent=2) + "\n")
    if (SOURCE.parent / "docs/api.md").exists():
        (FILES / "api.json").write_text(json.dumps(documented_names(), indent=2) + "\n")
    ids = [name for name in gymnasium.registry if name.startswith("robomem/")]
    (FILES / "gymnasium_ids.json").write_text(json.dumps(ids) + "\n")


if __name__ == "__main__":
    main()
