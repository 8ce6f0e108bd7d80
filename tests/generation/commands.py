import json
from pathlib import Path

SHORT_TASK = Path(__file__).with_name("short_task.yaml")


def generate_arguments(out, *options, tasks=SHORT_TASK, workers=1):
    arguments = ["generate", "--tasks", tasks, "--workers", workers, "--out", out, *options]
    return [str(argument) for argument in arguments]


def summary_of(store):
    return json.loads((store / "summary.json").read_text())
