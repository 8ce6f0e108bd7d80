"""What the commands that read a dataset share."""

import sys
from collections.abc import Sequence
from pathlib import Path

from robomem.data.dataset import Dataset
from robomem.data.keyframes import SubtaskRule


def split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def warn_of_idle_rules(path: Path | None, dataset: Dataset, indices: Sequence[int]) -> None:
    """Rules match labels to the letter, so a stray space would lose keyframes unnoticed."""
    rules = SubtaskRule.read(path).rules.rules
    idle, example = list(rules), ""
    for index in indices:
        labels = sorted(set(dataset.episode(index).subtasks) - {""})
        example = example or next(iter(labels), "")
        idle = [each for each in idle if not any(map(each.matches, labels))]
        # The built-in file covers every task, so one of its rules in use is enough.
        if not idle or (path is None and len(idle) < len(rules)):
            return
    for each in idle if example else ():
        print(
            f"warning: the keyframe rule {each.pattern or each.exact or each.label!r} matches no "
            f"label. Labels here are like {example!r}; give a --rules file for them.",
            file=sys.stderr,
        )
