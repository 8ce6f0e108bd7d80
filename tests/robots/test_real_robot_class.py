"""Opt-in: set LEROBOT_PYTHON to an interpreter that has `lerobot[dataset]` and robomem."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from robots.bench import ROBOT_FILE, SHEET
from robots.terminal import Terminal

PYTHON, HERE = os.environ.get("LEROBOT_PYTHON"), Path(__file__).parent
pytestmark = pytest.mark.skipif(not PYTHON, reason="LEROBOT_PYTHON is not set")

LOAD = """
from lerobot.datasets.lerobot_dataset import LeRobotDataset
dataset = LeRobotDataset("local/check", root="out/dataset", video_backend="pyav")
last = dataset[len(dataset) - 1]
print(last["task"], last["action"][0].item(), tuple(last["observation.images.scene"].shape))
"""


def test_a_subclass_of_lerobots_robot_runs_and_lerobot_loads_its_trial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    robot = ROBOT_FILE | {"factory": f"{HERE / 'real_lerobot_robot.py'}:make"}
    Path("robot.yaml").write_text(yaml.safe_dump(robot, sort_keys=False))
    Path("wave.yaml").write_text(yaml.safe_dump(SHEET | {"seconds": 1}))
    options = ["--robot", "robot.yaml", "--tasks", "wave.yaml", "--trials", "1", "--out", "out"]
    terminal = Terminal(*options, "--policy", f"{HERE / 'bench.py'}:Eager", python=PYTHON)
    terminal.after("press Enter", "\n")
    terminal.after("Enter saves", "\n")
    assert terminal.exit_code() == 0
    assert "elbow at 30 Hz" in Path("out/report.html").read_text()
    assert subprocess.check_output([PYTHON, "-c", LOAD], text=True) == "Up 5.0 (3, 48, 64)\n"
