import json
import shutil
import subprocess
import sys

import pytest
from generation.commands import SHORT_TASK
from training.tiny import robomem


def evaluate(checkpoint, out, *options):
    limits = ["--tasks", SHORT_TASK, "--episodes", 1, "--max-steps", 60, "--videos", 1]
    return robomem("eval", "--policy", checkpoint, "--out", out, *limits, *options)


def test_a_checkpoint_is_evaluated_and_inspected(predimem, tmp_path):
    assert evaluate(predimem, tmp_path, "--planner-delay", 0.25) == 0
    result = json.loads((tmp_path / "episodes.jsonl").read_text())
    assert [step for step, _ in result["timeline"][:2]] == [0, 5]
    trace = json.loads((tmp_path / "traces/taskshort-seed0.json").read_text())
    assert [call["window"] for call in trace["calls"]] == [[0], [0, 10, 20], [0, 10, 20, 30, 40]]
    page = (tmp_path / "report.html").read_text()
    assert f'<span class="tag bad">{trace["diagnosis"]["cause"]}</span>' in page
    assert "data:image/jpeg" in page
    assert robomem("replay", tmp_path, "--workers", 1) == 0


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("planner.json", '{"format_version": 4}', "format version 4"),
        ("model.safetensors", None, "it has no model.safetensors"),
        ("model.safetensors", "cut short", "or damaged"),
    ],
)
def test_a_bad_checkpoint_is_explained(
    workspace, predimem, tmp_path, capsys, file, content, message
):
    path = shutil.copytree(predimem, tmp_path / "copy") / file
    path.write_text(content) if content else path.unlink()
    assert robomem("score", workspace / "demos", "--policy", path.parent) == 2
    assert message in capsys.readouterr().err


WITHOUT_ACCELERATE = """
import sys
sys.modules["accelerate"] = None
from robomem.cli.main import main
print(main(), "torch" in sys.modules)
"""


def test_a_missing_extra_is_named_before_torch_is_imported(predimem, tmp_path):
    arguments = ["eval", "--policy", predimem, "--out", tmp_path / "run"]
    command = [sys.executable, "-c", WITHOUT_ACCELERATE, *arguments]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.stdout == "2 False\n"
    assert "needs accelerate" in process.stderr
    assert 'pip install ".[learn]"' in process.stderr
    assert not (tmp_path / "run").exists()
