"""The audit of a split: under its looks, cues show, hidden things do not, and no look tells.

Things are measured by drawing a moment with and without them, so that a cue must differ from
what is behind it, and a hidden item's shadow counts against it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from robomem.core.conventions import Array
from robomem.jobs.worker import heartbeat
from robomem.sim.looks.look import Look
from robomem.sim.simulation import Simulation
from robomem.tasks.env import TaskEnv

IMAGE_SIZE = 96
LEAST_CONTRAST = 16  # of 255, in some channel
_TELLING_SEEDS, _SHUFFLES = 100, 4000


class Moment(NamedTuple):
    """A snapshot, and by name the items, lamps' places and switched geoms that matter in it."""

    snapshot: Array
    cues: Sequence[str]  # each must show
    hidden: Sequence[str]  # none may


class LookProbe(BaseModel):
    looks: int
    least_cue_pixels: int | None
    most_hidden_pixels: int
    p_value: float  # of the strongest tie between a look and a hidden variable, if by chance

    def problems(self, least_cue_pixels: int, significance: float) -> list[str]:
        faint = self.least_cue_pixels is not None and self.least_cue_pixels < least_cue_pixels
        checks = {
            f"under some look a cue changes under {least_cue_pixels} pixels": faint,
            "under some look something hidden shows, or its shadow": self.most_hidden_pixels > 0,
            "the look tells what is hidden": self.p_value < significance,
        }
        return [problem for problem, found in checks.items() if found]


def probe_looks(env: TaskEnv, moments: Sequence[Moment], seeds: Sequence[int]) -> LookProbe:
    """Draw every moment under the look of every seed. It resets the environment."""
    looks = dict.fromkeys(env.conditions.look(env.task.id, seed) for seed in seeds)
    shown, most_hidden = [], 0
    for look in looks:
        env.sim.cameras.look = look
        for snapshot, cues, hidden in moments:
            for cue in cues:
                shown.append(max(_changed_pixels(env.sim, snapshot, [cue], LEAST_CONTRAST)))
            if hidden:
                most_hidden = max(most_hidden, sum(_changed_pixels(env.sim, snapshot, hidden, 1)))
            heartbeat()
    return LookProbe(
        looks=len(looks),
        least_cue_pixels=min(shown, default=None),
        most_hidden_pixels=most_hidden,
        p_value=tie_p_value(*_draws(env, seeds[0])) if len(looks) > 1 else 1.0,
    )


def tie_p_value(looks: Sequence[Look], hidden: Sequence[dict[str, str]]) -> float:
    """A permutation test of the largest correlation between a look's part and a hidden value."""
    parts, answers = _table([asdict(look) for look in looks]), _table(hidden)
    if not parts.size or not answers.size:
        return 1.0
    rng, found = np.random.default_rng(0), np.abs(parts.T @ answers).max()
    shuffled = (np.abs(parts.T @ rng.permutation(answers)).max() for _ in range(_SHUFFLES))
    return (1 + sum(bool(tie >= found - 1e-9) for tie in shuffled)) / (1 + _SHUFFLES)


def _changed_pixels(
    sim: Simulation, snapshot: Array, things: Sequence[str], contrast: int
) -> list[int]:
    """For each camera, the pixels that taking these things away changes by this much."""
    before, after = (
        np.array([sim.render(camera, IMAGE_SIZE, posed) for camera in sim.cameras.names], int)
        for posed in (snapshot, sim.without(snapshot, things))
    )
    return list((np.abs(before - after).max(axis=3) >= contrast).sum(axis=(1, 2)).tolist())


def _draws(env: TaskEnv, first_seed: int) -> tuple[list[Look], list[dict[str, str]]]:
    looks, hidden = [], []
    for seed in range(first_seed, first_seed + _TELLING_SEEDS):
        env.reset(seed=seed)
        looks.append(env.sim.cameras.look)
        hidden.append(dict(env.episode.hidden))
        heartbeat()
    return looks, hidden


def _table(records: Sequence[dict[str, Any]]) -> Array:
    """A row for each record, and a standardised column for each number and name that varies."""
    rows = [dict(_flattened(record)) for record in records]
    columns = sorted(set().union(*rows))
    table = np.array([[row.get(column, 0.0) for column in columns] for row in rows])
    table = table[:, np.ptp(table, axis=0) > 0]
    return np.asarray((table - table.mean(axis=0)) / table.std(axis=0))


def _flattened(value: Any, path: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(part, f"{path}.{key}")
    elif isinstance(value, tuple):  # of props
        yield path, len(value)
        yield from ((f"{path}.{prop['kind']}", 1) for prop in value)
    elif isinstance(value, int | float):
        yield path, value
    else:
        yield f"{path}={value}", 1
