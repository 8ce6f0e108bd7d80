import threading
import time
from contextlib import closing

import numpy as np
import pytest
from agents import simulated

from robomem import DualLoop
from robomem.agent.parts.frame_reader import FrameReader
from robomem.core.errors import InputError, RobomemError
from robomem.core.planning import Context, Reply
from robomem.memory.settings import MemorySettings
from robomem.tasks.env import TaskEnv

MEMORY = MemorySettings(strategy="keyframes", window=3, merge_distance=0)


class Reader:
    """Says the brightness of the newest frame, and nominates the first frame."""

    cameras, image_size = ("scene",), 16

    def __init__(self):
        self.images, self.requests = [], []
        self.may_reply = threading.Event()
        self.may_reply.set()

    def encode(self, images):
        self.images.append(images)
        return int(images["scene"][0, 0, 0])

    def plan(self, instruction, context):
        assert self.may_reply.wait(10)
        self.requests.append((instruction, context))
        return Reply(f"saw {context.window[-1]}", [1] * (len(context.window) == 1))


def seen(brightness):
    return {"observation/image": np.full((4, 4, 3), brightness, np.uint8), "prompt": "Go."}


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        ({}, {0: "saw 0", 20: "saw 20", 40: "saw 40", 60: "saw 60"}),
        ({"delay": 0.25}, {0: "wait", 5: "saw 0", 25: "saw 20", 45: "saw 40", 65: "saw 60"}),
        ({"delay": 1.5}, {0: "wait", 30: "saw 0", 60: "saw 30"}),
        ({"planner_hz": 0.5}, {0: "saw 0", 40: "saw 40"}),
    ],
)
def test_replies_follow_the_rate_and_the_delay(options, changes):
    loop = DualLoop(Reader(), MEMORY, **options)
    said = [loop.step(seen(step)) for step in range(70)]
    assert {said.index(text): text for text in said} == changes


def test_each_frame_is_encoded_once_and_reset_forgets():
    reader = Reader()
    loop = DualLoop(reader, MEMORY)
    for step in range(61):
        loop.step(seen(step) if loop.wants_images else {})
    assert [images["scene"][0, 0, 0] for images in reader.images] == list(range(0, 61, 10))
    assert reader.requests[-1] == ("Go.", Context([0], [40, 50, 60]))
    assert (loop.last_call.keyframes, loop.last_call.window) == ([0], [40, 50, 60])
    loop.reset()
    loop.step(seen(7))
    assert reader.requests[-1] == ("Go.", Context([], [7]))


def test_a_frame_is_not_encoded_again_while_nothing_moves():
    reader = Reader()
    loop = DualLoop(reader, MEMORY)
    for step in range(61):
        loop.step(seen(5 * (step >= 30)))
    assert [images["scene"][0, 0, 0] for images in reader.images] == [0, 5]
    assert reader.requests[-1] == ("Go.", Context([0], [5, 5, 5]))


def test_the_rate_holds_where_frames_do_not_divide_it():
    reader = Reader()
    loop = DualLoop(reader, MEMORY, control_hz=25)
    for step in range(60 * 25):
        loop.step(seen(step % 256))
    assert len(reader.requests) == 60


def step_until_a_reply(loop):
    deadline = time.monotonic() + 10
    while loop.step(seen(200)) == "wait" and time.monotonic() < deadline:
        time.sleep(0.001)
    return loop.subtask


def test_a_threaded_loop_does_not_wait_and_drops_a_reply_from_before_reset():
    reader = Reader()
    reader.may_reply.clear()
    with closing(DualLoop(reader, MEMORY, threaded=True)) as loop:
        assert {loop.step(seen(1)) for _ in range(50)} == {"wait"}
        loop.reset()
        assert loop.step(seen(2)) == "wait"
        reader.may_reply.set()
        assert step_until_a_reply(loop) == "saw 2"


def test_a_failure_on_the_planners_thread_reaches_the_caller():
    reader = Reader()
    reader.plan = lambda instruction, context: 1 / 0
    with closing(DualLoop(reader, MEMORY, threaded=True)) as loop, pytest.raises(ZeroDivisionError):
        step_until_a_reply(loop)


def test_in_the_simulator_a_planner_gets_only_pixels_and_text():
    reader = Reader()
    with closing(TaskEnv("2", cameras=False)) as env:
        env.reset(seed=3)
        driver = simulated(planner=FrameReader(reader, MEMORY), memory="keyframes")
        driver.reset(env)
        driver.act()
        (images,), (request,) = reader.images, reader.requests
        assert list(images) == ["scene"]
        assert np.array_equal(images["scene"], env.sim.render("scene", 16))
        only_frame = images["scene"][0, 0, 0]
        assert request[0] == env.episode.instruction
        shown = {"keyframes": [], "window": [only_frame], "said": (), "ages": [0.0]}
        assert vars(request[1]) == shown | {"subtasks": env.subtasks}


def test_the_loop_serves_as_an_adapter():
    prompts = []

    def executor(observation, subtask):
        prompts.append(subtask)
        return np.zeros((10, 7))

    reader = Reader()
    policy = simulated(DualLoop(reader, MEMORY, executor=executor, delay=0.5))
    with closing(TaskEnv("2", cameras=False)) as env:
        env.reset(seed=0)
        policy.reset(env)
        for _ in range(11):
            env.step(policy.act())
    assert prompts == ["wait", f"saw {reader.requests[0][1].window[0]}"]


def test_misuse_is_explained():
    loop = DualLoop(Reader(), MEMORY)
    with pytest.raises(InputError, match="lacks 'observation/image'"):
        loop.step({"prompt": "Go."})
    with pytest.raises(InputError, match="must be uint8"):
        loop.step({"prompt": "Go.", "observation/image": np.zeros((4, 4, 3))})
    with pytest.raises(RobomemError, match="executor="):
        loop.infer_actions(seen(0), "Go.", 256)
    with pytest.raises(InputError, match="delay"):
        DualLoop(Reader(), MEMORY, delay=-1)
