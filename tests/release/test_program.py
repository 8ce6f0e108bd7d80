"""A program written against the documented functions, flags and routes of robomem 0.1.0."""

import importlib.util
import os
import pty
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import gymnasium
import msgpack
import numpy as np
import pytest
import yaml
from mock_endpoint import completion, mock_endpoint
from release.release_commands import COMMANDS as ALL_COMMANDS
from release.release_commands import FIRST
from release.user import read, replayed
from release.user import robomem as command
from websockets.sync.client import connect

import robomem
from robomem.data import Dataset, Episode, FrameCache, open_dataset

COMMANDS = ALL_COMMANDS[FIRST]
pytestmark = pytest.mark.parametrize("release", [FIRST])
PHYSICAL_RULE = (
    "--min-speed 0.02 --max-turn 0.9 --thinning 0.1 --position-columns 0 1 2 --gripper-column -1"
    " --gripper-threshold 0.4"
)
# The command lines below, by name, so that a test can check that they use every flag.
LINES = {
    "tasks": "tasks --suite memer --json",
    "sheet": "sheet task.yaml --trials 2",
    "eval": "eval --policy blind --executor skills --suite memer --tasks dust,task.yaml --seed 50"
    " --episodes 1 --max-steps 5 --grasp-noise 2 3 --stalls 1 --workers 1 --backend local"
    " --watchdog 100 --videos 0 --out new",
    "adapter": "eval --policy my_policy.py --tasks 4 --episodes 1 --max-steps 2 --videos 0"
    " --out new",
    "replay": "replay runs/mine --workers 1",
    "generate": "generate --suite arena --tasks task.yaml --episodes 1 --seed 200 --recoveries 0"
    " --grasps my_policy:grasps --action-noise 0.01 --pause 0.1 --max-attempts 3 --workers 1"
    " --backend local --out new",
    "annotate": f"annotate store --tasks across --episodes 1 --rules rules.json {PHYSICAL_RULE}"
    " --out new.jsonl",
    "export": "export hdf5 --format sft --tasks across --episodes 1 --keyframes subtask --workers 1"
    " --rules rules.json --layout layout.json --window 2 --stride 20 --capacity 3 --horizon 1"
    " --out new",
    "train": "train planner store --recipe memer --base planner --changes changes.yaml --workers 1"
    " --rules rules.json --tasks across --episodes 1 --cache cache --out tuned",
    "merge": "merge planner tuned --alpha 0.5 --out merged",
    "score": "score store --policy merged --tasks across --episodes 1 --boundary 1 --planner-hz 2"
    """ --memory '{"window": 4}' --json --out scored""",
    "decompose": "decompose task.yaml --suite arena --model any --endpoint ADDRESS --rounds 1"
    """ --key-variable MY_KEY --timeout 20 --request-fields '{"seed": 1}' --out new.yaml""",
    "run": "run --robot robot.yaml --policy my_policy.py:MyPolicy --tasks sheet.yaml --trials 1"
    """ --policy-kwargs '{"size": 2, "speed": -90}' --replan 5 --videos 0 --out new""",
    "serve": "serve --policy my_policy.py:MyPolicy --host 127.0.0.1 --port 0 --interval 0.5"
    """ --connections 2 --policy-kwargs '{"speed": 0.5}'""",
}
# Work that is too slow for this file. Each line parses, and is then refused for its one mistake.
REFUSED = {
    "demo --out new --episodes 0": "at least 1",
    "audit --suite arena --tasks 7 --episodes 1 --seed 50 --workers 1 --out new": "at least 8",
    "generate --tasks 25 --corrections pushes --seed 5 --out new": "100",
    f"export store --format lerobot --codec h264 --cameras top {PHYSICAL_RULE} --out new": "top",
    "decompose 6 --model any --device cpu --max-tokens 0 --out new.yaml": "at least 1",
    "run --robot simulated --policy planner --executor executor --tasks task.yaml --unattended"
    """ --planner-hz 2 --memory '{"capacity": -1}' --out new""": "capacity",
    "serve --policy planner --executor executor --preset libero --planner-hz 2"
    """ --memory '{"capacity": 2}' --cameras '{"top": "observation/image"}'""": "top",
}


def test_this_program_uses_every_flag():
    lines = [*LINES.values(), *REFUSED, *COMMANDS.values()]
    for name, flags in read("flags.json").items():
        used = {word for line in lines if line.split()[0] == name for word in line.split()}
        assert set(flags.split()) <= used, name


@pytest.mark.parametrize("line", REFUSED, ids=lambda line: line.split()[0])
def test_a_mistake_exits_with_2(line, capsys):
    assert command(line) == 2
    assert re.match(f"(?s)error: .*{REFUSED[line]}", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("line", "code"),
    [("", 0), ("--help", 0), ("-h", 0), ("--version", 0), ("evl", 2), ("tasks --sweet", 2)],
)
def test_exit_codes(line, code):
    assert command(line) == code


def test_gymnasium():
    env = gymnasium.make("robomem/Arena-04-v0", image_size=32, cameras=True, max_steps=1)
    observation, _ = env.reset(seed=0)
    assert observation["observation/wrist_image"].shape == (32, 32, 3)
    observation, reward, _, truncated, info = env.step(env.action_space.sample())
    assert (reward, truncated, info["outcome"], info["stages_done"]) == (0, True, "timeout", 0)
    assert info.keys() >= {"is_success", "reason", "stages_total"}
    env.close()
    with gymnasium.make("robomem/Arena-01-v0", task="task.yaml", cameras=False) as env:
        assert env.reset(seed=0)[0].keys() == {"observation/state", "prompt"}


def test_every_gymnasium_id_and_bridge_stays():
    ids = read("gymnasium_ids.json")
    assert len(ids) == 34 and set(ids) <= gymnasium.registry.keys()
    for name in ("robomem.bridges.vla_eval", "robomem.bridges.lerobot_env"):
        assert importlib.util.find_spec(name)


def test_keyframes():
    closed, velocity = np.arange(6) >= 3, np.tile([0.1, 0, 0], (6, 1))
    steps = robomem.extract_keyframes(closed, velocity, min_speed=0.01, max_turn=0.8)
    assert list(steps) == [3]
    memory = robomem.KeyframeFilter(merge_distance=25, capacity=8)
    memory.nominate([10, 20, 20, 90])
    assert memory.keyframes(before=60) == [20]


def test_datasets():
    dataset = open_dataset("store", image_size=16)
    assert isinstance(dataset, Dataset)
    assert (tuple(dataset.cameras), dataset.fps) == (("scene", "wrist"), 20)
    episode = next(iter(dataset))
    assert isinstance(episode, Episode)
    assert (episode.title, episode.category) == ("Butter across", "transferring")
    assert len(episode.snapshots) == len(episode.due_subtasks) == len(episode.executed_actions)
    assert [(one.item, one.number, one.success) for one in episode.grasps] == [("butter", 1, True)]
    (decision,) = episode.decisions
    assert decision.subtask == episode.due_subtasks[decision.step] == "place butter on right plate"
    assert all(piece.name and piece.visible for piece in decision.evidence)
    cached = FrameCache(dataset, "cache", stride=100).frames(0, "wrist")
    np.testing.assert_array_equal(cached[1], next(dataset.frames(0, "wrist", [100])))


@pytest.mark.parametrize("threaded", [False, True])
def test_the_dual_loop(threaded):
    with gymnasium.make("robomem/Arena-01-v0", task="task.yaml", image_size=32) as env:
        observation, _ = env.reset(seed=0)
    loop = robomem.DualLoop.load(
        "planner",
        memory={"capacity": 4},
        control_hz=20,
        planner_hz=1,
        delay=0.5,
        threaded=threaded,
        executor=lambda observation, subtask: [subtask],
    )
    loop.reset()
    assert loop.wants_images and loop.step(observation) == "wait"
    assert not loop.wants_images
    for _ in range(5000):
        if loop.step(observation) != "wait":
            break
        threading.Event().wait(0.002 * threaded)
    call = loop.last_call
    assert (call.step, call.subtask, call.keyframes, call.window) == (0, "pick butter", [], [0])
    assert call.nominated == []
    loop.observe(observation, observation["prompt"], 256)
    assert loop.infer_actions(observation, observation["prompt"], 256) == ["pick butter"]
    loop.close()


def test_listing_tasks_and_sheets(capsys):
    assert command(LINES["tasks"]) == 0
    assert [task["id"] for task in yaml.safe_load(capsys.readouterr().out)] == [
        "dust",
        "scoops",
        "search",
    ]
    assert command(LINES["sheet"]) == 0
    assert len(yaml.safe_load(capsys.readouterr().out)["trials"]) == 2


@pytest.mark.parametrize(("name", "steps"), [("eval", [5, 5]), ("adapter", [2])])
def test_evaluating(name, steps):
    assert command(LINES[name]) == 0
    assert [(one["outcome"], one["steps"]) for one in read("new/episodes.jsonl")] == [
        ("timeout", count) for count in steps
    ]
    assert Path("new/report.html").exists()


def test_replaying_a_users_policy():
    assert "2 of 2 episodes replay exactly." in replayed(LINES["replay"])


def test_making_data():
    assert command(LINES["generate"]) == 0
    assert [episode.seed for episode in open_dataset("new")] == [200]
    assert command(LINES["annotate"]) == 0
    assert len(read("new.jsonl")) == 1


def test_exporting_for_fine_tuning():
    assert command(LINES["export"]) == 0
    assert len(read("new/train.json")) == len(open_dataset("hdf5").episode(0).actions)


def test_training_merging_and_scoring(capsys):
    Path("changes.yaml").write_text("planner: {steps: 2, batch_size: 2, learning_rate: 0.0001}")
    assert command(LINES["train"]) == command(LINES["merge"]) == 0
    capsys.readouterr()
    assert command(LINES["score"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["trajectory_accuracy"] > 50


def test_decomposing():
    plan = yaml.safe_load(Path("task.yaml").read_text())["plan"]
    with mock_endpoint(completion("\n".join(plan))) as (address, requests):
        assert command(LINES["decompose"].replace("ADDRESS", address)) == 0
    assert requests[0].body["seed"] == 1
    assert yaml.safe_load(Path("new.yaml").read_text())["plan"] == plan


def test_a_robot_file_and_a_sheet(monkeypatch):
    keyboard, terminal = pty.openpty()
    done = threading.Event()

    def press_enter():
        while not done.wait(0.2):
            os.write(keyboard, b"\n")

    with os.fdopen(terminal) as stdin, os.fdopen(keyboard):
        monkeypatch.setattr(sys, "stdin", stdin)
        (operator := threading.Thread(target=press_enter)).start()
        code = command(LINES["run"])
        done.set()
        operator.join()
    assert code == 0
    (trial,) = read("new/episodes.jsonl")
    assert (trial["task"], trial["stages_total"], trial["metrics"]) == ("tea", 3, {"spills": 0})
    elbow = [80, *open_dataset("new/dataset").episode(0).actions[:, 0]]
    assert set(np.diff(elbow)) <= {0, -3}


def test_serving():
    def array(value):
        fields = {b"data": value.tobytes(), b"dtype": value.dtype.str, b"shape": value.shape}
        return {b"__ndarray__": True, **fields}

    def first_action(socket, extra):
        socket.send(msgpack.packb(observation | extra))
        actions = msgpack.unpackb(socket.recv())["actions"]
        return np.frombuffer(actions[b"data"], actions[b"dtype"])[0]

    observation = {
        "observation/image": array(np.zeros((64, 64, 3), np.uint8)),
        "observation/state": array(np.zeros(8, np.float32)),
        "prompt": "Go",
    }
    script = f"from release.user import robomem; robomem({LINES['serve']!r})"
    source = [str(Path(robomem.__file__).parents[1]), str(Path(__file__).parents[1])]
    environment = os.environ | {"ROBOMEM_API_KEY": "key", "PYTHONPATH": os.pathsep.join(source)}
    options = {"env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **options) as server:
        try:
            host = server.stdout.readline().split("ws://")[1].strip()
            assert build_opener(ProxyHandler({})).open(f"http://{host}/healthz").status == 200
            key = {"Authorization": "Api-Key key"}
            with connect(f"ws://{host}", additional_headers=key, proxy=None) as socket:
                socket.recv()
                extras = [{}, {"robomem/elapsed": 1.0}, {"robomem/reset": True}]
                assert [first_action(socket, extra) for extra in extras] == [0.5, 0.25, 0.5]
        finally:
            server.kill()
