"""The route for a policy whose pins rule robomem out. OPENPI_PYTHON has NumPy 1 and no robomem."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import robomem

SERVER = Path(__file__).parents[2] / "examples/policy_server.py"
POLICY = """
import numpy as np

class Policy:
    image_size = 32

    def reset(self):
        self.calls = 0

    def act(self, observation):
        self.calls += 1
        if "frypan" not in observation["prompt"] and self.calls == 2:
            raise ValueError("no such task")
        return np.full((4, 7), int(observation["observation/image"].sum()) % 100 / 999 * self.calls)
"""


@pytest.mark.parametrize("python", ["here", "real_openpi"])
def test_a_served_policy_scores_as_it_does_in_process(python, tmp_path, monkeypatch):
    python = sys.executable if python == "here" else os.environ.get("OPENPI_PYTHON")
    if not python:
        pytest.skip("OPENPI_PYTHON is not set")
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(POLICY)
    options = {"tasks": "7,25", "episodes": 2, "max_steps": 12, "videos": 0}
    words = [python, SERVER, "mine:Policy", "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            served = robomem.evaluate(address, policy_kwargs={"image_size": 32}, **options)
        finally:
            server.kill()
    exec(POLICY, scope := {})
    here, bytes_held = (
        robomem.evaluate(scope["Policy"], **options),
        {"most_bytes_held", "uncounted"},
    )
    for far, near in zip(served.episodes[:2], here.episodes, strict=False):
        assert far.model_dump(exclude=bytes_held) == near.model_dump(exclude=bytes_held)
    assert [one.outcome for one in served.episodes] == ["timeout"] * 2 + ["error"] * 2
    assert "ValueError: no such task" in served.episodes[-1].reason
