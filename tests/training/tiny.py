"""A tiny planner, trained by the real command."""

import json

from robomem.cli.main import main

SCHEDULE = {"steps": 12, "batch_size": 8, "save_every": 4}
TINY = {
    "architecture": {"image_size": 32, "width": 16, "channels": 16},
    "encoder": SCHEDULE,
    "memory_alone": SCHEDULE | {"steps": 3, "batch_size": 2},
    "planner": SCHEDULE,
    "validation_episodes": 0,
}


def robomem(*arguments):
    return main([str(argument) for argument in arguments])


def train(workspace, recipe, out, *options, data="demos", **changes):
    file = out.with_suffix(".yaml")
    file.write_text(json.dumps({"planner": SCHEDULE} | changes))
    places = ["--changes", file, "--cache", workspace / "cache", "--out", out, "--workers", 1]
    named = ["--recipe", recipe] if recipe else []
    return robomem("train", "planner", workspace / data, *named, *places, *options)
