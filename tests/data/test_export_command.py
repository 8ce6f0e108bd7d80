import json
import shutil

import pytest
from data.synthetic import LABELS, assert_same_frames, truncate

from robomem.api import exporting
from robomem.cli.main import main
from robomem.data import open_dataset
from robomem.data.video import write_video


def export(source, out, *options, format="lerobot"):
    chosen = [] if "--format" in options else ["--format", format]
    arguments = ["export", source, *chosen, "--out", out, "--workers", 1, *options]
    return main([str(argument) for argument in arguments])


def modified_times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_an_export_resumes_and_touches_only_its_own_files(source, hdf5, tmp_path, capsys):
    out, before = tmp_path / "out", modified_times(hdf5)
    assert export(hdf5, out, "--codec", "h264") == 0
    videos = out / "videos/observation.images.scene/chunk-000"
    first_written = (videos / "file-000.mp4").stat().st_mtime_ns

    # What a kill during the last episode leaves, and a file of the user's.
    journal = out / "episodes.jsonl"
    journal.write_text(journal.read_text()[:-30])
    (out / "meta/info.json").unlink()
    (videos / "file-002.mp4").rename(videos / ".file-002.77.partial.mp4")
    (out / "notes.txt").write_text("mine")

    assert export(hdf5, out, "--codec", "av1") == 2
    assert "codec: was 'h264', now 'av1'" in capsys.readouterr().err
    assert export(hdf5, out, "--codec", "h264") == 0
    assert (videos / "file-000.mp4").stat().st_mtime_ns == first_written
    assert not list(out.rglob("*partial*"))
    assert (out / "notes.txt").read_text() == "mine"
    assert_same_frames(open_dataset(out).frames(2, "scene"), source.frames(2, "scene"))
    assert modified_times(hdf5) == before


@pytest.mark.parametrize("format", ["lerobot", "hdf5"])
def test_mended_pictures_are_exported_again(source, lerobot, tmp_path, capsys, format):
    out, video = (
        tmp_path / "out",
        lerobot / "videos/observation.images.wrist/chunk-000/file-001.mp4",
    )
    assert export(lerobot, out, format=format) == 0
    before, journal = modified_times(out), (out / "episodes.jsonl").read_text()
    write_video(video, source.frames(1, "scene"), 20, "h264")
    assert export(lerobot, out, format=format) == 0
    assert "1 episodes of" in capsys.readouterr().err
    mended = open_dataset(lerobot).frames(1, "wrist")
    assert_same_frames(open_dataset(out).frames(1, "wrist"), mended)
    others = [path for path in before if path.match("*file-002.mp4") or "seed102" in path.name]
    assert others and all(path.stat().st_mtime_ns == before[path] for path in others)
    assert (out / "episodes.jsonl").read_text() == journal


def test_an_unfinished_export_says_so_when_it_is_read(lerobot, tmp_path):
    made = exporting.export(lerobot, format="hdf5", out=tmp_path / "out", workers=1)
    for path in made.path.rglob("*seed102*"):
        path.unlink()
    with pytest.warns(UserWarning, match="holds 2 of its export's 3 episodes"):
        open_dataset(made)


def test_damaged_episodes_are_all_named_before_anything_is_written(hdf5, tmp_path, capsys):
    first, last = (next(hdf5.rglob(f"pick*_seed{seed}_*.hdf5")) for seed in (100, 102))
    truncate(first)
    shutil.copy(last, last.with_name("again_0_seed102_task12.hdf5"))
    assert export(hdf5, tmp_path / "out") == 2
    message = capsys.readouterr().err
    assert f"{first} is truncated" in message and "seed 102 is there twice" in message
    assert "--skip-bad to go on with the other 1" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.filterwarnings("ignore:Skipping")
def test_openpis_layout_in_a_folder_with_a_colon(source, hdf5, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truncate(next(hdf5.rglob("*_seed100_*.hdf5")))
    rename = "observation.images.scene=image,observation.state=state,action=actions"
    options = ["--rename", rename, "--prompts", "subtask", "--codec", "h264", "--skip-bad"]
    assert export(hdf5, "exp-10:30", *options, format="lerobot-v2.1") == 0
    dataset = open_dataset("exp-10:30")
    assert {"image", "state", "actions"} <= dataset.files.features.keys()
    assert (len(dataset), dataset[0].prompts) == (2, list(LABELS))
    assert_same_frames(dataset.frames(1, "image"), source.frames(2, "scene"))


def test_other_peoples_folders_are_refused(hdf5, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/thesis.tex").write_text("mine")
    assert export(hdf5, tmp_path / "out") == 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["thesis.tex"]
    assert export(hdf5, hdf5 / "inside") == 2
    assert "inside the source" in capsys.readouterr().err


def test_sft_takes_rule_and_layout_files(lerobot, tmp_path):
    rules, layout = tmp_path / "rules.json", tmp_path / "layout.json"
    rules.write_text('{"default_select": "none", "rules": [{"pattern": "^pl", "select": "first"}]}')
    layout.write_text('{"camera_keys": ["observation.images.wrist"], "notes": "one view"}')
    options = ["--rules", rules, "--layout", layout, "--tasks", 12, "--stride", 1]
    assert export(lerobot, tmp_path / "out", *options, format="sft") == 0
    records = json.loads((tmp_path / "out/train.json").read_text())
    assert len(records) == 30
    assert records[-1]["metadata"]["memory_indices"] == [10]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cameras", "scene,top"], "Unknown camera 'top'"),
        (["--keyframes", "subtask", "--min-speed", 1], "both physical and subtask"),
        (["--keyframes", "stored", "--thinning", 0.25], "both physical and stored"),
        (
            ["--format", "hdf5", "--codec", "av1"],
            "--codec is for lerobot, lerobot-v2.1, and not for hdf5",
        ),
        (["--format", "hdf5", "--rename", "a=b"], "--rename is for a LeRobot dataset"),
        (["--format", "sft", "--rotation", "canonical"], "not for sft"),
        (["--format", "rlds", "--keyframes", "physical"], "not for rlds"),
        (["--tolerance", 0.1], "--tolerance is for a LeRobot dataset"),
        (["--rename", "state"], "OLD=NEW"),
        (["--tasks", ","], "--tasks is empty"),
        (["--window", 4], "--window is for sft"),
        (["--format", "lerobot-v2.1", "--language"], "--language is for lerobot"),
        (["--cameras", ","], "--cameras"),
        (["--image-size", 0], "at least 1"),
    ],
)
def test_bad_options_write_nothing(hdf5, tmp_path, capsys, options, message):
    assert export(hdf5, tmp_path / "out", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
