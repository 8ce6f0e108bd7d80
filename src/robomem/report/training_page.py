"""The loss curves of a training run."""

from collections import defaultdict
from pathlib import Path

from robomem.jobs.folder import OutputFolder
from robomem.report.pages import write_page

CURVES_FILE = "losses.html"


def write_training_page(folder: OutputFolder, recipe: str) -> Path:
    stages: dict[str, dict[str, list[tuple[int, float]]]] = defaultdict(lambda: defaultdict(list))
    for line in folder.records():
        for name, value in line["figures"].items():
            stages[line["stage"]][name].append((line["step"], value))
    write_page(folder.path / CURVES_FILE, "training.html", recipe=recipe, stages=stages)
    return folder.path / CURVES_FILE
