import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from evaluation.sample_runs import POLICIES, SHORT_TASK, eval_arguments, read_episodes, run_eval

from robomem.cli.main import main


def test_every_fault_is_an_error_and_the_run_goes_on(tmp_path, capsys):
    faults = ["raise", "nan", "shape", "hang", "die", "none"]
    kwargs = json.dumps({"log": str(tmp_path / "log"), "faults": faults})
    out = tmp_path / "run"
    options = {"episodes": 6, "max_steps": 10, "policy_kwargs": kwargs, "watchdog": 5}
    assert run_eval(f"{POLICIES}:Faulty", out, **options) == 1
    assert "5 of 6 episodes ended in an error" in capsys.readouterr().err

    episodes = read_episodes(out)
    assert [episode["outcome"] for episode in episodes] == ["error"] * 5 + ["timeout"]
    causes = ["ZeroDivisionError", "NaN", "shape (6,)", "watchdog", "died", "10 steps"]
    for episode, cause in zip(episodes, causes, strict=True):
        assert cause in episode["reason"]
        assert episode["stages_total"] == 1
    assert "sample_policies.py" in episodes[0]["traceback"]
    assert "sample_policies.py" in episodes[3]["traceback"]
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["episodes"], summary["errors"]) == (6, 5)

    assert [episode.get("worker_lost") for episode in episodes[2:5]] == [None, True, True]


def test_order_workers_and_resuming_change_nothing(tmp_path):
    gate, out = tmp_path / "gate", tmp_path / "interrupted"
    policy = f"{POLICIES}:Sampler"
    options = {"max_steps": 30, "policy_kwargs": json.dumps({"gate": str(gate)})}
    assert run_eval(policy, tmp_path / "straight", tasks="25,7", workers=2, **options) == 0

    gate.touch()
    arguments = eval_arguments(policy, out, tasks="7,25", **options)
    for done, stop, code in [(1, signal.SIGINT, 130), (2, signal.SIGKILL, -signal.SIGKILL)]:
        with subprocess.Popen(
            [sys.executable, "-m", "robomem", *arguments],
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as command:
            journal, deadline = out / "episodes.jsonl", time.monotonic() + 90
            while command.poll() is None and time.monotonic() < deadline:
                if journal.exists() and journal.read_text().count("\n") == done:
                    break
                time.sleep(0.05)
            os.killpg(command.pid, stop)
            assert b"Traceback" not in command.communicate(timeout=60)[1]
        assert command.returncode == code
        assert len(read_episodes(out)) == done

    gate.unlink()
    assert run_eval(policy, out, tasks="7,25", workers=2, videos=1, **options) == 0
    assert read_episodes(out) == read_episodes(tmp_path / "straight")
    assert len({episode["state_digest"] for episode in read_episodes(out)}) == 4
    assert len(list(out.glob("videos/*.mp4"))) == 1


def test_changed_files_refuse_to_resume_but_the_run_outlives_them(tmp_path, capsys):
    task, policy, out = tmp_path / "task.yaml", tmp_path / "policy.py", tmp_path / "run"
    shutil.copy(SHORT_TASK, task)
    shutil.copy(POLICIES, policy)
    options = {"tasks": task, "max_steps": 5}
    assert run_eval(f"{policy}:Sampler", out, **options) == 0
    episodes = read_episodes(out)

    task.write_text(task.read_text().replace("0.27", "0.25"))
    policy.write_text(policy.read_text().replace("(4, 7)", "(5, 7)"))
    assert run_eval(f"{policy}:Sampler", out, seed=1, **options) == 2
    message = capsys.readouterr().err
    for difference in ("seed: was 0, now 1", "tasks.swap.fixtures"):
        assert difference in message
    assert read_episodes(out) == episodes

    task.unlink()
    policy.unlink()
    moved = out.rename(tmp_path / "moved")
    assert main(["replay", str(moved), "--workers", "1"]) == 0
    assert main(["report", str(moved)]) == 0


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        ("orakle", {}, "Did you mean 'oracle'?"),
        ("missing.py:build", {}, "Cannot read the policy file missing.py"),
        ("oracle", {"tasks": "99"}, "Unknown task '99'"),
        ("oracle", {"tasks": ","}, "--tasks is empty"),
        ("oracle", {"suite": "arenna"}, "Did you mean 'arena'?"),
        ("oracle", {"executor": "flw"}, "Choose from: skills"),
        ("oracle", {"episodes": 0}, "--episodes must be at least 1"),
        ("oracle", {"seed": -1}, "--seed must be at least 0"),
        ("oracle", {"workers": 0}, "--workers must be at least 1"),
        ("oracle", {"max_steps": 0}, "--max-steps must be at least 1"),
        ("oracle", {"replan": 5}, "executor of your own"),
        (POLICIES, {"policy_kwargs": "[1]"}, "takes a JSON object"),
        (POLICIES, {"policy_kwargs": "{a: 1}"}, "takes a JSON object"),
    ],
)
def test_bad_arguments_are_explained_before_anything_is_written(
    tmp_path, capsys, policy, options, message
):
    assert run_eval(policy, tmp_path / "run", **options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_mistyped_factory_can_be_corrected_in_the_same_folder(tmp_path, capsys):
    assert run_eval(f"{POLICIES}:Sampel", tmp_path, max_steps=1) == 2
    assert "Did you mean 'Sampler'?" in capsys.readouterr().err
    assert run_eval(f"{POLICIES}:Sampler", tmp_path, max_steps=1) == 0


def test_a_folder_of_other_files_is_refused(tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    assert run_eval("idle", tmp_path) == 2
    assert main(["report", str(tmp_path)]) == 2
    assert "robomem did not write" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
