"""Frames, tokens and text, as a planner and an end-to-end policy are given them in a run."""

from contextlib import closing

import numpy as np
import pytest
import torch
from agents import simulated
from mock_openpi import running

import robomem
from robomem.evaluation.episode import play_episode
from robomem.evaluation.traces import Trace, trace_path
from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server
from robomem.tasks.env import TaskEnv


class Diary:
    cameras, sensors = (), ("force",)

    def __init__(self, capacity=None):
        pass

    def reset(self):
        self.frames = []

    def add(self, frame):
        self.frames.append(frame)

    def recall(self, prompt):
        return f"<b>{len(self.frames)}</b> frames"


class Sum(torch.nn.Module):
    def __init__(self, capacity=None):
        super().__init__()
        self.scale, self.dropout = torch.nn.Parameter(torch.ones(2)), torch.nn.Dropout(0.9)

    def reset(self):
        self.total = torch.zeros(2)

    def add(self, frame):
        self.total += self.dropout(self.scale * frame.features)

    def recall(self, prompt):
        return self.total[None]


class Reader:
    cameras, image_size = ("scene",), 16

    def __init__(self):
        self.seen = []

    def encode(self, images, state):
        return np.float32([1, len(state)])

    def plan(self, observation):
        self.seen.append(observation)
        return ("wait", "open top drawer")[len(self.seen) % 2]


def played(steps=41, **parts):
    with TaskEnv("12", cameras=False, max_steps=steps) as env, closing(simulated(**parts)) as agent:
        result = play_episode(env, agent, 50)[0]
        assert result.outcome == "timeout", result.traceback
        return env.prompt


def test_a_frame_has_the_prompt_the_state_the_last_subtask_and_the_force_since_the_one_before():
    reader, diary = Reader(), Diary()
    prompt = played(planner=reader, memory=diary)
    assert [seen["memory"] for seen in reader.seen] == [f"<b>{n}</b> frames" for n in (1, 3, 5)]
    assert [len(seen["frames"]) for seen in reader.seen] == [1, 3, 5]
    assert {frame.prompt for frame in diary.frames} == {prompt}
    assert [frame.subtask for frame in diary.frames] == [
        "",
        *["open top drawer"] * 2,
        "wait",
        "wait",
    ]
    assert [len(frame.sensors["force"]) for frame in diary.frames] == [1, 10, 10, 10, 10]
    assert np.array_equal(diary.frames[-1].state, reader.seen[-1]["observation/state"])


def test_a_module_is_scored_in_eval_mode_without_gradients_and_left_as_it_was():
    reader, memory = Reader(), Sum()
    played(planner=reader, memory=memory)
    tokens = [seen["memory"] for seen in reader.seen]
    assert [one.tolist() for one in tokens] == [[[n, 8 * n]] for n in (1, 3, 5)]
    assert not tokens[-1].requires_grad
    assert memory.training and memory.dropout.training and torch.is_grad_enabled()


def test_a_planner_that_reads_frames_alone_refuses_text():
    with TaskEnv("12", cameras=False, max_steps=1) as env:
        result = play_episode(env, simulated(planner="perfect-reader", memory=Diary), 50)[0]
    assert "perfect-reader reads frames, and its memory recalls text" in result.reason


@pytest.mark.parametrize("memory", [Diary, Sum])
def test_the_trace_has_text_and_tokens_and_the_report_shows_text_as_text(tmp_path, memory):
    options = {"tasks": ["12"], "episodes": 1, "max_steps": 35, "videos": int(memory is Diary)}
    run = robomem.evaluate(planner=Reader, memory=memory, out=tmp_path, **options)
    calls = Trace.read(trace_path(run, run.episodes[0])).calls
    expected = [(1, None) if memory is Sum else (None, f"<b>{n}</b> frames") for n in (1, 3)]
    assert [(call.tokens, call.text) for call in calls] == expected
    assert run.evidence_kept is None
    assert ("&lt;b&gt;3&lt;/b&gt; frames" in run.report.read_text()) == (memory is Diary)


class Mover:
    """An end-to-end policy whose actions tell what its memory recalled, and any force."""

    cameras, image_size = ("scene",), 16

    def encode(self, images):
        return images["scene"][0, :2, 0] / 255

    def act(self, observation):
        recalled = observation.get("memory", [frame.number for frame in observation["frames"]])
        signal = len(recalled) if isinstance(recalled, str) else float(np.sum(np.asarray(recalled)))
        force = observation["frames"][-1].sensors.get("force", 0)
        return np.full((10, 7), signal / 1000 + np.tanh(np.sum(force)) / 100)


@pytest.mark.parametrize("memory", [{"strategy": "uniform", "window": 2}, Sum, Diary])
def test_an_end_to_end_policy_gets_the_same_memory_in_the_simulator_and_from_a_server(memory):
    server = open_server(ServedAgent(Mover, memory=memory, port=0))
    with TaskEnv("12", cameras=False, max_steps=110) as env, running(server) as address:
        result, expected = play_episode(env, simulated(Mover, memory=memory), 50)
        with closing(simulated(address)) as client:
            served, actions = play_episode(env, client, 50)
    np.testing.assert_array_equal(actions, expected)
    assert len(np.unique(expected)) > 1
    assert result.most_frames_shown >= 8 and result.most_bytes_held > 0
    assert served.uncounted == [f"{address}: the state of a server"]
