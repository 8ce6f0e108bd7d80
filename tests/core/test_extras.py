import tomllib
from pathlib import Path

import pytest

from robomem.core import extras
from robomem.core.errors import RobomemError


def test_a_transformers_older_than_the_pin_is_refused(monkeypatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    (pin,) = (one for one in project["optional-dependencies"]["vlm"] if "transformers" in one)
    oldest = pin.removeprefix("transformers>=")
    monkeypatch.setattr(extras, "missing_packages", lambda extra: [])
    for installed in (f"{oldest}.0.dev0", "10.0.0"):
        monkeypatch.setattr(extras, "version", lambda name, text=installed: text)
        extras.require_extra("vlm", "A model")
    monkeypatch.setattr(extras, "version", lambda name: "5.5.4")
    extras.require_extra("learn", "A model")
    with pytest.raises(RobomemError, match=f"{oldest} or later, and 5.5.4 is installed"):
        extras.require_extra("vlm", "A model")
