import os
import subprocess
from pathlib import Path

import pytest
import yaml

import robomem

ROOT = Path(__file__).parents[2]
STAND_INS = {
    "dpkg-query": 'case "$*" in *chromium) echo installed ;; *) exit 1 ;; esac',
    "apt-get": 'echo "$*" >> apt.log',
    "sudo": '[ "$MAY_SUDO" ] && shift && exec "$@"',
    "id": 'echo "$USER_ID"',
    "python3": "true",
}


def test_the_citation_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == robomem.__version__


@pytest.mark.parametrize(("user", "may_sudo"), [("0", ""), ("1000", "yes"), ("1000", "")])
def test_missing_packages_are_installed_or_named_in_one_line(tmp_path, user, may_sudo):
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "USER_ID": user, "MAY_SUDO": may_sudo}
    command = [ROOT / ".ci/system-packages", "chromium-driver", "chromium"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    install = "install -y --no-install-recommends chromium-driver"
    if user == "0" or may_sudo:
        assert done.returncode == 0
        assert (tmp_path / "apt.log").read_text() == f"update -qq\n{install} -qq\n"
    else:
        assert done.returncode == 1 and not (tmp_path / "apt.log").exists()
        assert done.stderr.endswith(f"\n    sudo apt-get update && sudo apt-get {install}\n")
