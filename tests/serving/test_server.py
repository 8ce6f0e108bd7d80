import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
import torch
from agents import simulated
from mock_openpi import mock_openpi, running
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from robomem import InputError
from robomem.cli.main import main
from robomem.clients.openpi_client import OpenpiClient, ServerError
from robomem.clients.openpi_wire import MOST_BYTES, pack, unpack
from robomem.evaluation.episode import play_episode
from robomem.memory.uniform import UniformMemory
from robomem.serving.served_agent import ServedAgent
from robomem.serving.server import open_server
from robomem.serving.session import LONGEST_PROMPT
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.env import TaskEnv

POLICIES = Path(__file__).with_name("served.py")
COUNTER, WANDERER = f"{POLICIES}:Counter", f"{POLICIES}:Wanderer"


@contextmanager
def served(policy=COUNTER, executor=None, key="", reset_on_connect=True, **options):
    options |= {"executor": executor, "reset_on_connect": reset_on_connect}
    with running(open_server(ServedAgent(policy, port=0, **options), key)) as address:
        yield address


def client(address):
    return closing(OpenpiClient(address, "OPENPI_API_KEY", 20))


def count(one, **extra):
    return one.infer({"prompt": "count", **extra})["actions"][0, 0]


@pytest.mark.parametrize(
    ("policy", "executor"), [(WANDERER, None), ("predimem", WANDERER.replace(":W", ":PlannersW"))]
)
def test_a_served_policy_gives_the_same_actions_as_in_process(policy, executor):
    with (
        served(policy, executor) as address,
        TaskEnv("12", cameras=False, max_steps=60) as env,
        closing(simulated(policy, executor=executor, planner_delay=executor and 0)) as near,
        closing(simulated(address)) as far,
    ):
        for seed in (0, 1):
            expected, actions = play_episode(env, near, seed)[1], play_episode(env, far, seed)[1]
            assert len(actions) == 60
            np.testing.assert_array_equal(actions, expected)


def test_the_one_file_adapter_gets_the_actions_of_the_agent_in_process(monkeypatch):
    base = SimpleNamespace(BasePolicyAdapter=type("BasePolicyAdapter", (), {}))
    monkeypatch.setitem(sys.modules, "policy_adapter", base)
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/robomemarena_adapter.py"))
    parts = {"planner": Stopwatch, "executor": Feeler}
    server = open_server(ServedAgent(port=0, **parts))
    with running(server) as address, TaskEnv("12", cameras=False, max_steps=45) as env:
        adapter = example["build_adapter"](address=address)
        adapter.state_rotation, adapter.image_size = "canonical", 16  # as that evaluator writes it
        assert isinstance(adapter, base.BasePolicyAdapter)
        near = simulated(**parts, planner_delay=0, replan=10)
        with closing(simulated(adapter)) as far:
            for seed in (0, 1):
                expected, actions = (play_episode(env, one, seed)[1] for one in (near, far))
                np.testing.assert_allclose(actions, expected, atol=1e-4)
                assert actions[[0, 20, 40], 2].tolist() == pytest.approx([0.01, 0.02, 0.03])


class Stopwatch:
    cameras = ()

    def reset(self):
        self.calls = 0

    def plan(self, observation):
        self.calls += 1
        return str(self.calls)


class Feeler:
    cameras = ()

    def act(self, observation):
        turn, calls = observation["observation/state"][3:6] / 30, int(observation["prompt"])
        return [[0, 0, calls / 100, *turn, -1]] * 50


def test_a_droid_client_gains_memory_over_another_server():
    """The server's subtasks, carried out by the skills, solve a task that needs memory."""
    skills, reply = SkillsExecutor(), {"actions": np.zeros((15, 8)), "policy_timing": {}}
    with (
        mock_openpi(lambda seen: reply) as upstream,
        served("predimem", upstream.address, preset="droid") as address,
        client(address) as robot,
        TaskEnv("12", cameras=False) as env,
    ):
        env.reset(seed=60)
        skills.reset(env.sim, 60)
        while not env.scorer.outcome and env.steps < 2000:
            if env.steps % 10 == 0:
                seen = env.observe(128, ("scene", "wrist"))
                message = {
                    "observation/state": seen["observation/state"],
                    "observation/exterior_image_1_left": seen["observation/image"],
                    "observation/wrist_image_left": seen["observation/wrist_image"],
                    "prompt": seen["prompt"],
                }
                answer = robot.infer(message | {"robomem/elapsed": 0.5})
                if answer["subtask"] != "wait":
                    assert upstream.observations[-1]["prompt"] == answer["subtask"]
            env.step(skills.act(answer["subtask"]))
        assert env.scorer.outcome == "success"
    assert upstream.observations[-1].keys() == message.keys()
    assert answer.keys() == {"actions", "policy_timing", "subtask", "server_timing"}


def test_eight_interleaved_clients_share_no_memory_and_each_can_reset():
    with served() as address, ExitStack() as stack:
        clients = [stack.enter_context(client(address)) for _ in range(8)]
        for turn in range(8):
            assert [count(one) for one in clients[turn:]] == [turn + 1] * (8 - turn)
        assert count(clients[6], **{"robomem/reset": True}) == 1
        clients[5].close()
        assert [count(one) for one in clients[5:]] == [1, 2, 9]


def test_planners_of_interleaved_clients_say_what_each_would_alone():
    random = np.random.default_rng(0)
    with TaskEnv("12", image_size=96) as env:
        streams = [
            [env.reset(seed=seed)[0]] + [env.step(random.uniform(-1, 1, 7))[0] for _ in range(8)]
            for seed in range(8)
        ]

    def play(stream):
        with client(address) as one:
            return [one.infer(seen)["subtask"] for seen in stream]

    with served("memer", WANDERER) as address, ThreadPoolExecutor(8) as threads:
        together = list(threads.map(play, streams))
        assert together == list(map(play, streams))
    assert len({said[-1] for said in together}) > 1


def test_a_slow_call_answers_pings_and_health_checks():
    with served() as address, connect(address, proxy=None) as slow:
        slow.recv()
        slow.send(pack({"prompt": "", "sleep": 2}))
        assert slow.ping().wait(20)
        with build_opener(ProxyHandler({})).open(f"http{address[2:]}/healthz") as health:
            assert (health.status, health.read()) == (200, b"OK\n")
        assert unpack(slow.recv())["server_timing"]["infer_ms"] >= 2000


def test_a_call_that_outlasts_the_timeout_ends_its_connection_and_frees_the_others():
    with served(timeout=1) as address, client(address) as good, client(address) as slow:
        assert count(good) == 1
        with pytest.raises(ServerError, match="longer than 1 s"):
            count(slow, sleep=600)
        assert count(good) == 2


def test_concurrent_connections_do_not_wait_for_each_other():
    with served(concurrent=True) as address, connect(address, proxy=None) as slow:
        slow.recv()
        slow.send(pack({"prompt": "", "sleep": 3}))
        with client(address) as quick:
            assert [count(quick), count(quick)] == [1, 2]
        with pytest.raises(TimeoutError):
            slow.recv(timeout=0)


def test_an_unchanged_client_can_begin_a_new_episode(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr("robomem.serving.session.time", clock)
    now = 0
    with served(reset_after=5, reset_on_new_prompt=True) as address, client(address) as one:
        counts = [count(one), count(one), count(one, prompt="other")]
        now = 4.9
        counts.append(count(one, prompt="other"))
        now = 10
        assert [*counts, count(one, prompt="other")] == [1, 2, 1, 2, 1]


def test_a_client_that_marks_no_episode_is_served_only_if_nothing_can_be_remembered():
    with served(reset_on_connect=False) as address, client(address) as one:
        with pytest.raises(
            ServerError, match=r"does not say when its episodes begin.*--reset-after"
        ):
            count(one)
        assert [count(one, **{"robomem/reset": True}), count(one)] == [1, 2]
    image = {"observation/image": np.zeros((4, 4, 3), np.uint8)}
    with served(WANDERER, reset_on_connect=False) as address, client(address) as one:
        assert abs(count(one, **image)) < 1


@pytest.mark.parametrize("role", ["planner", "executor", "memory"])
def test_a_factory_that_gives_every_client_the_same_object_is_refused(role):
    parts = {"planner": Stopwatch, "executor": Feeler, "memory": UniformMemory}
    made = UniformMemory(0) if role == "memory" else parts[role]()
    parts[role] = lambda capacity=None: made
    with pytest.raises(InputError, match="gives the same object each time"):
        ServedAgent(**parts)
    ServedAgent(**parts, connections=1)


class Patient(Stopwatch):
    def plan(self, observation):
        return "pick milk" if super().plan(observation) == "2" else "wait"


@pytest.mark.parametrize(
    ("options", "state", "first", "later"),
    [
        ({"preset": "libero"}, 8, [0] * 6 + [-1], [0] * 6 + [0.4]),
        ({"preset": "droid"}, 0, [0] * 7 + [0.25], [0] * 7 + [0.7]),
        ({"relative_actions": True}, 16, ([0] * 6 + [-1]) * 2, ([0] * 6 + [1.1]) * 2),
        ({"absolute_actions": True}, 3, [2] * 3, [1.1] * 3),
    ],
)
def test_during_wait_the_server_holds_a_robot_still_and_asks_no_openpi_executor(
    options, state, first, later
):
    chunk = np.repeat(np.arange(12)[:, None] / 10, len(first), axis=1)
    message = {"prompt": "", "robomem/elapsed": 1, "observation/gripper_position": np.array([0.25])}
    message["observation/state"] = np.full(state, 2.0)
    with (
        mock_openpi(lambda seen: {"actions": chunk}) as upstream,
        served(None, upstream.address, planner=Patient, **options) as address,
        client(address) as one,
    ):
        answers = [one.infer(message)["actions"].tolist() for _ in range(3)]
    assert answers == [[first] * 10, chunk.tolist(), [later] * 12]
    assert [seen["prompt"] for seen in upstream.observations] == ["pick milk"]


@pytest.mark.parametrize("numbers", [8, 14])  # 8 may be a Franka's joints and gripper
def test_the_server_never_guesses_how_an_unknown_robot_is_held(numbers):
    with (
        mock_openpi(lambda seen: None) as upstream,
        served(None, upstream.address, planner=Patient) as address,
        client(address) as one,
        pytest.raises(ServerError, match="--absolute-actions"),
    ):
        one.infer({"prompt": "", "observation/state": np.ones(numbers)})


def test_a_client_that_leaves_does_not_put_shared_weights_back_in_training_mode():
    network = torch.nn.Dropout()

    class Sharer(Feeler):
        def __init__(self):
            self.network = network

    server = ServedAgent(Sharer)
    leaving, staying = server.new_agent(), server.new_agent()
    leaving.close()
    assert not staying.parts["policy"].network.training


@pytest.mark.parametrize("send_wait", [False, True])
def test_during_wait_the_simulator_holds_still_unless_the_executor_has_learnt_it(send_wait):
    options = {"planner": Patient, "policy_kwargs": {"send_wait": send_wait, "image_size": 16}}
    with (
        mock_openpi(lambda seen: {"actions": np.full((5, 7), 0.5)}) as upstream,
        TaskEnv("12", cameras=False, max_steps=60) as env,
        closing(simulated(executor=upstream.address, **options)) as agent,
    ):
        actions = play_episode(env, agent, 50)[1].tolist()
    assert ("wait" in {seen["prompt"] for seen in upstream.observations}) == send_wait
    held = [[0] * 6 + [-1]] * 30 + [[0.5] * 7] * 20 + [[0] * 6 + [0.5]] * 10
    assert actions == ([[0.5] * 7] * 60 if send_wait else held)


def test_an_empty_image_is_refused():
    empty = np.zeros((0, 0, 3), np.uint8)
    images = {"observation/image": empty, "observation/wrist_image": empty}
    with (
        served(WANDERER) as address,
        client(address) as one,
        pytest.raises(ServerError, match="empty image"),
    ):
        count(one, **images)


@pytest.mark.parametrize(
    ("frame", "problem"),
    [
        (b"\xc1", "not openpi's msgpack"),
        ("text", "not openpi's msgpack"),
        (b"\x01", "must be a msgpack map"),
        (pack({}), "needs text under 'prompt'"),
        (pack({"prompt": "", "robomem/elapsed": 1e9}), "must be 0 to 10 seconds"),
        (pack({"prompt": "", "robomem/elapsed": "soon"}), "must be 0 to 10 seconds"),
        (pack({"prompt": "a" * (LONGEST_PROMPT + 1)}), "The limit is 10000"),
        (pack({"prompt": "", "fail": True}), "KeyError: 'state'"),
    ],
)
def test_a_bad_message_ends_only_its_own_connection(frame, problem):
    with served() as address, client(address) as good, connect(address, proxy=None) as bad:
        assert count(good) == 1
        bad.recv()
        bad.send(frame)
        assert problem in bad.recv()
        with pytest.raises(ConnectionClosedError, match="1011"):
            bad.recv()
        assert count(good) == 2


def test_size_and_connections_are_limited():
    with served(connections=2) as address, client(address) as good, client(address) as greedy:
        assert count(good) == count(greedy) == 1
        with client(address) as third, pytest.raises(ServerError, match="--connections limit"):
            count(third)
        with pytest.raises(ServerError, match="failed"):
            count(greedy, image=np.zeros(MOST_BYTES, np.uint8))
        assert count(good) == 2


def test_a_wrong_key_and_a_web_page_are_refused(monkeypatch):
    with served(key="right") as address:
        for key in ("", "wrong"):
            monkeypatch.setenv("OPENPI_API_KEY", key)
            with client(address) as one, pytest.raises(ServerError, match="key in OPENPI_API_KEY"):
                count(one)
        monkeypatch.setenv("OPENPI_API_KEY", "right")
        with client(address) as one:
            assert count(one) == 1
    with (
        served() as address,
        pytest.raises(InvalidStatus, match="403"),
        connect(address, proxy=None, origin="https://page.example"),
    ):
        pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--policy", "oracle"], "cannot be served"),
        (["--policy", "memer", "--executor", "skills"], "cannot be served"),
        (["--policy", "memer"], "needs --executor"),
        (["--policy", "memer", "--executor", COUNTER, "--cameras", '{"top": "x"}'], "scene, wrist"),
        (["--policy", COUNTER, "--preset", "droid"], "for a planner's images"),
        (["--policy", COUNTER, "--interval", "11"], "at most 10"),
        (["--policy", COUNTER, "--port", "70000"], "Cannot listen"),
    ],
)
def test_the_command_refuses(options, message, capsys):
    assert main(["serve", *options]) == 2
    assert message in capsys.readouterr().err


@contextmanager
def command(*options):
    words = [sys.executable, "-m", "robomem", "serve", "--port", "0", "--reset-after", "60"]
    words += options
    environment = os.environ | {"ROBOMEM_API_KEY": "right"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


def test_the_command_serves_on_loopback(monkeypatch):
    monkeypatch.setenv("OPENPI_API_KEY", "right")
    with command("--policy", COUNTER) as address, client(address) as one:
        assert address.startswith("ws://127.0.0.1:")
        assert [count(one), count(one)] == [1, 2]


OPENPI_LOOP = """
import sys
import numpy as np
from openpi_client.action_chunk_broker import ActionChunkBroker
from openpi_client.websocket_client_policy import WebsocketClientPolicy

host, port = sys.argv[1].removeprefix("ws://").split(":")
policy = WebsocketClientPolicy(host, int(port), api_key="right")
image = np.zeros((224, 224, 3), np.uint8)
seen = {"observation/image": image, "observation/wrist_image": image, "prompt": "pour twice"}
seen["observation/state"] = np.zeros(8, np.float32)
print(type(policy.infer(seen)["subtask"]).__name__)
broker = ActionChunkBroker(policy, 5)
print(*(int(broker.infer(seen)["actions"][0]) for _ in range(7)))
"""


@pytest.mark.skipif("OPENPI_PYTHON" not in os.environ, reason="OPENPI_PYTHON is not set")
def test_the_real_openpi_client_drives_the_server():
    with command("--policy", "predimem", "--executor", COUNTER, "--preset", "libero") as address:
        words = [os.environ["OPENPI_PYTHON"], "-c", OPENPI_LOOP, address]
        printed = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert printed.splitlines() == ["str", "2 2 2 2 2 3 3"]
