"""A researcher's own planner and memory, through public names alone."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from evaluation.sample_runs import SHORT_TASK

import robomem
from robomem.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
NOVELTY = f"{EXAMPLES}/novelty_memory.py:NoveltyMemory"
RECURRENT = f"{EXAMPLES}/recurrent_planner.py:RecurrentPlanner"
QUICK = {"tasks": [SHORT_TASK], "episodes": 2, "videos": 0}


class Listener:
    cameras, image_size = ("scene",), 16

    def __init__(self, says="wait"):
        self.says, self.events = says, []

    def reset(self):
        self.events.append("reset")

    def observe(self, observation):
        self.events.append("observe")

    def plan(self, observation):
        self.events.append("plan")
        self.seen = observation
        return self.says


class Latest:
    def __init__(self, capacity):
        self.capacity = capacity

    def reset(self):
        self.frames = []

    def add(self, frame):
        self.frames.append(frame)

    def recall(self, prompt):
        return [frame for frame in self.frames if not frame.in_window][-self.capacity :]


class Everything(Latest):
    cameras = ()

    def recall(self, prompt):
        return self.frames


def test_a_planner_is_reset_observes_twice_a_second_and_plans_once(tmp_path):
    planner = Listener()
    run = robomem.evaluate(planner=planner, max_steps=41, out=tmp_path, **QUICK)
    second = ["observe", "observe", "plan"]
    assert planner.events == ["reset", "observe", "plan", *second, *second] * 2
    assert planner.seen.keys() == {"observation/image", "observation/state", "prompt", "subtasks"}
    assert planner.seen["observation/image"].shape == (16, 16, 3)
    assert {"place butter on left plate", "place butter on right plate"} < set(
        planner.seen["subtasks"]
    )
    assert (run.tsr, run.problems, run.privileged) == (0, (), ["skills"])
    assert [(one.seed, one.planner_calls) for one in robomem.load_run(tmp_path).episodes] == [
        (0, 2),
        (1, 2),
    ]
    assert len(list(tmp_path.glob("traces/*.json"))) == 2


def test_a_planner_with_a_memory_is_shown_the_recalled_frames_and_then_the_window(tmp_path):
    planner, memory = Listener(), {"strategy": Latest, "capacity": 2, "window": 3}
    run = robomem.evaluate(planner=planner, memory=memory, max_steps=100, out=tmp_path, **QUICK)
    frames = planner.seen["frames"]
    assert [(one.number, one.seconds) for one in frames] == [(n, n / 2) for n in range(4, 9)]
    assert np.array_equal(frames[-1].images["scene"], planner.seen["observation/image"])
    assert (run.episodes[0].most_frames_shown, run.episodes[0].most_frames_held) == (5, 9)


def test_the_same_call_resumes_and_another_object_is_refused(tmp_path):
    options = {"max_steps": 5, "out": tmp_path, **QUICK}
    first = robomem.evaluate(planner=Listener(), **options)
    idle = Listener()
    assert robomem.evaluate(planner=idle, **options).episodes == first.episodes
    assert idle.events == []
    with pytest.raises(robomem.InputError, match="other settings"):
        robomem.evaluate(planner=Listener("rest"), **options)


def test_a_script_with_no_main_guard_sends_its_own_class_to_workers(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import robomem\n"
        "class Mine:\n"
        "    cameras = ()\n"
        "    def plan(self, observation): return 'pick butter'\n"
        f"run = robomem.evaluate(planner=Mine(), workers=1, tasks=[{str(SHORT_TASK)!r}],\n"
        "    episodes=1, max_steps=20, videos=0)\n"
        "print(run.path, run.episodes[0].timeline[-1])\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "runs/eval-1 (10, 'pick butter')\n", done.stderr


def test_the_perfect_reader_is_as_good_as_its_memory(tmp_path):
    def play(name, memory):
        options = {"tasks": ["2"], "episodes": 6, "seed": 50, "videos": 0, "out": tmp_path / name}
        return robomem.evaluate(planner="perfect-reader", memory=memory, **options)

    keeps_all = play("all", {"strategy": Everything, "capacity": None, "window": 1})
    keeps_none = play("none", {"strategy": Nothing, "window": 1})
    assert (keeps_all.tsr, keeps_all.evidence_kept, keeps_none.evidence_kept) == (100, 100, 0)
    assert keeps_none.tsr < 100
    assert not any(one.renderer for one in keeps_all.episodes)  # no frame was drawn
    assert keeps_all.privileged == ["perfect-reader", "skills"]


class Nothing(Everything):
    def recall(self, prompt):
        return []


class Peeker(Listener):
    def use_true_state(self, truth):
        self.truth = truth

    def plan(self, observation):
        return str(self.truth.env.next_subtask())


def test_a_part_that_reads_the_true_state_is_named(tmp_path):
    run = robomem.evaluate(planner=Peeker, out=tmp_path, **QUICK)
    assert run.tsr == 100
    assert [name.rpartition(":")[2] for name in run.privileged] == ["skills", "Peeker"]
    with pytest.raises(robomem.InputError, match="only in robomem's simulator"):
        robomem.Agent(planner=Peeker)


class Mumbler(Peeker):
    """Has the right subtask, and says it only while the arm is away, or only while it rests."""

    def __init__(self, speaks_at_rest):
        super().__init__()
        self.speaks_at_rest = speaks_at_rest

    def plan(self, observation):
        env = self.truth.env
        is_at_rest = env.sim.distance_from_rest <= 0.1
        if env.scorer.position == 0 or is_at_rest == self.speaks_at_rest:
            return str(env.episode.plan[env.scorer.position])
        return "mumble"


def test_a_bad_reply_leaves_the_subtask_standing_except_through_the_rest(tmp_path):
    options = QUICK | {"episodes": 1, "max_steps": 500}
    kept, lost = (
        robomem.evaluate(planner=Mumbler(speaks), out=tmp_path / str(speaks), **options)
        for speaks in (True, False)
    )
    assert (kept.tsr, lost.tsr) == (100, 0)
    assert kept.episodes[0].bad_replies > 0


def test_a_run_with_no_readable_reply_has_a_problem_and_one_that_must_stop_saves_nothing(tmp_path):
    run = robomem.evaluate(planner=Listener("mumble"), max_steps=20, out=tmp_path / "a", **QUICK)
    assert "None of the planner's 2 replies" in run.problems[0]

    class Refused(Listener):
        def plan(self, observation):
            raise robomem.StopRun("The key was refused.")

    with pytest.raises(robomem.StopRun, match="key was refused"):
        robomem.evaluate(planner=Refused, out=tmp_path / "b", **QUICK)
    assert robomem.load_run(tmp_path / "b").episodes == []


def test_a_subtask_that_a_planner_cannot_say_is_warned_of_and_blamed(tmp_path):
    planner = Listener()
    planner.vocabulary = ["wait", "place butter on left plate", "place butter on right plate"]
    with pytest.warns(UserWarning, match="cannot say: 'pick butter'"):
        robomem.evaluate(planner=planner, max_steps=40, out=tmp_path, **QUICK)
    trace = json.loads((tmp_path / "traces/taskswap-seed0.json").read_text())
    assert trace["diagnosis"]["cause"] == "cannot say"


def test_the_recurrent_example_counts(tmp_path):
    options = ["--tasks", "7", "--episodes", "2", "--seed", "50", "--videos", "0"]
    assert main(["eval", "--planner", RECURRENT, *options, "--out", str(tmp_path)]) == 0
    assert robomem.load_run(tmp_path).tsr == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either --policy or --planner"),
        ({"policy": "idle", "planner": "oracle"}, "either --policy or --planner"),
        ({"policy": "idle", "executor": "skills"}, "--executor is for a planner"),
        ({"policy": "idle", "memory": "uniform"}, "--memory has no effect on idle"),
        ({"policy": RECURRENT, "workers": 1}, "give it as --planner"),
        ({"planner": "oracle", "memory": "uniform"}, "reads frames"),
        ({"planner": "oracle", "planner_hz": 1}, "at every step"),
        ({"planner": "memer", "memory": {"text": True}}, "never trained to read"),
        ({"planner": "uniform", "memory": "keyframes"}, "never trained to nominate"),
        ({"planner": "memer", "planner_hz": 5}, "cannot be 5 Hz"),
        ({"planner": "oracle", "planner_kwargs": {"a": 1}}, "a planner of your own"),
        ({"planner": RECURRENT, "policy_kwargs": {"a": 1}}, "go in --planner-kwargs"),
        ({"planner": Listener(), "planner_kwargs": {"says": "rest"}}, "already made"),
        ({"planner": "uniform", "memory": {"strategy": Latest(2), "capacity": 4}}, "already made"),
        ({"planner": "perfect-reader", "memory": "keyframes"}, "nominates no frames"),
        ({"planner": "oracle", "backend": "slurm"}, "Choose from: local, ray"),
    ],
)
def test_an_argument_that_would_do_nothing_is_refused(tmp_path, options, message):
    with pytest.raises(robomem.RobomemError, match=message):
        robomem.evaluate(out=tmp_path, **QUICK, **options)
