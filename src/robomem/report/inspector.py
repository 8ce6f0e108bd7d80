"""The memory inspector: what a planner nominated, held, evicted and said."""

import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from robomem.agent.planner_session import PlannerCall
from robomem.data.dataset import reading
from robomem.evaluation.diagnosis import CAUSES, Diagnosis
from robomem.evaluation.evictions import Eviction, evictions, pictured_steps, worth_listing
from robomem.evaluation.key_calls import KeyCall, key_calls
from robomem.evaluation.results import EpisodeResult, Run
from robomem.evaluation.traces import Trace, TraceCue, trace_path
from robomem.evaluation.video_index import STEPS_PER_FRAME, VideoIndex
from robomem.evaluation.videos import CAPTION_HEIGHT
from robomem.memory.subtask_rules import Segment

_THUMBNAIL_HEIGHT = 96


@dataclass(frozen=True)
class MemoryChart:
    """All in steps. Its size follows the changes of memory, and not all that each call held."""

    windows: list[tuple[int, int]]  # a call, and its oldest recent frame
    held: list[tuple[int, int, int]]  # a frame, and from when to when it was recalled
    nominations: list[tuple[int, int]]  # a call, and a frame
    evidence: list[tuple[str, int, int, int]]  # its name, when it showed, and the decision
    decisions: list[int]


@dataclass(frozen=True)
class InspectedEpisode:
    result: EpisodeResult
    diagnosis: Diagnosis | None
    needed: list[Segment]
    said: list[Segment]
    cues: list[TraceCue]
    hues: dict[str, int]
    chart: MemoryChart
    key_calls: list[KeyCall]
    evictions: list[Eviction]
    listed_evictions: list[Eviction]
    thumbnails: dict[int, bytes]


@dataclass(frozen=True)
class Inspection:
    causes: list[tuple[str, int, str]]  # each that occurred, how often, and what it means
    failures: list[tuple[EpisodeResult, Diagnosis]]
    episodes: list[InspectedEpisode]  # those filmed, failures first
    mean_frames: float
    call_ms: list[float]  # the median and the 95th percentile


def inspect_run(run: Run) -> Inspection | None:
    """None unless the run has a planner's traces. They are read one at a time."""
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
        causes=[(cause, count, CAUSES[cause]) for cause, count in counts.most_common()],
        failures=failures,
        episodes=sorted(episodes, key=lambda episode: episode.result.success),
        mean_frames=float(np.mean(frames)),
        call_ms=(1000 * np.percentile(seconds, [50, 95])).tolist(),
    )


def _inspect(result: EpisodeResult, trace: Trace, video: Path) -> InspectedEpisode:
    ends = [*(step for step, _ in result.timeline), result.steps][1:]
    said = [Segment(text, at, end) for (at, text), end in zip(result.timeline, ends, strict=True)]
    labels = dict.fromkeys(segment.label for segment in [*trace.needed, *said])
    calls = key_calls(trace)
    evicted, index = evictions(trace), VideoIndex.of(video, result.steps)
    listed = worth_listing(evicted)
    pictured = {step for one in calls for step, _ in one.frames}
    # A long video of an earlier release may have skipped these.
    pictured |= {
        step
        for step in pictured_steps(listed)
        if index.steps[index.frame(step)] - step < STEPS_PER_FRAME
    }
    return InspectedEpisode(
        result=result,
        diagnosis=trace.diagnosis,
        needed=trace.needed,
        said=said,
        cues=trace.cues,
        hues={label: 137 * number % 360 for number, label in enumerate(labels, 1)},
        chart=_chart(trace, result.steps),
        key_calls=calls,
        evictions=evicted,
        listed_evictions=listed,
        thumbnails=_thumbnails(video, index, pictured),
    )


def _chart(trace: Trace, length: int) -> MemoryChart:
    return MemoryChart(
        windows=[(call.step, call.window[0]) for call in trace.calls if call.window],
        held=held_spans(trace.calls, length),
        nominations=[(call.step, frame) for call in trace.calls for frame in call.nominated],
        evidence=[
            (piece.name, start, stop, decision.step)
            for decision in trace.decisions
            for piece in decision.evidence
            for start, stop in piece.visible
        ],
        decisions=[decision.step for decision in trace.decisions],
    )


def held_spans(calls: Sequence[PlannerCall], length: int) -> list[tuple[int, int, int]]:
    """Each frame that was recalled, with the step at which that began and ended."""
    spans = []
    since: dict[int, int] = {}
    for call in calls:
        recalled = set(call.keyframes)
        spans += [(frame, since.pop(frame), call.step) for frame in since.keys() - recalled]
        since.update(dict.fromkeys(recalled - since.keys(), call.step))
    return sorted([*spans, *((frame, start, length) for frame, start in since.items())])


def _thumbnails(video: Path, index: VideoIndex, steps: set[int]) -> dict[int, bytes]:
    """Cut from the episode's video, so that a report needs no simulation."""
    steps_by_frame = defaultdict(list)
    for step in steps:
        steps_by_frame[index.frame(step)].append(step)
    pictures: dict[int, bytes] = {}
    with reading(video, av.FFmpegError), av.open(video.absolute()) as container:
        for number, frame in enumerate(container.decode(video=0)):
            if number in steps_by_frame:
                views = frame.to_image().crop((0, CAPTION_HEIGHT, frame.width, frame.height))
                size = views.width * _THUMBNAIL_HEIGHT // views.height, _THUMBNAIL_HEIGHT
                views.resize(size).save(jpeg := io.BytesIO(), "JPEG")
                pictures |= dict.fromkeys(steps_by_frame[number], jpeg.getvalue())
    return pictures
