import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from robomem.agent.planner_session import PlannerCall
from robomem.data.episode import Evidence, MemoryDecision
from robomem.evaluation.diagnosis import diagnose
from robomem.evaluation.offline import figures, judge
from robomem.evaluation.traces import Trace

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
    diagnosis = diagnose(calls, [PICK, LEFT], PICK, DECISION)
    assert (diagnosis.cause, diagnosis.step) == (cause, step)
    assert ("left basket lit" in diagnosis.explanation) == (cause == "not stored")


@pytest.mark.parametrize(
    ("decision", "window", "vocabulary", "cause"),
    [
        (None, [100], (), "present misread"),
        (MemoryDecision(100, LEFT, ()), [100], (), "absence missed"),
        (DECISION, [], (), "not remembered"),
        (DECISION, [100], (PICK, RIGHT), "cannot say"),
        (DECISION, [100], (PICK, RIGHT, LEFT), "not stored"),
    ],
)
def test_only_a_memory_decision_whose_evidence_was_shown_is_misread(
    decision, window, vocabulary, cause
):
    calls = [replace(call(100, RIGHT), window=window)]
    assert diagnose(calls, [PICK, LEFT], PICK, decision, vocabulary).cause == cause


def test_a_trace_stores_only_the_changes_of_its_keyframes(tmp_path):
    calls = [call(20 * n, PICK, range(10 * (n // 50), 10 * n, 10)) for n in range(200)]
    Trace(calls=calls).save(tmp_path / "trace.json")
    assert Trace.read(tmp_path / "trace.json").calls == calls
    rows = json.loads((tmp_path / "trace.json").read_text())["calls"]
    assert sum(len(row["added"]) + len(row["dropped"]) for row in rows) == 199 + 3


def test_a_horizon_judges_a_call_by_a_later_label():
    episode = SimpleNamespace(subtasks=tuple(NEEDED), decisions=[])
    calls = [call(step, PICK if step < 80 else LEFT) for step in range(0, 200, 20)]
    scores = [figures([list(judge(episode, calls, 20, horizon))]) for horizon in (0, 20)]
    assert [one["trajectory_accuracy"] for one in scores] == [90, 100]


def test_boundary_and_decision_accuracy_count_only_their_own_calls():
    episode = SimpleNamespace(subtasks=tuple(NEEDED), decisions=[DECISION])
    calls = [call(step, PICK if step <= 100 else LEFT) for step in range(0, 200, 20)]
    score = figures([list(judge(episode, calls, reach=20))])
    assert score["trajectory_accuracy"] == pytest.approx(90)
    assert score["boundary_accuracy"] == pytest.approx(200 / 3)
    assert (score["decisions"], score["decision_accuracy"]) == (1, 0)
    assert score["commonest_label"] == 50
