"""Applying keyframe rules to a dataset, and measuring how much evidence they keep."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TextIO

from robomem.core.errors import InputError
from robomem.core.files import atomic_path
from robomem.data.dataset import Dataset, sound_episodes
from robomem.data.episode import Episode
from robomem.data.keyframes import KeyframeRule, RuleDoesNotApplyError, keeps_evidence
from robomem.jobs.progress import track


@dataclass
class RuleScore:
    """One rule's totals over the episodes that it applies to."""

    episodes: int = 0
    keyframes: int = 0
    decisions: int = 0
    decisions_kept: int = 0
    skipped: int = 0
    why_skipped: str = ""

    def count(self, episode: Episode, keyframes: Sequence[int]) -> None:
        self.episodes += 1
        self.keyframes += len(keyframes)
        # The others rest on what has not happened yet, so any rule would score on them.
        decisions = [decision for decision in episode.decisions if decision.evidence]
        self.decisions += len(decisions)
        self.decisions_kept += sum(keeps_evidence(keyframes, decision) for decision in decisions)


def score_rules(
    dataset: Dataset,
    indices: Sequence[int],
    rules: Mapping[str, KeyframeRule],
    out: Path | None = None,
    skip_bad: bool = False,
) -> dict[str, RuleScore]:
    """Score each rule. With `out`, a new file, also write a JSON line for each episode."""
    scores = {name: RuleScore() for name in rules}

    def apply(index: int) -> None:
        episode = dataset.episode(index)
        keyframes = {}
        for name, rule in rules.items():
            try:
                keyframes[name] = rule(episode, dataset.fps)
            except RuleDoesNotApplyError as error:
                scores[name].skipped += 1
                scores[name].why_skipped = scores[name].why_skipped or str(error)
        for name, steps in keyframes.items():
            scores[name].count(episode, steps)
        if file:
            file.write(json.dumps(_record(index, episode, keyframes)) + "\n")

    with _new_file(out) as file:
        sound_episodes(track(indices, "Annotating", len(indices)), apply, skip_bad)
        if not any(score.episodes for score in scores.values()):
            raise InputError(" ".join(dict.fromkeys(s.why_skipped for s in scores.values())))
    return scores


def _record(index: int, episode: Episode, keyframes: dict[str, list[int]]) -> dict[str, Any]:
    return {
        "episode": index,
        "task": episode.task,
        "seed": episode.seed,
        "steps": len(episode),
        "segments": [segment._asdict() for segment in episode.segments],
        "keyframes": keyframes,
        "decisions": [asdict(decision) for decision in episode.decisions],
    }


@contextmanager
def _new_file(path: Path | None) -> Iterator[TextIO | None]:
    if path is None:
        yield None
        return
    if path.exists():
        raise InputError(f"{path} exists. Give --out the name of a new file.")
    try:
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
