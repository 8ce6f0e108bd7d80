"""Recording what a planner does, under the oracle's labels."""

import json

import pytest
from generation.commands import SHORT_TASK, generate_arguments
from generation.test_generate import replay

import robomem
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.core.subtask import Subtask
from robomem.data import open_dataset
from robomem.generation.rollouts import Supervisor


class Stubborn:
    """Rests at first, and then insists on the left plate."""

    cameras = ()

    def reset(self):
        self.calls = 0

    def plan(self, observation):
        self.calls += 1
        return "rest" if self.calls < 6 else "place butter on left plate"


def test_the_oracle_takes_over_from_harmful_or_lasting_mistakes():
    supervisor, first, second = Supervisor(4), "open top drawer", "close top drawer"
    assert supervisor.review(first, Subtask.parse(first)) == first
    said = [first, "open middle drawer", "rest", second, "gibberish", "rest", second, first]
    played = [supervisor.review(text, Subtask.parse(second)) for text in said]
    assert played == [first, second, "rest", second, second, second, second, second]
    assert supervisor.review("wait", Subtask.parse("pick butter")) == "wait"


def test_a_poor_planners_rollouts_succeed_replay_and_resume(tmp_path):
    options = "--planner", "generation.test_rollouts:Stubborn", "--stalls", 1
    assert main(generate_arguments(tmp_path, *options, "--episodes", 1)) == 0
    assert main(generate_arguments(tmp_path, *options, "--episodes", 2)) == 0
    store = open_dataset(tmp_path)
    assert [episode.seed for episode in store] == [100, 101]
    assert {episode.hidden["move.to"] for episode in store} == {"left plate", "right plate"}
    for episode in store:
        plan = ["pick butter", f"place butter on {episode.hidden['move.to']}"]
        assert list(dict.fromkeys(episode.due_subtasks)) == plan
        assert list(dict.fromkeys(episode.subtasks)) == ["wait", "rest", *plan]
        assert episode.subtasks.index("pick butter") == 70  # 3 s, and the delay of 0.5
        assert replay(store.task("short"), episode) == "success"
    agent = json.loads((tmp_path / "settings.json").read_text())["agent"]
    assert (agent["executor"], agent["stalls"], agent["kwargs"]["delay"]) == ("skills", 1, 0.5)
    assert main(generate_arguments(tmp_path, *options, "--planner-delay", 0)) != 0


def test_flow_moves_the_arm_under_a_pausing_oracle(tmp_path):
    store = robomem.generate(
        tasks="25", executor="flow", pause=2, episodes=1, workers=1, out=tmp_path
    )
    (episode,) = store
    assert episode.subtasks != episode.due_subtasks and not episode.grasps
    assert set(episode.subtasks) == set(episode.due_subtasks)
    assert replay(store.task("25"), episode) == "success"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"planner": "perfect-reader", "pause": 1}, "--planner-delay"),
        ({"planner_delay": 1}, "answers at every step"),
        ({"planner": "blind"}, "only the oracle"),
        ({"executor": "flow", "stalls": 1}, "skills"),
        ({"executor": "mine.py:Make"}, "skills, flow"),
        ({"stalls": 1, "action_noise": 0.1}, "leave out"),
        ({"stalls": 1, "grasps": "estimated"}, "leave out"),
        ({"stalls": 1, "corrections": "pushes"}, "leave out"),
    ],
)
def test_options_that_do_not_go_together_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        robomem.generate(tasks=[SHORT_TASK], out=tmp_path / "store", **options)
    assert not (tmp_path / "store").exists()
