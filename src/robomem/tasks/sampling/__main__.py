"""`python -m robomem.tasks.sampling` writes the files of the suite `novel`."""

import json

import yaml

from robomem.tasks.registration import SUITES_FOLDER
from robomem.tasks.sampling.sampler import novel_tasks

_HEADER = "# Made by `python -m robomem.tasks.sampling`. Its wording is model-written.\n"

for task in novel_tasks():
    plain = json.loads(json.dumps(task))  # or lists that are shared would become YAML anchors
    scene = {key: plain.pop(key) for key in list(plain)[: list(plain).index("instructions")]}
    text = yaml.safe_dump(scene, sort_keys=False, default_flow_style=None, width=100)
    text += yaml.safe_dump(plain, sort_keys=False, width=96)
    (SUITES_FOLDER / "novel" / f"{task['id']}.yaml").write_text(_HEADER + text, encoding="utf-8")
