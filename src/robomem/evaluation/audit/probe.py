"""Play a task's twins with the oracle, and measure its leaks and cues."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TypeAlias

import numpy as np
from PIL import Image
from pydantic import BaseModel

from robomem.core.conventions import Array, Observation
from robomem.core.observations import observation_key
from robomem.evaluation.audit.adversaries import ADVERSARIES
from robomem.evaluation.audit.cues import CUE_IMAGE_SIZE, cue_moments, measure_cues
from robomem.evaluation.audit.decision_points import FIXED_DRAWS, DecisionPoint, decision_points
from robomem.evaluation.audit.leaks import Twin, choose_twins, cue_of, held_out_hits
from robomem.evaluation.audit.looks import LookProbe, probe_looks
from robomem.jobs.worker import heartbeat
from robomem.tasks.decisions import Decisions
from robomem.tasks.env import TaskEnv

_PICTURE_SIZE = 224
_MOST_VARIANTS, _MOST_SAMPLED_VARIANTS = 24, 2  # that are played whole, to measure their cues
_MOST_LOOK_MOMENTS = 40

_Episodes: TypeAlias = Mapping[tuple[int, int], list[DecisionPoint]]  # by variant and seed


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
    least_cue_pixels: int | None  # None if the task has no lamp, drawn place, pour or shown item
    most_hidden_pixels: int
    picture: str  # a JPEG in base64: the first twin's two histories, each as cue then decision
    beaten_by: list[str] = []  # the adversaries whose trick works
    looks: LookProbe | None = None  # unless under the standard look at fast detail


def probe_task(env: TaskEnv, seeds: Sequence[int]) -> Probe:
    env.reset(seed=seeds[0], options=FIXED_DRAWS)
    decisions, variants = env.decisions, env.decisions.variants
    # A twin that differs in what is hidden makes the clearest picture, so it goes first.
    twins = choose_twins(decisions, among_all=env.sampler.lists_variants)
    twins.sort(key=lambda twin: twin.first.position != twin.second.position)
    last_needed = {m.variant: m.position for m in sorted(m for twin in twins for m in twin)}
    played = {
        (number, seed): decision_points(env, number, seed, last)
        for number, last in last_needed.items()
        for seed in seeds
    }
    most = _MOST_VARIANTS if env.sampler.lists_variants else _MOST_SAMPLED_VARIANTS
    whole = [
        (number, seeds[number % len(seeds)])
        for number in range(0, len(variants), math.ceil(len(variants) / most))
    ]
    for number, seed in whole:
        played[number, seed] = decision_points(env, number, seed, len(variants[number].plan) - 1)
    beaten_by = [name for name, trick in ADVERSARIES.items() if trick(env, seeds[0])]
    env.reset(seed=seeds[0], options=FIXED_DRAWS)

    # A linear classifier is a fair test only within one look.
    env.sim.cameras.look = env.conditions.look(env.task.id, seeds[0])
    cues = []
    for (number, _), moments in played.items():
        cues.append(measure_cues(env.sim, variants, variants[number], _snapshots(moments)))
        heartbeat()
    return Probe(
        task=env.task.id,
        chance_rate=env.sampler.chance_rate(),
        subtasks=fmean(len(variant.plan) for variant in variants),
        decision_share=decisions.share(),
        twins=[_test_twin(env, played, twin, seeds) for twin in twins],
        least_cue_pixels=min((pixels for shown, _ in cues for pixels in shown), default=None),
        most_hidden_pixels=max(hidden for _, hidden in cues),
        picture=_picture(env, played, twins[0], seeds[0]) if twins else "",
        beaten_by=beaten_by,
        looks=_probe_looks(env, decisions, {key: played[key] for key in whole}, seeds),
    )


def _snapshots(moments: Sequence[DecisionPoint]) -> list[Array | None]:
    return [moment.snapshot if moment.matches_the_plan else None for moment in moments]


def _test_twin(env: TaskEnv, played: _Episodes, twin: Twin, seeds: Sequence[int]) -> TwinTest:
    def hits(pair: Twin) -> int:
        first, second = (
            [_observe(env, played[moment.variant, seed][moment.position]) for seed in seeds]
            for moment in pair
        )
        heartbeat()
        return held_out_hits(list(zip(first, second, strict=True)))

    decisions = env.decisions
    return TwinTest(
        subtasks=(str(decisions.motion(twin.first)), str(decisions.motion(twin.second))),
        observations=2 * len(seeds),
        hits=hits(twin),
        hits_with_cue=hits(cue_of(decisions, twin)),
    )


def _probe_looks(
    env: TaskEnv, decisions: Decisions, played: _Episodes, seeds: Sequence[int]
) -> LookProbe | None:
    """Each moment is drawn under every look, so only a spread of them is taken: cues first."""
    if env.conditions.is_plain:
        return None
    variants = decisions.variants
    moments = [
        moment
        for (number, _), episode in played.items()
        for moment in cue_moments(variants, variants[number], _snapshots(episode))
    ]
    with_cues = [moment for moment in moments if moment.cues]
    others = [moment for moment in moments if moment.hidden and not moment.cues]
    spread = [
        moment
        for group in filter(None, (with_cues, others))
        for moment in group[:: math.ceil(2 * len(group) / _MOST_LOOK_MOMENTS)]
    ]
    return probe_looks(env, spread, seeds)


def _observe(env: TaskEnv, moment: DecisionPoint) -> Observation:
    images = {
        observation_key(name): env.sim.render(name, CUE_IMAGE_SIZE, moment.snapshot)
        for name in env.sim.cameras.names
    }
    return moment.readings | images


def _picture(env: TaskEnv, played: _Episodes, twin: Twin, seed: int) -> str:
    def frame(variant: int, position: int) -> np.ndarray:
        image = env.sim.render("scene", _PICTURE_SIZE, played[variant, seed][position].snapshot)
        return np.pad(image, ((2, 2), (2, 2), (0, 0)), constant_values=255)

    rows = zip(cue_of(env.decisions, twin), twin, strict=True)
    pixels = np.vstack([np.hstack([frame(*moment) for moment in row]) for row in rows])
    jpeg = io.BytesIO()
    Image.fromarray(pixels).save(jpeg, "jpeg", quality=85)
    return base64.b64encode(jpeg.getvalue()).decode()
