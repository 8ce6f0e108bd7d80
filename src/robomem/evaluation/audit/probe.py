"""Stage a task's twins with the oracle, and measure its leaks and cues."""

import base64
import io
import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from PIL import Image
from pydantic import BaseModel

from robomem.core.conventions import CAMERA_KEYS, Array, Observation
from robomem.core.errors import RobomemError
from robomem.core.subtask import REST
from robomem.evaluation.audit.cues import CUE_IMAGE_SIZE, measure_cues
from robomem.evaluation.audit.leaks import Twin, choose_twins, cue_of, held_out_hits
from robomem.jobs.worker import heartbeat
from robomem.skills.executor import SkillsExecutor
from robomem.tasks.decisions import PlanStep
from robomem.tasks.env import TaskEnv

_PICTURE_SIZE = 224
_MOST_VARIANTS = 24  # in which cues are measured


class TwinTest(BaseModel):
    subtasks: tuple[str, str]
    observations: int
    hits: int  # at the decision
    hits_with_cue: int


class Probe(BaseModel):
    task: str
    chance_rate: float
    subtasks: float  # in the mean plan
    decision_share: float
    twins: list[TwinTest]
    least_cue_pixels: int | None  # None if the task has no lamp, drawn place or pour
    most_hidden_pixels: int
    picture: str  # a JPEG in base64: the first twin's two histories, each as cue then decision


def probe_task(env: TaskEnv, seeds: Sequence[int]) -> Probe:
    env.reset(seed=seeds[0], options={"cast": 0})  # one cast, so that only the history differs
    decisions = env.decisions
    # A twin that differs in what is hidden makes the clearest picture, so it goes first.
    twins = sorted(choose_twins(decisions), key=lambda t: t.first.position != t.second.position)
    last_needed = {m.variant: m.position for m in sorted(m for twin in twins for m in twin)}
    staged = {
        (number, seed): stage(env, number, seed, last)
        for number, last in last_needed.items()
        for seed in seeds
    }

    def pairs(twin: Twin) -> list[tuple[Observation, Observation]]:
        first, second = (
            [_observe(env, staged[moment.variant, seed][moment.position]) for seed in seeds]
            for moment in twin
        )
        heartbeat()
        return list(zip(first, second, strict=True))

    tests = [
        TwinTest(
            subtasks=(str(decisions.motion(twin.first)), str(decisions.motion(twin.second))),
            observations=2 * len(seeds),
            hits=held_out_hits(pairs(twin)),
            hits_with_cue=held_out_hits(pairs(cue_of(decisions, twin))),
        )
        for twin in twins
    ]
    picture = ""
    if twins:
        rows: list[tuple[PlanStep, PlanStep]] = list(
            zip(cue_of(decisions, twins[0]), twins[0], strict=True)
        )
        picture = _picture(
            env, [[staged[m.variant, seeds[0]][m.position][0] for m in row] for row in rows]
        )

    spread = list(enumerate(decisions.variants))[
        :: math.ceil(len(decisions.variants) / _MOST_VARIANTS)
    ]
    for number, variant in spread:
        seed = seeds[number % len(seeds)]
        staged[number, seed] = stage(env, number, seed, len(variant.plan) - 1)
    cues = []
    for (number, _), moments in staged.items():
        snapshots = [snapshot for snapshot, _ in moments]
        cues.append(
            measure_cues(env.sim, decisions.variants, decisions.variants[number], snapshots)
        )
        heartbeat()
    return Probe(
        task=env.task.id,
        chance_rate=env.dealer.chance_rate(),
        subtasks=fmean(len(variant.plan) for variant in decisions.variants),
        decision_share=decisions.share(),
        twins=tests,
        least_cue_pixels=min((pixels for shown, _ in cues for pixels in shown), default=None),
        most_hidden_pixels=max(hidden for _, hidden in cues),
        picture=picture,
    )


def stage(env: TaskEnv, variant: int, seed: int, last: int) -> list[tuple[Array, Observation]]:
    """The snapshot and sensor readings from which each subtask up to position `last` is decided.

    That is when the second at the rest pose is over or, for a `rest`, as soon as it falls due.
    """
    observation, _ = env.reset(seed=seed, options={"variant": variant, "cast": 0})
    executor = SkillsExecutor()
    executor.reset(env.sim, seed)
    moments: list[tuple[Array, Observation]] = []
    while len(moments) <= last:
        due = env.scorer.position == len(moments)
        if due and (env.episode.plan[len(moments)] == REST or executor.is_ready):
            moments.append((env.sim.snapshot(), observation))
            continue
        observation, _, _, _, ending = env.step(executor.act(str(env.next_subtask())))
        heartbeat()
        if ending:
            raise RobomemError(
                f"The oracle cannot stage task {env.task.id}, seed {seed}: it ends in "
                f"{ending['outcome']} at '{env.next_subtask()}'. {ending['reason']}"
            )
    return moments


def _observe(env: TaskEnv, moment: tuple[Array, Observation]) -> Observation:
    snapshot, readings = moment
    images = {
        CAMERA_KEYS[name]: env.sim.render(name, CUE_IMAGE_SIZE, snapshot)
        for name in env.sim.cameras.names
    }
    return readings | images


def _picture(env: TaskEnv, rows: list[list[Array]]) -> str:
    frames = [[env.sim.render("scene", _PICTURE_SIZE, one) for one in row] for row in rows]
    bordered = [
        [np.pad(f, ((2, 2), (2, 2), (0, 0)), constant_values=255) for f in row] for row in frames
    ]
    jpeg = io.BytesIO()
    Image.fromarray(np.vstack([np.hstack(row) for row in bordered])).save(jpeg, "jpeg", quality=85)
    return base64.b64encode(jpeg.getvalue()).decode()
