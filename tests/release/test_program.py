"""A program written against the functions, flags and routes that the latest release documents.

What it may no longer do is listed in `UPGRADED`, and the changelog gives the step for each.
"""

import importlib.util
import inspect
import os
import pkgutil
import re
import runpy
import shutil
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
from release.release_commands import COMMANDS, FIRST, SECOND
from release.user import read, replayed
from release.user import robomem as command
from websockets.sync.client import connect

import robomem
from robomem.bridges.wrappers import PromptTokens, StageReward, SubtaskActions
from robomem.data import Dataset, Episode, FrameCache, Samples, open_dataset

UPGRADED = ("DualLoop", "cache")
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
    " --watchdog 100 --videos 0 --detail fast --out new",
    "batch": "eval --policy mine.py:Policy --tasks 4 --episodes 2 --batch 2 --max-steps 3"
    " --videos 0 --workers 1 --out new",
    "planner": "eval --planner mine.py:Planner --memory mine.py:EverySecond --tasks task.yaml"
    """ --planner-kwargs '{"subtask": "pick butter"}' --episodes 1 --max-steps 4 --out new""",
    "check": "check mine.py:EverySecond",
    "table": "table runs/mine runs/shipped --format latex --by task",
    "adapter": "eval --policy my_policy.py --tasks 4 --episodes 1 --max-steps 2 --videos 0"
    " --out new",
    "replay": "replay runs/mine --workers 1",
    "generate": "generate --suite arena --tasks task.yaml --episodes 1 --seed 200 --recoveries 0"
    " --grasps my_policy:grasps --action-noise 0.01 --pause 0.1 --max-attempts 3 --workers 1"
    " --backend local --out new",
    "annotate": f"annotate store --tasks back --episodes 1 --rules rules.json {PHYSICAL_RULE}"
    " --skip-bad --out new.jsonl",
    "export": "export hdf5 --format sft --tasks back --episodes 1 --keyframes subtask --workers 1"
    " --rules rules.json --layout layout.json --window 2 --stride 20 --capacity 3 --horizon 1"
    " --skip-bad --out new",
    "train": "train executor store --base plain-executor --changes changes.yaml --workers 1"
    " --seed 1 --tasks back --episodes 1 --out tuned",
    "merge": "merge planner planner --alpha 0.5 --out merged",
    "score": "score store --policy merged --tasks back --episodes 1 --boundary 1 --planner-hz 2"
    """ --memory '{"window": 4}' --horizon 0 --instruction Go --json --out new""",
    "decompose": "decompose task.yaml --suite arena --model any --endpoint ADDRESS --rounds 1"
    """ --key-variable MY_KEY --timeout 20 --request-fields '{"seed": 1}' --out new.yaml""",
    "run": "run --robot robot.yaml --policy my_policy.py:MyPolicy --tasks sheet.yaml --trials 1"
    """ --policy-kwargs '{"size": 2, "speed": -90}' --replan 5 --videos 0 --out new""",
    "serve": "serve --policy my_policy.py:MyPolicy --host 127.0.0.1 --port 0 --interval 0.5"
    """ --connections 2 --concurrent --timeout 30 --reset-after 60 --reset-on-new-prompt"""
    """ --policy-kwargs '{"speed": 0.5}'""",
}
# Work that is too slow for this file. Each line parses, and is then refused for its one mistake.
REFUSED = {
    "demo --out new --episodes 0": "at least 1",
    "audit --suite arena --tasks 7 --episodes 1 --seed 50 --workers 1 --out new": "at least 8",
    "audit --tasks where --dials delay=15 --split unseen --detail best --out new": "best",
    "eval --policy idle --backend ray --gpus -1 --out new": "gpus",
    "curve --vary capacity=1,2 --planner base --executor skills --memory uniform --suite arena"
    " --tasks where --dials load=2 --split unseen --detail fast --seed 50 --planner-hz 2 --batch 1"
    " --planner-delay 0 --planner-kwargs {} --policy-kwargs {} --replan 1 --grasp-noise 0 0"
    " --stalls 0 --backend ray --gpus 1 --videos 0 --watchdog 9 --out new"
    " --episodes 0": "at least 1",
    "generate --tasks 25 --planner memer --executor skills --planner-delay 1 --stalls 1"
    " --detail fast --backend ray --gpus -1 --out new": "gpus",
    "annotate lerobot --instructions none.json --rename none.json --tolerance 1": "none.json",
    "annotate missing --instruction Go": "missing",
    "export missing --format hdf5 --instruction Go --out new": "missing",
    "export lerobot --format hdf5 --instructions none.json --rename none.json --tolerance 1"
    " --out new": "none.json",
    "train planner missing --memory memer --rules rules.json --cache cache --out new": "missing",
    "score missing --planner mine.py:Planner --planner-kwargs {}": "missing",
    "run --robot simulated --planner missing.py:Planner --planner-kwargs {} --tasks 4"
    " --unattended --out new": "missing",
    "serve --planner missing.py:Planner --planner-kwargs {} --planner-delay 0"
    " --executor flow": "missing",
    "generate --tasks 25 --corrections pushes --seed 5 --out new": "100",
    f"export store --format lerobot --codec h264 --cameras top {PHYSICAL_RULE} --out new": "top",
    "decompose 6 --model any --device cpu --max-steps 9 --max-tokens 0 --out a.yaml": "at least 1",
    "decompose 6 --model any --free-text --rounds 0 --out new.yaml": "rounds",
    "run --robot simulated --policy planner --executor executor --tasks task.yaml --unattended"
    """ --planner-hz 2 --memory '{"capacity": -1}' --out new""": "capacity",
    "serve --policy planner --executor executor --preset libero --planner-hz 2"
    """ --memory '{"capacity": 2}' --cameras '{"top": "observation/image"}'""": "top",
}


@pytest.fixture(autouse=True)
def users_policy(users_folder):
    shutil.copy(Path(__file__).with_name(FIRST) / "my_policy.py", ".")


def test_this_program_uses_every_flag():
    lines = [*LINES.values(), *REFUSED, *COMMANDS[SECOND].values(), *COMMANDS[FIRST].values()]
    for name, flags in read("flags.json").items():
        used = {word for line in lines if line.split()[0] == name for word in line.split()}
        assert set(flags.split()) <= used, name


def test_every_documented_name_stays_with_its_arguments():
    for name, arguments in read("api.json").items():
        if name.split(".")[0] not in UPGRADED:
            thing = pkgutil.resolve_name(f"robomem.{name}")
            wanted = set(arguments.split()) - ({"cache"} if name == "train_executor" else set())
            assert not wanted or wanted <= inspect.signature(thing).parameters.keys(), name


def test_the_changelog_has_each_upgrade_step():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    assert all(re.search(rf"`[\w.-]*{name}\b", changelog) for name in UPGRADED)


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
    env = gymnasium.make("robomem/Arena-04-v1", image_size=32, cameras=True, max_steps=1)
    observation, _ = env.reset(seed=0)
    assert observation["observation/wrist_image"].shape == (32, 32, 3)
    observation, reward, _, truncated, info = env.step(env.action_space.sample())
    assert (reward, truncated, info["outcome"], info["stages_done"]) == (0, True, "timeout", 0)
    assert info.keys() >= {"is_success", "reason", "stages_total"}
    env.close()
    with gymnasium.make("robomem/Arena-01-v1", task="task.yaml", cameras=False) as env:
        assert env.reset(seed=0)[0].keys() == {"observation/state", "prompt"}


def test_every_gymnasium_id_and_bridge_stays():
    stored, present = (
        {name.rpartition("-v")[0] for name in ids}
        for ids in (read("gymnasium_ids.json"), gymnasium.registry)
    )
    assert len(stored) == 64 and stored <= present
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
    assert (episode.title, episode.category) == ("Butter to the other plate", "transferring")
    assert len(episode.snapshots) == len(episode.due_subtasks) == len(episode.executed_actions)
    assert [(one.item, one.number, one.success) for one in episode.grasps] == [("butter", 1, True)]
    (decision,) = episode.decisions
    assert decision.subtask == episode.due_subtasks[decision.step] == episode.subtasks[-1]
    assert all(piece.name and piece.visible for piece in decision.evidence)
    cached = FrameCache(dataset, "cache", stride=100).frames(0, "wrist")
    np.testing.assert_array_equal(cached[1], next(dataset.frames(0, "wrist", [100])))


def test_samples():
    dataset = open_dataset("store", image_size=16).redrawn(1, "varied")
    sample = Samples(dataset, dataset.select(["back"]), chunk=10, history=2, memory="keyframes")[0]
    assert (sample["history/scene"].shape, sample["actions"].shape) == ((10, 16, 16, 3), (10, 7))


def test_wrappers_and_saved_states():
    with gymnasium.make("robomem/Arena-12-v1", cameras=False) as plain:
        env = PromptTokens(SubtaskActions(StageReward(plain)))
        assert env.reset(seed=100)[0] in env.observation_space
        state = plain.unwrapped.save_state()
        first = plain.unwrapped.step(np.ones(7))[0]["observation/state"]
        plain.unwrapped.restore_state(state)
        again = plain.unwrapped.step(np.ones(7))[0]["observation/state"]
    np.testing.assert_array_equal(first, again)


@pytest.mark.parametrize("threaded", [False, True])
def test_an_agent_in_a_loop_of_ones_own(threaded):
    with gymnasium.make("robomem/Arena-01-v1", task="task.yaml", image_size=32) as env:
        observation, _ = env.reset(seed=0)
    agent = robomem.Agent(
        planner="planner", memory={"capacity": 4}, planner_delay=0.5, threaded=threaded
    )
    agent.reset()
    assert agent.wants_images and agent.plan(observation) == "wait"
    assert not agent.wants_images
    for _ in range(5000):
        if agent.plan(observation) != "wait":
            break
        threading.Event().wait(0.002 * threaded)
    call = agent.last_call
    assert (call.step, call.subtask, call.keyframes, call.window) == (0, "pick butter", [], [0])
    agent.close()


def test_the_functions_for_scores(capsys):
    EverySecond, Planner = map(runpy.run_path("mine.py").get, ("EverySecond", "Planner"))
    options = {"tasks": ["task.yaml"], "episodes": 2, "seed": 50, "max_steps": 4, "videos": 0}
    run = robomem.evaluate(planner=Planner(), memory=EverySecond, out="new", **options)
    assert (run.tsr, run.tsr_ci[0], run.episodes[0].outcome) == (0, 0, "timeout")
    assert robomem.load_run("new").csr == run.csr
    assert robomem.compare("runs/mine", "runs/mine").pairs == 2
    assert command(LINES["check"]) == command(LINES["table"]) == 0
    assert "\\toprule" in capsys.readouterr().out
    curve = robomem.curve({"delay": [1, 2]}, policy="idle", out="curves", workers=1, **options)
    assert [point.value for point in curve.points] == [1, 2] and curve.report.exists()


def test_listing_tasks_and_sheets(capsys):
    assert command(LINES["tasks"]) == 0
    assert [task["id"] for task in yaml.safe_load(capsys.readouterr().out)] == [
        "dust",
        "scoops",
        "search",
    ]
    assert command(LINES["sheet"]) == 0
    assert len(yaml.safe_load(capsys.readouterr().out)["trials"]) == 2


@pytest.mark.parametrize(
    ("name", "steps"), [("eval", [5, 5]), ("adapter", [2]), ("batch", [3, 3]), ("planner", [4])]
)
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
    Path("changes.yaml").write_text("vision_encoder: {steps: 2, batch_size: 2}\nexpert: null")
    assert command(LINES["train"]) == command(LINES["merge"]) == 0
    capsys.readouterr()
    assert command(LINES["score"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["trajectory_accuracy"] > 40


def test_decomposing():
    plan = yaml.safe_load(Path("task.yaml").read_text())["plan"]
    with mock_endpoint(completion("\n".join(plan))) as (address, requests):
        assert command(LINES["decompose"].replace("ADDRESS", address)) == 0
    assert requests[0].body["seed"] == 1
    assert yaml.safe_load(Path("new.yaml").read_text())["plan"] == plan


def test_a_robot_file_and_a_sheet(monkeypatch):
    keyboard, terminal = pytest.importorskip("pty").openpty()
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
