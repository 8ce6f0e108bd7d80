"""Film episodes afterwards, from their saved actions, so that the telling ones can be chosen."""

import io
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import RobomemError
from robomem.core.files import atomic_path
from robomem.evaluation.episode import CurrentEnv, play_actions
from robomem.evaluation.results import EpisodeResult, Run
from robomem.jobs.pool import run_jobs
from robomem.jobs.progress import track
from robomem.jobs.worker import JobFailure
from robomem.tasks.env import TaskEnv

SPEED = 3  # times real time
STEPS_PER_FRAME = 5
_FRAME_RATE = SPEED * CONTROL_HZ // STEPS_PER_FRAME
_VIEW_SIZE = 224
CAPTION_HEIGHT = 28


def video_time(step: int) -> float:
    """The second of a video at which it first shows a step or a later one."""
    return -(-step // STEPS_PER_FRAME) / _FRAME_RATE


def choose_episodes(run: Run, count: int) -> list[EpisodeResult]:
    """Failures first, spread over tasks and categories. Errors have tracebacks instead."""
    seen: Counter[object] = Counter()
    ranks = {}
    candidates = [result for result in run.results if not result.is_error]
    for result in candidates:
        task = (result.success, result.task)
        category = (result.success, seen[task], run.settings.tasks[result.task].category)
        ranks[result.key] = (result.success, seen[task], seen[category])
        seen.update([task, category])
    return sorted(candidates, key=lambda result: ranks[result.key])[:count]


def make_videos(run: Run, count: int, workers: int) -> list[str]:
    """Film those chosen episodes that have no video yet. Return a line for each that failed."""
    wanted = [one for one in choose_episodes(run, count) if not run.video_path(one).exists()]
    with closing(run_jobs(partial(_filmer, run), wanted, workers)) as finished:
        return [
            f"No video of task {result.task}, seed {result.seed}: {answer.reason}"
            for result, answer in track(finished, "videos", len(wanted))
            if isinstance(answer, JobFailure)
        ]


@contextmanager
def _filmer(run: Run) -> Iterator[Callable[[EpisodeResult], None]]:
    def film(result: EpisodeResult) -> None:
        video = _film(envs.of(run.settings.tasks[result.task]), run, result)
        with atomic_path(run.video_path(result)) as scratch:
            scratch.write_bytes(video)

    with closing(CurrentEnv(run.settings.max_steps)) as envs:
        yield film


def _film(env: TaskEnv, run: Run, result: EpisodeResult) -> bytes:
    video, cameras = io.BytesIO(), env.sim.cameras.names
    with av.open(video, "w", format="mp4") as container:
        stream = container.add_stream("libx264", _FRAME_RATE, {"crf": "26", "preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = len(cameras) * _VIEW_SIZE, _VIEW_SIZE + CAPTION_HEIGHT
        stream.pix_fmt, stream.thread_count = "yuv420p", 1

        def watch(ended: bool) -> None:
            if ended or env.steps % STEPS_PER_FRAME == 0:
                views = np.hstack([env.sim.render(camera, _VIEW_SIZE) for camera in cameras])
                caption = result.outcome.replace("_", " ") if ended else _caption(env, result)
                # On top, where a player's controls do not cover it.
                frame = np.vstack([_caption_strip(caption, env.steps, stream.width), views])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))

        again = play_actions(env, result.seed, run.load_actions(result), watch)
        container.mux(stream.encode())
    if again.state_digest != result.state_digest:
        raise RobomemError("its actions no longer lead to the same end. See `robomem replay`.")
    return video.getvalue()


def _caption(env: TaskEnv, result: EpisodeResult) -> str:
    begun = bisect_right(result.timeline, env.steps, key=lambda change: change[0])
    subtask = result.timeline[begun - 1][1] if begun else ""
    return " ".join(subtask.split())[:80] or f"needed: {env.next_subtask()}"


def _caption_strip(caption: str, step: int, width: int) -> np.ndarray:
    strip = Image.new("RGB", (width, CAPTION_HEIGHT), "#15171b")
    draw, middle = ImageDraw.Draw(strip), CAPTION_HEIGHT // 2
    draw.text((8, middle), caption, "white", _font(), anchor="lm")
    draw.rectangle((width - 52, 0, width, CAPTION_HEIGHT), "#15171b")
    draw.text((width - 8, middle), str(step), "#9aa1ad", _font(), anchor="rm")
    return np.asarray(strip)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(15)
