"""How the folders of `files` were written. It needs the first release, 8fc3d4d:

    git worktree add ../robomem-0.1.0 8fc3d4d
    PYTHONPATH=../robomem-0.1.0/src python tests/release/write_files.py
    PYTHONPATH=../robomem-0.1.0/src pytest tests/release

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

FILES = Path(__file__).resolve().with_name("files")
SOURCE = Path(robomem.__file__).resolve().parents[1]


def run(*arguments):
    command = [sys.executable, "-B", "-m", "robomem", *arguments]
    environment = os.environ | {"PYTHONPATH": str(SOURCE), "COLUMNS": "200"}
    return subprocess.check_output(command, cwd=FILES, env=environment, text=True)


def flags_of(command):
    usage = run(command, "--help")
    return sorted(set(re.findall(r"^│ (--[a-z-]+)", usage, re.MULTILINE)))


def main():
    for folder, command in COMMANDS.items():
        if not (FILES / folder).exists():
            print(run(*shlex.split(command), "--out", folder))
    shutil.rmtree(FILES / "datasets", ignore_errors=True)  # the frame cache
    # These are large, and are made from the other files or needed only during training.
    shutil.rmtree(FILES / "runs/robot/dataset", ignore_errors=True)
    for file in (*FILES.rglob("*.html"), *FILES.rglob("*-state.safetensors")):
        file.unlink()
    for settings in FILES.rglob("settings.json"):  # the only edit: this folder's path
        settings.write_text(settings.read_text().replace(str(FILES), "FILES"))
    if not (FILES / "flags.json").exists():
        flags = {command: " ".join(flags_of(command)) for command in cli.COMMANDS}
        (FILES / "flags.json").write_text(json.dumps(flags, indent=2) + "\n")
    ids = [name for name in gymnasium.registry if name.startswith("robomem/")]
    (FILES / "gymnasium_ids.json").write_text(json.dumps(ids) + "\n")


if __name__ == "__main__":
    main()
