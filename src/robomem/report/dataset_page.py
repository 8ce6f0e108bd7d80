"""A store's summary page: totals, lengths, categories, and a strip of keyframes for each task."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image as Pillow

from robomem.data.episode import Episode
from robomem.data.keyframes import SubtaskRule
from robomem.data.store import Store
from robomem.report.pages import write_page
from robomem.tasks.dials import format_dials

PAGE_FILE = "index.html"
_IMAGE_SIZE = 160
_HISTOGRAM_BINS = 24
_LONGEST_STRIP = 24
_MOST_STRIPS = 30  # each takes a scene to be built, and a few hundred kilobytes


@dataclass(frozen=True)
class _Keyframe:
    seconds: float
    subtask: str
    evidence: bool
    jpeg: bytes


def write_dataset_page(root: Path, summary: dict[str, Any]) -> Path:
    """`summary` is the store's summary.json."""
    with closing(Store(root, _IMAGE_SIZE)) as store:
        lengths: dict[str, list[int]] = defaultdict(list)
        decisions: Counter[str] = Counter()
        for episode in store:
            lengths[episode.task].append(len(episode))
            decisions[episode.task] += len(episode.decisions)
        tasks: list[dict[str, Any]] = []
        for index in store.select(episodes=1):
            episode = store.episode(index)
            tasks.append(
                {
                    "id": episode.task,
                    "title": episode.title,
                    "seed": episode.seed,
                    "instruction": episode.instruction,
                    "category": episode.category,
                    "lengths": lengths[episode.task],
                    "decisions": decisions[episode.task] / len(lengths[episode.task]),
                    "dials": format_dials(store.task(episode.task).dial_values),
                    "totals": summary["tasks"][episode.task],
                    "strip": _strip(store, index, episode) if len(tasks) < _MOST_STRIPS else [],
                }
            )
    every_length = [length for task in lengths.values() for length in task]
    counts, edges = np.histogram(every_length, min(_HISTOGRAM_BINS, len(set(every_length))))
    write_page(
        root / PAGE_FILE,
        "dataset.html",
        name=root.resolve().name,
        summary=summary,
        fps=store.fps,
        conditions=store.conditions,
        tasks=tasks,
        counts=counts.tolist(),
        edges=edges.round().astype(int).tolist(),
    )
    return root / PAGE_FILE


def _strip(store: Store, index: int, episode: Episode) -> list[_Keyframe]:
    steps = SubtaskRule.read()(episode, store.fps)
    evidence = {
        step
        for step in steps
        for decision in episode.decisions
        if step <= decision.step and any(piece.shown_in(step) for piece in decision.evidence)
    }
    spacing = 1 + len(steps) // _LONGEST_STRIP
    steps = sorted({*steps[::spacing], *sorted(evidence)[:_LONGEST_STRIP]})
    views = zip(*(store.frames(index, camera, steps) for camera in store.cameras), strict=True)
    strip = []
    for step, images in zip(steps, views, strict=True):
        jpeg = BytesIO()
        Pillow.fromarray(np.concatenate(images)).save(jpeg, "jpeg", quality=80)
        label = episode.subtasks[step]
        strip.append(_Keyframe(step / store.fps, label, step in evidence, jpeg.getvalue()))
    return strip
