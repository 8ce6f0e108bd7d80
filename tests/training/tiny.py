"""A tiny planner, trained by the real command."""

import json

from robomem.cli.main import main

SCHEDULE = {"steps": 12, "batch_size": 8, "save_every": 4}
ARCHITECTURE = {"image_size": 32, "channels": 4, "features": 8, "width": 16, "layers": 1}
FROM_NOTHING = {"architecture": ARCHITECTURE, "encoder": SCHEDULE, "encoder_frames": 24}


def robomem(*arguments):
    return main([str(argument) for argument in arguments])


def train(workspace, recipe, out, *options, data="demos", **changes):
    file = out.with_suffix(".yaml")
    file.write_text(json.dumps({"planner": SCHEDULE} | changes))
    places = ["--changes", file, "--cache", workspace / "cache", "--out", out]
    return robomem("train", "planner", workspace / data, "--recipe", recipe, *places, *options)
