import json
import signal
from pathlib import Path

import numpy as np
import pytest
import yaml
from robots.bench import ROBOT_FILE, SHEET, FakeClock
from robots.terminal import Terminal

from robomem.api.running import run
from robomem.cli.main import main
from robomem.data import open_dataset
from robomem.evaluation.results import load_run
from robomem.evaluation.sheets import choose_sheets
from robomem.tasks.env import TaskEnv

EAGER = f"{Path(__file__).with_name('bench.py')}:Eager"
ON_THE_BENCH = ["--robot", "robot.yaml", "--tasks", "wave.yaml", "--out", "out"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    robot = ROBOT_FILE | {"arguments": {"log": "sent.json"}}
    Path("robot.yaml").write_text(yaml.safe_dump(robot, sort_keys=False))
    Path("wave.yaml").write_text(yaml.safe_dump(SHEET))
    task = yaml.safe_load((Path(__file__).parents[1] / "generation/short_task.yaml").read_text())
    Path("task.yaml").write_text(yaml.safe_dump(task | {"max_steps": 25}, sort_keys=False))


def test_an_operator_marks_trials_and_a_killed_run_stops_cleanly_and_resumes():
    options = [*ON_THE_BENCH, "--policy", EAGER, "--trials", "3"]
    terminal = Terminal(*options)
    terminal.after("press Enter", "\n")
    terminal.after("Running", " naau")
    terminal.after("spills: 2")
    terminal.after("spills: 1", "\n")
    terminal.after("Enter saves", "2\n")
    terminal.after("press Enter", "\n")
    terminal.after("Running")
    terminal.process.send_signal(signal.SIGTERM)
    assert terminal.exit_code() == 130
    assert json.loads(Path("sent.json").read_text())[-1][1] == 0

    terminal = Terminal(*options)
    terminal.after("trial 2")
    terminal.after("press Enter", "\n")
    terminal.after("Running", "2\n")
    terminal.after("Enter saves", "\n")
    assert terminal.exit_code() == 0

    results = load_run(Path("out")).results
    marks = [(one.outcome, one.stages_done, one.metrics["spills"]) for one in results]
    assert marks == [("success", 2, 1), ("stopped", 0, 0), ("failed", 1, 0)]
    assert results[2].failed_stage == "a"
    dataset = open_dataset("out/dataset")
    assert [len(episode) for episode in dataset] == [one.steps for one in results]
    assert (dataset.fps, next(dataset.frames(0, "scene")).shape) == (30, (48, 64, 3))
    times = np.load("out/trials/taskwave-trial0/steps.npz")["times"]
    np.testing.assert_allclose(dataset[0].seconds(30), times, atol=2e-3)
    features = json.loads(Path("out/dataset/meta/info.json").read_text())["features"]
    assert features["action"]["names"] == ["elbow.pos", "wheel.vel"]
    page = Path("out/report.html").read_text()
    assert "Wave &lt;twice&gt;" in page and "marked by the operator" in page and "<video" in page
    assert main(["report", "out"]) == 0
    assert main(["replay", "out"]) == 2


def test_the_simulated_robot_gives_a_dataset_that_replays(monkeypatch):
    task = "transfer"
    monkeypatch.setattr("robomem.api.running.Clock", FakeClock)
    monkeypatch.setattr("robomem.robots.simulated_robot.IMAGE_SIZE", 32)
    options = ["--policy", "oracle", "--executor", "skills", "--tasks", task, "--trials", "1"]
    assert main(["run", "--robot", "simulated", *options, "--unattended", "--out", "out"]) == 0
    assert json.loads(Path("out/summary.json").read_text())["tsr"] == 100
    (episode,) = open_dataset("out/dataset")
    with TaskEnv(task, cameras=False) as env:
        observation, info = env.reset(seed=0)
        for action, state in zip(episode.actions, episode.states, strict=True):
            np.testing.assert_array_equal(state, observation["observation/state"])
            observation, _, _, _, info = env.step(action)
        assert info["is_success"]
        assert episode.prompts == list(env.episode.prompts)


def test_run_takes_objects_records_their_sensors_and_leaves_the_callers_generator(monkeypatch):
    class Adapter:
        image_size, sensors = 16, ("force",)

        def infer_actions(self, obs, prompt, resize_size):
            seen.append(obs)
            return np.tile([0, 0, 0, 0.3, 0, 0, np.random.rand()], (10, 1))

    monkeypatch.setattr("robomem.api.running.Clock", FakeClock)
    seen, options = [], {"robot": "simulated", "tasks": ["task.yaml"], "trials": 1, "videos": 0}
    np.random.seed(5)
    done = run(policy=Adapter(), **options, unattended=True, out="out")
    assert np.random.rand() == np.random.RandomState(5).rand()
    assert (done.results[0].outcome, done.problems) == ("timeout", ())
    (episode,) = open_dataset("out/dataset")
    felt = np.concatenate([obs["observation/force"] for obs in seen])
    np.testing.assert_array_equal(felt, episode.sensors["force"][: len(felt)])
    # The hand has turned past pi, where RoboMemArena's rotation vector changes sign.
    assert seen[-1]["observation/state"][3] < 0 < episode.states[len(felt) - 1, 3]
    assert episode.times is None


def test_more_trials_extend_a_run_and_retrained_weights_do_not(monkeypatch, capsys):
    monkeypatch.setattr("robomem.api.running.Clock", FakeClock)
    Path("brief.py").write_text(
        "import numpy\n"
        "class Policy:\n"
        "    image_size = 16\n"
        "    def __init__(self): self.action = numpy.load('weights.npy')\n"
        "    def act(self, observation): return self.action\n"
    )
    np.save("weights.npy", np.zeros(7))
    command = "run --robot simulated --policy brief.py:Policy --tasks task.yaml --unattended"
    command += " --videos 0 --out out --trials"
    assert main([*command.split(), "1"]) == main([*command.split(), "2"]) == 0
    extended = load_run(Path("out"))
    assert [trial.seed for trial in extended.results] == [0, 1]
    assert extended.settings.robot.sheets == choose_sheets(["task.yaml"], 2)[0]
    np.save("weights.npy", np.ones(7))
    assert main([*command.split(), "3"]) == 2
    assert "weights.npy has changed" in capsys.readouterr().err


def test_a_printed_sheet_reads_back_as_the_tasks_own(capsys):
    assert main(["sheet", "shell", "--trials", "2"]) == 0
    Path("shell.yaml").write_text(text := capsys.readouterr().out)
    assert "the demonstrator swaps the" in text
    assert choose_sheets(["shell.yaml"], 2)[0] == choose_sheets(["shell"], 2)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--policy", EAGER], "in a terminal"),
        (["--policy", EAGER, "--unattended"], "needs an operator"),
        (["--policy", "memer"], "needs --executor"),
        (["--policy", "oracle", "--executor", "skills"], "read the true state"),
        (["--policy", "random"], "cannot drive a robot"),
        (["--policy", EAGER, "--robot", "wave.yaml"], "factory: Field required"),
        (["--policy", EAGER, "--robot", "simulated"], "wave is a sheet"),
    ],
)
def test_a_mistake_is_refused_before_the_robot_connects(options, message, capsys):
    others = ON_THE_BENCH[2:] if "--robot" in options else ON_THE_BENCH
    assert main(["run", *others, *options]) == 2
    assert message in capsys.readouterr().err
    assert not Path("sent.json").exists()
