import pytest

from robomem.data.keyframes import PhysicalRule, SubtaskRule
from robomem.generation.annotate import RuleScore
from robomem.generation.recorder import Recorder
from robomem.generation.settings import GenerationSettings
from robomem.tasks.catalog import select_tasks


@pytest.mark.parametrize(
    "task", select_tasks(names=["1", "4", "7", "25"]), ids=lambda t: t.category
)
def test_both_built_in_rules_keep_the_evidence_and_the_last_frame_alone_does_not(task):
    _, episode = Recorder(GenerationSettings(grasps="known")).attempt(task, 100)
    for rule in (PhysicalRule(), SubtaskRule.read()):
        score = RuleScore()
        score.count(episode, rule(episode, 20))
        assert score.decisions_kept == score.decisions > 0
        assert score.keyframes < len(episode) / 25
    useless = RuleScore()
    useless.count(episode, [len(episode) - 1])
    assert useless.decisions_kept == 0
