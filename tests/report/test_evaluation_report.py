import os
import re
import shutil
import subprocess

import pytest
from evaluation.sample_runs import made_up_run, run_eval

from robomem.cli.scores import print_scores
from robomem.report.evaluation_report import write_report

CHROMIUM = shutil.which("chromium")
# Clicks the second subtask of the first video, and reports what the browser then shows.
PROBE = """
<script>
const film = document.querySelector("video");
film.onerror = () => console.log("PROBE cannot play");
film.onseeked = () => setTimeout(() => console.log(
  `PROBE ${film.videoWidth} ${document.querySelector(".subtasks .current").textContent}.`));
const click = () => document.querySelectorAll(".subtasks button")[1].click();
if (film.readyState) click(); else film.onloadedmetadata = click;
</script>
"""


def text_of(page):
    return " ".join(re.sub(r"<style.*?</style>|<.*?>", " ", page.read_text(), flags=re.S).split())


def test_the_report_gives_scores_and_where_episodes_failed(tmp_path):
    stages = {"2": [4, 4, 1, 1], "7": [4, None, 4]}
    run = made_up_run(tmp_path, stages, reason="Opened the wrong one.", failed_stage="open drawer")
    text = text_of(write_report([run]))
    assert "58.3% TSR" in text
    assert "Executor skills Reads the true state blind, skills Episodes 7, with 1 in error" in text
    assert "Sequence 50.0 15\N{EN DASH}85 62.5" in text
    assert "2 2 wrong choice 1 of 4 stages done open drawer Opened the wrong one. 2, 3" in text
    assert "Errors of blind" in text
    assert "Unfinished: 1 of 8 episodes" in text


def test_a_comparison_leaves_the_runs_own_report_alone(tmp_path):
    first = made_up_run(tmp_path / "a", {"2": [4] * 6}, policy="oracle")
    second = made_up_run(tmp_path / "b", {"2": [0] * 6, "7": [0] * 6})
    page = write_report([first, second])
    assert list(first.path.iterdir()) == [page] == [first.path / "comparison.html"]
    assert "oracle blind 6 6 0 +100.0 +100.0 0.031" in text_of(page)
    assert "not run" in text_of(page)


def test_users_text_stays_text(tmp_path, capsys):
    text = "<img src=x>[/bold]:smile:"
    fields = dict.fromkeys(["reason", "failed_stage", "instruction", "traceback"], text)
    run = made_up_run(tmp_path, {"2": [0, None]}, timeline=[(0, text)], **fields)
    run.settings.tasks["2"] = run.settings.tasks["2"].model_copy(
        update={"title": text, "category": text}
    )
    run.video_path(run.results[0]).parent.mkdir()
    run.video_path(run.results[0]).touch()
    page = write_report([run]).read_text()
    assert "<img" not in page
    assert page.count("&lt;img src=x&gt;") >= 8
    print_scores([run])
    assert text in capsys.readouterr().out


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_the_page_plays_its_videos_with_no_other_file(tmp_path):
    assert run_eval("oracle", tmp_path / "run", episodes=1, videos=1) == 0
    html = (tmp_path / "run/report.html").read_text()
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', html))
    page = tmp_path / "alone.html"
    page.write_text(html + PROBE)
    shutil.rmtree(tmp_path / "run")

    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync enable-logging=stderr"
    flags += " no-sandbox" if os.geteuid() == 0 else ""
    command = ["timeout", "60", CHROMIUM, *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        logged = next((line for line in browser.stderr if "CONSOLE" in line), "nothing")
        browser.terminate()
    assert re.search(r"PROBE 448 0:\d+ place butter on \w+ plate\.", logged), logged
