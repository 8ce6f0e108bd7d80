import pytest

from robomem.core.errors import InputError
from robomem.jobs.folder import OutputFolder, claim_folder

SETTINGS = {"seed": 0, "noise": (1, 2), "tasks": {"4": {"max_steps": 10}}}


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def begin(path, *records):
    with claim_folder(path, "test", SETTINGS) as folder:
        for record in records:
            folder.append(record)
    return folder


@pytest.mark.parametrize(("tail", "kept"), [('{"n": 2, "cut', []), ('{"n": 2}', [{"n": 2}])])
def test_resuming_survives_an_unfinished_last_line(tmp_path, tail, kept):
    begin(tmp_path, {"n": 1})
    with (tmp_path / "episodes.jsonl").open("a") as journal:
        journal.write(tail)
    assert list(OutputFolder(tmp_path).records()) == [{"n": 1}, *kept]
    assert list(begin(tmp_path, {"n": 3}).records()) == [{"n": 1}, *kept, {"n": 3}]


def test_damage_in_the_middle_is_named_and_left_alone(tmp_path):
    begin(tmp_path)
    (tmp_path / "episodes.jsonl").write_text('oops\n{"n": 1}\n')
    before = contents(tmp_path)
    with pytest.raises(InputError, match="Line 1 of"):
        begin(tmp_path)
    assert contents(tmp_path) == before


def test_other_settings_are_refused_by_name(tmp_path):
    begin(tmp_path, {"n": 1})
    before = contents(tmp_path)
    other = {**SETTINGS, "tasks": {"4": {"max_steps": 20}, "5": {}}}
    with pytest.raises(InputError) as error, claim_folder(tmp_path, "test", other):
        pass
    assert "tasks.4.max_steps: was 10, now 20\n  tasks.5: added now" in str(error.value)
    assert "noise" not in str(error.value)
    assert contents(tmp_path) == before


def test_a_folder_without_results_takes_new_settings(tmp_path):
    begin(tmp_path)
    with claim_folder(tmp_path, "test", {"seed": 9}) as folder:
        assert folder.settings("test") == {"seed": 9}


@pytest.mark.parametrize("name", ["thesis.tex", "episodes.jsonl", "settings.json"])
def test_someone_elses_files_are_never_touched(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(InputError):
            begin(target)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


def test_two_commands_cannot_share_a_folder(tmp_path):
    with claim_folder(tmp_path, "test", SETTINGS), pytest.raises(InputError, match="Another"):
        begin(tmp_path)
    assert list(begin(tmp_path, {"n": 1}).records()) == [{"n": 1}]
