"""Opening what someone sent runs none of their code, unless the user names the script."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

import robomem
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.tasks import trust
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv
from robomem.tasks.scene import simulation_for_snapshots
from robomem.tasks.scripts.loading import script_class

PINNED = Path(__file__).parents[1] / "release" / "502ba0f"


@pytest.fixture(autouse=True)
def nothing_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv(trust.TRUSTED_SCRIPTS, "")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sent(tmp_path):
    """A run whose stored script leaves a file behind if it is ever run."""
    run = shutil.copytree(PINNED / "runs" / "script", tmp_path / "sent")
    (run / "shown.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    settings = json.loads((run / "settings.json").read_text())
    for task in settings["tasks"].values():
        task["script"] = f"{run / 'shown.py'}:{task['script'].rpartition(':')[2]}"
    settings["conditions"] = {"split": "light"}  # so that the report draws the scene
    (run / "settings.json").write_text(json.dumps(settings))
    yield run
    assert not (tmp_path / "ran").exists()


def stored_task(run):
    (task,) = robomem.load_run(run).settings.tasks.values()
    return task


def test_a_report_is_written_without_the_script_and_says_how_to_name_it(sent):
    assert main(["report", str(sent)]) == 0
    assert "--script shown.py" in (sent / "report.html").read_text()
    assert main(["report", str(sent), "--script", str(PINNED / "shown.py")]) == 0
    assert "No picture" not in (sent / "report.html").read_text()


def test_a_replay_needs_the_users_own_copy(sent, capsys):
    assert main(["replay", str(sent)]) == 2
    assert "--script shown.py" in capsys.readouterr().err
    assert main(["replay", str(sent), "--workers", "1", "--script", str(PINNED / "shown.py")]) == 0


def test_a_stored_module_is_not_imported(sent):
    stored = Task.model_validate(stored_task(sent).model_dump() | {"script": "this:Zen"})
    with pytest.raises(InputError, match=r"trust_script\('this'\)"):
        TaskEnv(stored)


def test_a_task_files_script_is_trusted_in_a_worker_and_not_once_stored(monkeypatch):
    task = Task.from_file(PINNED / "shown.yaml")
    monkeypatch.setattr(trust, "_in_task_files", set())  # as in another process
    assert script_class(pickle.loads(pickle.dumps(task))).__name__ != "Script"
    with pytest.raises(trust.UntrustedScriptError):
        script_class(Task.model_validate(task.model_dump()))


def test_a_scene_is_drawn_without_the_script(sent):
    with TaskEnv(PINNED / "shown.yaml", cameras=False) as env:
        env.reset(seed=0)
        snapshot, frame = env.sim.snapshot(), env.sim.render("scene", 32)
    scene = simulation_for_snapshots(stored_task(sent), "full", len(snapshot))
    assert (scene.render("scene", 32, snapshot) == frame).all()
    scene.close()


def test_a_script_that_was_edited_is_run_again(tmp_path):
    shutil.copy(PINNED / "shown.yaml", tmp_path)
    for rules in ("Old.", "New."):
        (tmp_path / "shown.py").write_text(
            f"{(PINNED / 'shown.py').read_text()}    rules = {rules!r}"
        )
        assert script_class(Task.from_file(tmp_path / "shown.yaml")).rules == rules
