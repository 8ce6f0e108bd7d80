"""All but the test of newer weights must pass against the first release: see write_files.py."""

import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    """Work in a copy of what a user of robomem 0.1.0 has on disk."""
    folder = shutil.copytree(Path(__file__).with_name("files"), tmp_path / "files")
    for settings in folder.glob("*/settings.json"):
        settings.write_text(settings.read_text().replace("FILES", str(folder)))
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("my_policy", "my_robot"):
        sys.modules.pop(name, None)
