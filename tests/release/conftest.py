import shutil
import sys
from pathlib import Path

import pytest
from release.release_commands import SECOND


@pytest.fixture
def release():
    """The release whose files a test works on. Tests of the others override it."""
    return SECOND


@pytest.fixture(autouse=True)
def users_folder(release, tmp_path, monkeypatch):
    """Work in a copy of what a user of that release has on disk."""
    folder = shutil.copytree(Path(__file__).with_name(release), tmp_path / "files")
    for settings in folder.rglob("*.json"):
        settings.write_text(settings.read_text().replace("FILES", str(folder)))
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("mine", "my_policy", "my_robot"):
        sys.modules.pop(name, None)
