import robomem
from robomem.agent.planner_session import PlannerCall
from robomem.data.episode import Evidence, MemoryDecision
from robomem.evaluation.evictions import Eviction, evictions, pictured_steps, worth_listing
from robomem.evaluation.traces import Trace
from robomem.report.inspector import inspect_run


def trace_of(*recalled, due):
    """Calls at steps 100, 200 and so on, and a decision that needs a frame from before step 20."""
    calls = [
        PlannerCall(100 * number, "wait", frames, [100 * number], [], 0.0)
        for number, frames in enumerate(recalled, 1)
    ]
    decision = MemoryDecision(due, "open box", (Evidence("the lamp", ((0, 20),)),))
    return Trace(calls=calls, decisions=[decision])


def test_evidence_is_lost_when_its_last_frame_leaves():
    assert evictions(trace_of([0], [0, 10], [10, 90], [90, 150], [150], due=450)) == [
        Eviction(300, [0], [90], frozenset([0]), []),
        Eviction(400, [10], [150], frozenset([10]), ["the lamp"]),
        Eviction(500, [90], [], frozenset(), []),
    ]


def test_a_frame_that_is_still_in_the_window_is_credited_once():
    found = evictions(trace_of([30, 40], [40], [200], [200, 300], due=50))
    assert [(one.left, one.entered) for one in found] == [([30], [200]), ([40], [300])]


def test_evidence_that_comes_back_or_has_served_is_not_lost():
    found = evictions(trace_of([0], [90], [0], [90], due=300))
    assert [(one.step, one.lost) for one in found] == [(200, []), (300, []), (400, [])]
    assert [bool(one.evidence) for one in found] == [True, True, False]


def test_an_hour_of_churn_is_listed_in_a_page_with_the_loss():
    recalled = [[0] * (call < 1234) + [*range(call + 20, call + 90, 10)] for call in range(3600)]
    every = evictions(trace_of(*recalled, due=360_000))
    listed = worth_listing(every)
    assert (len(every), len(listed)) == (3599, 12) and len(pictured_steps(listed)) <= 72
    (loss,) = (one for one in listed if one.lost)
    assert loss.step == 123_500 and loss.pictured[0][0] == 0
    assert listed[-1].step > 300_000


def test_the_page_pictures_the_evictions_of_any_memory(tmp_path):
    memory = {"strategy": "robomem.memory.shortcuts:RandomFrames", "capacity": 2}
    run = robomem.evaluate(
        "perfect-reader", memory=memory, tasks="25", episodes=1, videos=1, workers=1, out=tmp_path
    )
    (episode,) = inspect_run(run).episodes
    ended = {(frame, stop) for frame, _, stop in episode.chart.held if stop < episode.result.steps}
    assert ended and ended == {(frame, one.step) for one in episode.evictions for frame in one.left}
    assert pictured_steps(episode.listed_evictions) <= episode.thumbnails.keys()
    assert "in favour of" in (tmp_path / "report.html").read_text()
