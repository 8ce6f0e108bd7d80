"""The memory inspector: what a learned planner nominated, held and said."""

import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import av
import numpy as np

from robomem.agent.planner_session import PlannerCall
from robomem.data.dataset import reading
from robomem.data.episode import MemoryDecision
from robomem.evaluation.diagnosis import Cause, Diagnosis, missing_evidence
from robomem.evaluation.results import EpisodeResult, Run
from robomem.evaluation.traces import Trace, trace_path
from robomem.evaluation.videos import CAPTION_HEIGHT, STEPS_PER_FRAME
from robomem.memory.subtask_rules import Segment

_THUMBNAIL_HEIGHT = 96


@dataclass(frozen=True)
class CallView:
    """A call worth a closer look: at a memory decision, or the one that a failure is put on."""

    call: PlannerCall
    due: str
    missing: list[str]
    frames: list[tuple[int, bool]]  # each step shown, and whether it holds evidence


@dataclass(frozen=True)
class InspectedEpisode:
    result: EpisodeResult
    trace: Trace
    said: list[Segment]
    hues: dict[str, int]
    moments: list[CallView]
    thumbnails: dict[int, bytes]


@dataclass(frozen=True)
class Inspection:
    causes: dict[str, int]
    failures: list[tuple[EpisodeResult, Diagnosis]]
    episodes: list[InspectedEpisode]  # those filmed, failures first
    mean_frames: float
    call_ms: list[float]  # the median and the 95th percentile


def inspect_run(run: Run) -> Inspection | None:
    """None unless the run's policy is a learned planner. Traces are read one at a time."""
    failures, episodes = [], []
    frames, seconds = list[int](), list[float]()
    for result in run.results:
        if (path := trace_path(run, result)).exists():
            trace = Trace.read(path)
            frames += [len(call.keyframes) + len(call.window) for call in trace.calls]
            seconds += [call.seconds for call in trace.calls]
            if trace.diagnosis:
                failures.append((result, trace.diagnosis))
            if trace.calls and run.video_path(result).exists():
                episodes.append(_inspect(result, trace, run.video_path(result)))
    if not frames:
        return None
    counts = Counter(diagnosis.cause for _, diagnosis in failures)
    return Inspection(
        causes={cause: counts[cause] for cause in get_args(Cause)},
        failures=failures,
        episodes=sorted(episodes, key=lambda episode: episode.result.success),
        mean_frames=float(np.mean(frames)),
        call_ms=(1000 * np.percentile(seconds, [50, 95])).tolist(),
    )


def _inspect(result: EpisodeResult, trace: Trace, video: Path) -> InspectedEpisode:
    ends = [step for step, _ in result.timeline[1:]] + [result.steps]
    said = [Segment(text, at, end) for (at, text), end in zip(result.timeline, ends, strict=True)]
    labels = dict.fromkeys(segment.label for segment in [*trace.needed, *said])

    decisions: dict[int, MemoryDecision | None] = {}
    if trace.diagnosis:
        decisions[trace.diagnosis.step] = None
    for decision in trace.decisions:
        later = (call.step for call in trace.calls if call.step >= decision.step)
        decisions[next(later, trace.calls[-1].step)] = decision
    moments = [
        _moment(call, decisions[call.step], trace) for call in trace.calls if call.step in decisions
    ]
    return InspectedEpisode(
        result=result,
        trace=trace,
        said=said,
        hues={label: 137 * number % 360 for number, label in enumerate(labels, 1)},
        moments=moments,
        thumbnails=_thumbnails(video, {step for one in moments for step, _ in one.frames}),
    )


def _moment(call: PlannerCall, decision: MemoryDecision | None, trace: Trace) -> CallView:
    evidence = decision.evidence if decision else ()
    needed = next(label for label, _, stop in trace.needed if call.step < stop)
    return CallView(
        call=call,
        due=decision.subtask if decision else needed,
        missing=missing_evidence(decision, call) if decision else [],
        frames=[
            (step, any(piece.shown_in(step) for piece in evidence))
            for step in (*call.keyframes, *call.window)
        ],
    )


def _thumbnails(video: Path, steps: set[int]) -> dict[int, bytes]:
    """Cut from the episode's video, so that a report needs no simulation."""
    pictures = {}
    with reading(video, av.FFmpegError), av.open(video.absolute()) as container:
        for number, frame in enumerate(container.decode(video=0)):
            for step in (step for step in steps if step // STEPS_PER_FRAME == number):
                views = frame.to_image().crop((0, CAPTION_HEIGHT, frame.width, frame.height))
                views.resize(
                    (views.width * _THUMBNAIL_HEIGHT // views.height, _THUMBNAIL_HEIGHT)
                ).save(jpeg := io.BytesIO(), "JPEG")
                pictures[step] = jpeg.getvalue()
    return pictures
