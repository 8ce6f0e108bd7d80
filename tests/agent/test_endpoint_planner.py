import json

import numpy as np
import pytest
from generation.commands import SHORT_TASK
from mock_endpoint import completion, mock_endpoint

from robomem import Agent, StopRun
from robomem.agent.settings.planner_file import PlannerFile
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.tasks.catalog import select_tasks
from robomem.tasks.env import TaskEnv

KEY = "sk-not-for-files"
VIEW = np.zeros((32, 32, 3), np.uint8)
OBSERVATION = {"observation/image": VIEW, "observation/wrist_image": VIEW, "prompt": "Pour."}


def says(subtask, *positions):
    reply = json.dumps({"current_subtask": subtask, "keyframe_positions": positions})
    return completion(reply, prompt_tokens=100, completion_tokens=10)


def evaluate(file, out, episodes=1):
    """Each episode makes three calls."""
    limits = ["--tasks", SHORT_TASK, "--episodes", episodes, "--max-steps", 60, "--videos", 0]
    return main(list(map(str, ["eval", "--policy", file, "--out", out, "--workers", 1, *limits])))


def results(out):
    return [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]


def planner_file(folder, url, **fields):
    file = folder / "planner.yaml"
    file.write_text(json.dumps({"model": "any", "endpoint": url} | fields))
    return file


def pictures(request):
    return sum(part["type"] == "image_url" for part in request.body["messages"][-1]["content"])


def agent(file):
    return Agent(planner=file, control_hz=2, planner_hz=2)


def test_a_bad_reply_keeps_the_subtask_and_a_nominated_frame_is_sent_again(tmp_path):
    with mock_endpoint(says("pour", 1), completion("Hmm."), says("stop")) as (url, requests):
        planner = agent(planner_file(tmp_path, url, memory={"strategy": "keyframes", "window": 2}))
        seen = [planner.plan(OBSERVATION) for _ in range(4)]
    assert seen == ["pour", "pour", "stop", "stop"]
    assert list(map(pictures, requests)) == [1, 2, 3, 3]


@pytest.mark.parametrize("free_text", [False, True])
def test_the_model_is_told_the_episodes_subtasks(tmp_path, free_text):
    with mock_endpoint(says("wait")) as (url, requests):
        assert evaluate(planner_file(tmp_path, url, free_text=free_text), tmp_path / "run") == 0
    body = requests[0].body
    schema = body["response_format"]["json_schema"]["schema"]["properties"]["current_subtask"]
    with TaskEnv(select_tasks("arena", [str(SHORT_TASK)])[0], cameras=False) as env:
        env.reset(seed=0)
        assert schema.get("enum") == (None if free_text else list(env.subtasks))
        assert ("; ".join(env.subtasks) in body["messages"][0]["content"][0]["text"]) != free_text


def test_a_memory_that_returns_text_is_read(tmp_path):
    class Diary:
        def __init__(self, capacity):
            self.reset()

        def reset(self):
            self.said = []

        def add(self, frame):
            self.said.append(frame.subtask or "nothing")

        def recall(self, prompt):
            return f"I did {', '.join(self.said)}."

    with mock_endpoint(says("pour")) as (url, requests):
        planner = Agent(
            planner=planner_file(tmp_path, url), memory=Diary, control_hz=2, planner_hz=2
        )
        for _ in range(2):
            planner.plan(OBSERVATION)
    assert "Memory: I did nothing, pour." in requests[1].body["messages"][0]["content"][0]["text"]


def test_a_draft_in_reasoning_that_was_cut_off_is_no_reply(tmp_path):
    draft = completion('Perhaps {"current_subtask": "stop"}, but', "length")
    with mock_endpoint(says("pour"), draft) as (url, _):
        planner = agent(planner_file(tmp_path, url, max_tokens=50))
        with pytest.warns(UserWarning, match="A reply of any was cut off at 50 tokens"):
            assert [planner.plan(OBSERVATION) for _ in range(2)] == ["pour", "pour"]


def test_bad_replies_are_counted_and_the_key_reaches_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MY_KEY", KEY)
    out = tmp_path / "run"
    unreadable = completion(f"Your key is {KEY}.", prompt_tokens=200, completion_tokens=1)
    with mock_endpoint(says("wait"), unreadable) as (url, requests):
        assert evaluate(planner_file(tmp_path, url, key_variable="MY_KEY"), out) == 0
    assert [(one["input_tokens"], one["output_tokens"]) for one in results(out)] == [(500, 12)]
    assert [one.headers["Authorization"] for one in requests] == [f"Bearer {KEY}"] * 3
    assert json.loads((out / "summary.json").read_text())["bad_replies"] == 2
    assert "2 of the planner's replies could not be read" in capsys.readouterr().out
    assert not any(KEY.encode() in one.read_bytes() for one in out.rglob("*") if one.is_file())


def test_a_refusal_stops_the_run_and_the_same_command_resumes_it(tmp_path, capsys):
    out, answers = tmp_path / "run", [*[says("wait")] * 4, (402, {}, "no credit"), says("wait")]
    with mock_endpoint(*answers) as (url, requests):
        assert evaluate(planner_file(tmp_path, url), out, episodes=3) == 2
        assert "status 402: no credit" in capsys.readouterr().err
        assert (len(requests), len(results(out))) == (5, 1)
        assert evaluate(planner_file(tmp_path, url), out, episodes=3) == 0
    assert [one["input_tokens"] for one in results(out)] == [300] * 3


def test_a_run_with_no_readable_reply_fails(tmp_path, capsys):
    with mock_endpoint(completion("")) as (url, _):
        assert evaluate(planner_file(tmp_path, url), tmp_path / "run") == 1
    assert "could be read" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (completion(None, "length"), "was empty. It was cut off: raise max_tokens"),
        (completion("I cannot."), "was 'I cannot.'. It must be like .*current_subtask"),
    ],
)
@pytest.mark.filterwarnings("ignore:A reply of any was cut off")
def test_ten_unreadable_replies_at_the_start_stop_the_run(tmp_path, answer, message):
    with mock_endpoint(answer) as (url, requests), pytest.raises(StopRun, match=message):
        planner = agent(planner_file(tmp_path, url))
        for _ in range(20):
            planner.plan(OBSERVATION)
    assert len(requests) == 10


def test_the_reply_is_asked_for_by_a_strict_schema(tmp_path):
    fields = {"subtasks": ["pour", "stop"], "prompt": {"subtask_key": "current_primitive"}}
    with mock_endpoint(says("pour")) as (url, requests):
        agent(planner_file(tmp_path, url, **fields)).plan(OBSERVATION)
    [request] = requests
    assert (request.body["temperature"], "max_tokens" in request.body) == (0, False)
    assert request.body["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {
            "current_primitive": {"type": "string", "enum": ["pour", "stop"]},
            "keyframe_positions": {"type": "array", "items": {"type": "integer"}},
        },
        "required": ["current_primitive", "keyframe_positions"],
        "additionalProperties": False,
    }


def test_a_key_with_no_effect_is_named():
    with pytest.warns(UserWarning, match="timeout has no effect without an endpoint"):
        PlannerFile(model="any", timeout=5)
    with pytest.warns(UserWarning, match="max_tokens has no effect beside request_fields"):
        PlannerFile(model="any", endpoint="http://127.0.0.1/v1", max_tokens=9, request_fields={})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"api_key": KEY}, "api_key"),
        ({"endpoint": "localhost:8000"}, "http"),
        ({"memory": {"strategy": "keyfames"}}, "keyframes"),
        ({"format": 2}, "format"),
        ({"terse": True, "subtasks": ["pour"]}, "not an endpoint"),
    ],
)
def test_a_mistake_in_a_planner_file_is_named(tmp_path, fields, message):
    with pytest.raises(InputError, match=message) as refusal:
        agent(planner_file(tmp_path, "http://127.0.0.1/v1", **fields))
    assert KEY not in str(refusal.value)
