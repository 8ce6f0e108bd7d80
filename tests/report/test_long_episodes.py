"""A short episode stands in for an hour's, under a lower threshold."""

from contextlib import closing

import av
import pytest

import robomem
from robomem.agent.planner_session import PlannerCall
from robomem.data.episode import Evidence, MemoryDecision
from robomem.evaluation import video_index, videos
from robomem.evaluation.key_calls import key_calls
from robomem.evaluation.traces import Trace, trace_path
from robomem.evaluation.video_index import VideoIndex
from robomem.report.inspector import held_spans, inspect_run
from robomem.tasks.env import TaskEnv


def call(step, keyframes):
    return PlannerCall(step, "wait", keyframes, [step], [], 0.0)


def test_a_long_video_keeps_cues_decisions_and_the_frames_held(tmp_path, monkeypatch):
    monkeypatch.setattr(video_index, "LONG_EPISODE_STEPS", 100)
    monkeypatch.setattr(video_index, "_HURRIED_FRAMES", 4)
    monkeypatch.setattr(videos, "VIEW_SIZE", 64)
    options = {"dials": {"delay": 30, "load": 1}, "episodes": 1, "videos": 0, "workers": 1}
    run = robomem.evaluate(
        "perfect-reader", memory="uniform", tasks="where", out=tmp_path, **options
    )
    (result,) = run.episodes
    with closing(TaskEnv(run.settings.tasks["where"], cameras=False)) as env:
        videos._film(env, run, result)

    index, trace = VideoIndex.of(run.video_path(result), 0), Trace.read(trace_path(run, result))
    with av.open(run.video_path(result)) as video:
        assert video.streams.video[0].frames == len(index.steps)
    assert index.hurries and index.steps[-1] == result.steps
    (cue,) = (cue for cue in trace.cues if not cue.is_distractor)
    (decision,) = trace.decisions
    assert [event.kind for event in index.events] == ["cue", "decision"]
    watched = [*range(cue.start, cue.stop), *range(decision.step, result.steps)]
    assert {step for step in watched if step % 5 == 0} <= set(index.steps)

    (episode,) = inspect_run(run).episodes
    held = episode.key_calls[-1].call.keyframes
    assert len(held) == 8 and set(held) <= set(index.steps) & episode.thumbnails.keys()
    assert index.steps[index.frame(held[3])] == held[3]


def test_a_frame_is_one_line_for_as_long_as_it_is_recalled():
    calls = [call(20, [0]), call(40, [0, 10]), call(60, [10]), call(80, [0, 10])]
    assert held_spans(calls, 100) == [(0, 20, 60), (0, 80, 100), (10, 40, 100)]


@pytest.mark.parametrize("frames", [41, 7200])
def test_of_very_many_frames_the_evidence_is_still_pictured(frames):
    decision = MemoryDecision(frames, "open box", (Evidence("cue", ((17, 18),)),))
    (key,) = key_calls(Trace(calls=[call(frames, list(range(frames)))], decisions=[decision]))
    assert (17, True) in key.frames and (frames, False) in key.frames
    assert len(key.frames) <= 40 and len(key.frames) + key.left_out == frames + 1
