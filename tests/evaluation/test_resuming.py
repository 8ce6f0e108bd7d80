"""A folder is resumed only by the parts that began it, and then plays no episode twice."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from evaluation.sample_runs import SHORT_TASK
from mock_openpi import mock_openpi
from safetensors.numpy import save_file

import robomem
from robomem import InputError
from robomem.api.scoring import score_planner

QUICK = {"tasks": [SHORT_TASK], "episodes": 1, "max_steps": 2, "videos": 0, "out": "run"}
STORED = Path(__file__).parents[1] / "release/502ba0f"
POLICY = """
import glob, os
from pathlib import Path
import numpy as np
from mock_openpi import mock_openpi
from safetensors.numpy import load_file
import helper

class Policy:
    cameras = ()

    def __init__(self, weights, folder, log):
        self.log, self.gain = log, os.environ.get("GAIN")
        load_file(weights)
        load_file(f"{Path(__file__).parent}/nested/unnamed.safetensors")
        np.load(max(glob.glob("epochs/*.npy")))
        np.load("latest.npy")

    def act(self, observation):
        import lazy
        Path("table.txt").read_text()
        with open(self.log, "a") as log:
            log.write(".")
        return np.zeros(7)
"""
NAMED = QUICK | {
    "policy": "policy.py:Policy",
    "policy_kwargs": {"weights": "w.safetensors", "folder": "model", "log": "log.txt"},
}


def weights(path, value):
    Path(path).parent.mkdir(exist_ok=True)
    if path.endswith(".npy"):
        np.save(path, [value])
    else:
        save_file({"w": np.full(400_000, value, np.float32)}, path)


def rewrite(path):
    Path(path).write_text(Path(path).read_text() + "\n# edited")


def retrain_in_disguise(path):
    before = Path(path).stat()
    weights(path, 2)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def repoint(link):
    weights("other.npy", 2)
    Path(link).unlink()
    Path(link).symlink_to("other.npy")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("project"))
        Path("policy.py").write_text(POLICY)
        for name in ("helper.py", "lazy.py", "table.txt", "unrelated.py", "log.txt"):
            Path(name).write_text("#")
        for name in ("w", "nested/unnamed", "model/inner"):
            weights(f"{name}.safetensors", 1)
        weights("epochs/1.npy", 1)
        weights("first.npy", 1)
        Path("latest.npy").symlink_to("first.npy")
        assert robomem.evaluate(**NAMED).problems == ()
    return folder


@pytest.fixture
def project(played, tmp_path):
    shutil.copytree(played, tmp_path, symlinks=True, dirs_exist_ok=True)


def test_a_moved_project_resumes_and_extends_and_plays_nothing_twice(project):
    rewrite("unrelated.py")
    weights("unrelated.npy", 1)
    weights("w.safetensors", 1)
    first = robomem.evaluate(**NAMED)
    assert Path("log.txt").read_text() == "#.."
    longer = robomem.evaluate(**NAMED | {"episodes": 3})
    assert Path("log.txt").read_text() == "#......"
    assert (longer.episodes[:1], longer.caveats) == (first.episodes, [])
    assert [episode.seed for episode in robomem.load_run("run").episodes] == [0, 1, 2]
    with pytest.raises(InputError, match="already has 3 episodes"):
        robomem.evaluate(**NAMED | {"episodes": 2})


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (rewrite, "policy.py"),
        (rewrite, "helper.py"),
        (rewrite, "lazy.py"),
        (rewrite, "table.txt"),
        (retrain_in_disguise, "w.safetensors"),
        (retrain_in_disguise, "nested/unnamed.safetensors"),
        (retrain_in_disguise, "model/inner.safetensors"),
        (repoint, "latest.npy"),
        (lambda _: weights("epochs/2.npy", 1), r"epochs/\*.npy"),
    ],
)
def test_whatever_the_policy_loaded_must_be_the_same(project, change, name):
    before = {path: path.read_bytes() for path in Path("run").glob("*.json*")}
    change(name)
    with pytest.raises(InputError, match=f"(?s){name}.* has changed.*another --out.*-anyway"):
        robomem.evaluate(**NAMED)
    assert before == {path: path.read_bytes() for path in before}


def test_resuming_anyway_is_recorded(project, monkeypatch):
    monkeypatch.setenv("GAIN", "2")
    with pytest.raises(InputError, match="the variable GAIN has changed"):
        robomem.evaluate(**NAMED)
    robomem.evaluate(**NAMED, resume_anyway=True)
    caveats = ["Resumed although the variable GAIN has changed."]
    assert robomem.evaluate(**NAMED).caveats == caveats
    assert json.loads(Path("run/summary.json").read_text())["caveats"] == caveats
    assert caveats[0] in Path("run/report.html").read_text()


RESETS = []
SPEED = {"x": 0.1}


class Drifter:
    cameras = ()

    def __init__(self, seed=0):
        self.random, self.lock = np.random.default_rng(seed), threading.Lock()
        self.layers = {"first": [np.zeros(3)]}

    def reset(self):
        RESETS.append(1)
        self.seen = []

    def act(self, observation):
        self.seen.append(observation)
        return self.random.uniform(0, SPEED["x"], 7)


def test_what_an_object_remembers_does_not_make_it_another():
    policy = Drifter()
    first = robomem.evaluate(policy, **QUICK)
    robomem.evaluate(policy, **QUICK | {"out": "elsewhere"})
    resets = len(RESETS)
    for same in (policy, Drifter()):
        assert robomem.evaluate(same, **QUICK).episodes == first.episodes
    assert len(RESETS) == resets


def test_a_changed_object_is_refused(monkeypatch):
    robomem.evaluate(policy := Drifter(), **QUICK)
    with pytest.raises(InputError, match=r"Drifter\(\).random has changed"):
        robomem.evaluate(Drifter(seed=1), **QUICK)
    policy.layers["first"][0][1] = 0.5
    with pytest.raises(InputError, match=r"Drifter\(\).layers has changed"):
        robomem.evaluate(policy, **QUICK)
    monkeypatch.setitem(SPEED, "x", 0.2)
    with pytest.raises(InputError, match=r"Drifter.act has changed"):
        robomem.evaluate(Drifter(), **QUICK)


def test_a_part_that_asks_a_server_cannot_be_shown_to_be_the_same():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()

        class Asking(Drifter):
            def reset(self):
                super().reset()
                socket.create_connection(address).close()

        robomem.evaluate(Asking, **QUICK)
        with pytest.raises(InputError, match=f"server at 127.0.0.1:{address[1]} may have another"):
            robomem.evaluate(Asking, **QUICK)


def test_a_served_policy_is_resumed_only_when_asked():
    options = QUICK | {"planner": Waiting, "max_steps": 12}  # in this process
    with mock_openpi(lambda seen: {"actions": np.zeros((2, 7))}) as server:
        robomem.evaluate(executor=server.address, **options)
        with pytest.raises(InputError, match=f"executor {server.address} cannot be compared"):
            robomem.evaluate(executor=server.address, **options)
        asked = len(server.observations)
        robomem.evaluate(executor=server.address, resume_anyway=True, **options)
        assert len(server.observations) == asked > 0


class Waiting:
    cameras, calls = (), 0

    def plan(self, observation):
        Waiting.calls += 1
        return "rest"


def test_an_edited_task_script_is_refused():
    for name in ("shown.yaml", "shown.py"):
        shutil.copy(STORED / name, name)
    robomem.evaluate(Drifter, **QUICK | {"tasks": "shown.yaml"})
    rewrite("shown.py")
    with pytest.raises(InputError, match=r"the file shown\.py has changed"):
        robomem.evaluate(Drifter, **QUICK | {"tasks": "shown.yaml"})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_recording_is_scored_again_only_if_it_has_changed():
    shutil.copytree(STORED / "hdf5", "data")
    first, calls = score_planner("data", Waiting, out="scored"), Waiting.calls
    assert (score_planner("data", Waiting, out="scored"), Waiting.calls) == (first, calls)
    next(Path("data").rglob("*.hdf5")).touch()
    score_planner("data", Waiting, out="scored")
    assert Waiting.calls == calls + first["calls"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scores_that_are_resumed_anyway_say_so():
    source = "class Planner:\n    cameras = ()\n    def plan(self, seen): return {!r}".format
    options = {"source": STORED / "hdf5", "planner": "mine.py:Planner", "out": "scored"}
    Path("mine.py").write_text(source("wait"))
    assert score_planner(**options)["caveats"] == []
    Path("mine.py").write_text(source("rest"))
    with pytest.raises(InputError, match=r"the planner mine\.py:Planner has changed"):
        score_planner(**options)
    assert "Planner has changed" in score_planner(**options, resume_anyway=True)["caveats"][0]


def test_a_file_that_changes_during_a_run_is_a_problem():
    class Reloading(Drifter):
        def reset(self):
            super().reset()
            Path("gain.txt").read_text()

        def act(self, observation):
            subprocess.run([sys.executable, "-Sc", "open('gain.txt', 'a').write('0')"], check=True)
            return np.zeros((2, 7))

    Path("gain.txt").write_text("1")
    run = robomem.evaluate(Reloading, **QUICK | {"episodes": 2})
    assert run.problems[0].startswith("gain.txt changed during the run")


def test_an_episode_whose_worker_was_killed_is_played_again_and_other_errors_are_not():
    Path("mortal.py").write_text(
        "import os, numpy\n"
        "class Mortal:\n"
        "    cameras, episodes = (), 0\n"
        "    def reset(self): self.episodes += 1\n"
        "    def act(self, observation):\n"
        "        if os.path.exists('crowded'):\n"
        "            assert self.episodes > 1\n"
        "            os.kill(os.getpid(), 9)\n"
        "        return numpy.zeros(7)\n"
    )
    Path("crowded").touch()
    first = robomem.evaluate("mortal.py:Mortal", **QUICK | {"episodes": 2})
    assert "1 of them lost their worker" in first.problems[1]
    Path("crowded").unlink()
    second = robomem.evaluate("mortal.py:Mortal", **QUICK | {"episodes": 2})
    assert [episode.outcome for episode in second.episodes] == ["error", "timeout"]


def test_a_curve_adds_no_point_to_a_line_whose_memory_has_changed():
    class First:
        def __init__(self, capacity): ...
        def reset(self): ...
        def add(self, frame): ...
        def recall(self, prompt):
            return []

    options = QUICK | {"planner": "perfect-reader", "memory": First}
    robomem.curve({"capacity": [1]}, **options)
    assert len(robomem.curve({"capacity": [2]}, **options).points) == 2
    First.cameras = ()
    with pytest.raises(InputError, match="cameras has changed"):
        robomem.curve({"capacity": [3]}, **options)


def test_a_run_of_an_earlier_release_opens_but_is_not_resumed_unasked(project):
    Path("run/sources.json").unlink()
    assert len(robomem.load_run("run").episodes) == 1
    with pytest.raises(InputError, match="earlier release"):
        robomem.evaluate(**NAMED)
    assert "earlier release" in robomem.evaluate(**NAMED, resume_anyway=True).caveats[0]
