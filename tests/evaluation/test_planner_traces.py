from types import SimpleNamespace

import pytest

from robomem.data.episode import Evidence, MemoryDecision
from robomem.evaluation.offline import figures, judge
from robomem.evaluation.traces import diagnose
from robomem.policies.loop import PlannerCall

PICK, LEFT, RIGHT = "pick jam", "place jam in left basket", "place jam in right basket"
NEEDED = [PICK] * 100 + [LEFT] * 100
DECISION = MemoryDecision(100, LEFT, (Evidence("left basket lit", ((0, 25),)),))


def call(step, subtask, keyframes=()):
    return PlannerCall(step, subtask, list(keyframes), [step], [], 0.01)


@pytest.mark.parametrize(
    ("said", "keyframes", "cause", "step"),
    [
        ([PICK, RIGHT, RIGHT], [30], "not stored", 100),
        ([PICK, RIGHT, RIGHT], [20], "stored but misread", 100),
        ([PICK, RIGHT, LEFT], [20], "stored but misread", 100),
        ([PICK, PICK, PICK], [20], "stored but misread", 120),
        ([LEFT, PICK, LEFT], [20], "stored but misread", 100),
        ([PICK, PICK, LEFT], [], "execution", 120),
    ],
)
def test_a_failure_is_put_down_to_its_cause(said, keyframes, cause, step):
    calls = [call(at, text, keyframes) for at, text in zip((80, 100, 120), said, strict=True)]
    diagnosis = diagnose(calls, NEEDED, PICK, DECISION)
    assert (diagnosis.cause, diagnosis.step) == (cause, step)
    assert ("left basket lit" in diagnosis.explanation) == (cause == "not stored")


def test_boundary_and_decision_accuracy_count_only_their_own_calls():
    episode = SimpleNamespace(subtasks=tuple(NEEDED), decisions=[DECISION])
    calls = [call(step, PICK if step <= 100 else LEFT) for step in range(0, 200, 20)]
    score = figures([list(judge(episode, calls, reach=20))])
    assert score["trajectory_accuracy"] == pytest.approx(90)
    assert score["boundary_accuracy"] == pytest.approx(200 / 3)
    assert (score["decisions"], score["decision_accuracy"]) == (1, 0)
    assert score["commonest_label"] == 50
