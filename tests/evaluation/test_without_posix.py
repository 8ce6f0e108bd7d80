"""The way to a score needs nothing that Windows lacks."""

import os
import subprocess
import sys

from evaluation.sample_runs import SHORT_TASK

import robomem

# Python runs this first in every process, workers too.
LIKE_WINDOWS = """
import os, signal, sys, warnings

sys.modules.update(dict.fromkeys(["fcntl", "termios", "tty", "pty", "resource", "grp"]))
for name in list(vars(os)):
    if name.startswith(("fork", "sched_", "killpg", "setpgid", "setsid")):
        delattr(os, name)
for name in "SIGHUP SIGALRM SIGUSR1 alarm setitimer".split():
    delattr(signal, name)
warnings.filterwarnings("error", category=EncodingWarning, module="robomem")
"""
COMMANDS = f"""
from robomem.cli.main import main

line = "eval --policy oracle --workers 1 --out run".split()
for episodes, videos in ("10", "21"):
    line[7:] = "--episodes", episodes, "--videos", videos
    assert main([*line, "--tasks", {str(SHORT_TASK)!r}]) == 0
assert main(["report", "run"]) == main(["table", "run"]) == 0
"""


def test_a_run_is_played_resumed_and_reported(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LIKE_WINDOWS)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        # Windows does not take text files for UTF-8 either.
        "PYTHONWARNDEFAULTENCODING": "1",
    }
    command = [sys.executable, "-c", COMMANDS]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert "Resuming run: 1 of 2 episodes are done" in done.stderr
    run = robomem.load_run(tmp_path / "run")
    assert (len(run.episodes), run.tsr, run.report.exists()) == (2, 100, True)
