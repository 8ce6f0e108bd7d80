import json

import numpy as np
import pytest
from generation.commands import SHORT_TASK
from mock_endpoint import completion, mock_endpoint

from robomem import DualLoop
from robomem.cli.main import main
from robomem.core.errors import InputError

KEY = "sk-not-for-files"
VIEW = np.zeros((32, 32, 3), np.uint8)
OBSERVATION = {"observation/image": VIEW, "observation/wrist_image": VIEW, "prompt": "Pour."}


def says(subtask, *positions):
    return completion(json.dumps({"current_subtask": subtask, "keyframe_positions": positions}))


def planner_file(folder, url, **fields):
    file = folder / "planner.yaml"
    file.write_text(json.dumps({"model": "any", "endpoint": url} | fields))
    return file


def pictures(request):
    return sum(part["type"] == "image_url" for part in request.body["messages"][-1]["content"])


def test_a_bad_reply_keeps_the_subtask_and_a_nominated_frame_is_sent_again(tmp_path):
    with mock_endpoint(says("pour", 1), completion("Hmm."), says("stop")) as (url, requests):
        file = planner_file(tmp_path, url, memory={"strategy": "keyframes", "window": 2})
        loop, seen = DualLoop.load(file, control_hz=2, planner_hz=2), []
        for _ in range(4):
            seen.append((loop.step(OBSERVATION), loop.last_call.bad_reply))
    assert seen == [("pour", False), ("pour", True), ("stop", False), ("stop", False)]
    assert list(map(pictures, requests)) == [1, 2, 3, 3]


def test_bad_replies_are_counted_and_the_key_reaches_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    out = tmp_path / "run"
    limits = ["--tasks", SHORT_TASK, "--episodes", 1, "--max-steps", 60, "--videos", 0]
    with mock_endpoint(says("wait"), completion(f"Your key is {KEY}.")) as (url, requests):
        file = planner_file(tmp_path, url, key_variable="MY_KEY")
        assert main(list(map(str, ["eval", "--policy", file, "--out", out, *limits]))) == 0
    assert [one.headers["Authorization"] for one in requests] == [f"Bearer {KEY}"] * 3
    assert json.loads((out / "summary.json").read_text())["bad_replies"] == 2
    assert "2 of the planner's replies could not be read" in capsys.readouterr().out
    assert not any(KEY.encode() in one.read_bytes() for one in out.rglob("*") if one.is_file())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"api_key": KEY}, "api_key"),
        ({"endpoint": "localhost:8000"}, "http"),
        ({"memory": {"strategy": "keyfames"}}, "keyframes"),
        ({"format": 2}, "format"),
    ],
)
def test_a_mistake_in_a_planner_file_is_named(tmp_path, fields, message):
    with pytest.raises(InputError, match=message) as refusal:
        DualLoop.load(planner_file(tmp_path, "http://127.0.0.1/v1", **fields))
    assert KEY not in str(refusal.value)
