import json
from dataclasses import replace

import numpy as np
import pytest

from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.data.episode import Evidence, MemoryDecision
from robomem.data.keyframes import PhysicalRule, keeps_evidence


def test_evidence_is_kept_only_if_every_piece_shows_before_the_decision():
    pieces = Evidence("lamp", ((0, 5), (50, 60))), Evidence("drawer", ((10, 20),))
    decision = MemoryDecision(40, "open top drawer", pieces)
    assert keeps_evidence([4, 10], decision)
    assert not keeps_evidence([5, 10], decision)
    assert not keeps_evidence([4, 20], decision)
    assert not keeps_evidence([10, 55], decision)


def test_another_robot_must_say_where_its_hand_and_gripper_are(source):
    steps = np.arange(60)
    states = np.zeros((60, 10), np.float32)
    states[:, 7] = 0.01 * (steps - np.clip(steps - 20, 0, 10))  # still from step 21 to 30
    actions = np.zeros((60, 4), np.float32)
    actions[45:, 1] = 100
    episode = replace(source.episode(0), states=states, actions=actions, subtasks=("",) * 60)
    with pytest.raises(InputError, match="Give --position-columns"):
        PhysicalRule()(episode, 20)
    with pytest.raises(InputError, match="outside states of 10 numbers"):
        PhysicalRule(position_columns=(8, 9, 10))(episode, 20)
    rule = PhysicalRule(position_columns=(7, 8, 9), gripper_column=1, gripper_threshold=50)
    assert rule(episode, 20) == [0, 25, 45]


def test_annotate_leaves_a_users_files_alone(lerobot, tmp_path, capsys):
    before = {path: path.read_bytes() for path in lerobot.rglob("*") if path.is_file()}
    rules, out = tmp_path / "rules.json", tmp_path / "keyframes.jsonl"
    rules.write_text('[{"pattern": "butter", "select": "first"}]')
    command = ["annotate", str(lerobot), "--rules", str(rules), "--out", str(out)]
    assert main(command) == 0
    assert ["subtask", "3", "3.0", "none", "recorded"] in map(
        str.split, capsys.readouterr().out.splitlines()
    )
    written = out.read_text()
    assert json.loads(written.splitlines()[1])["keyframes"]["subtask"] == [0, 9, 26]

    assert main(command) == 2
    assert "exists" in capsys.readouterr().err
    assert out.read_text() == written
    assert {path: path.read_bytes() for path in lerobot.rglob("*") if path.is_file()} == before


def test_a_rule_that_matches_nothing_is_pointed_out(hdf5, tmp_path, capsys):
    (tmp_path / "rules.json").write_text('[{"exact": "rest"}, {"exact": "pick butter "}]')
    assert main(["annotate", str(hdf5), "--rules", str(tmp_path / "rules.json")]) == 0
    errors = capsys.readouterr().err
    assert "rule 'pick butter ' matches no label" in errors
    assert errors.count("warning") == 1


def test_keyframes_are_thinned_by_the_true_clock(source):
    slow = replace(source[0], times=np.arange(24) / 2)  # of a dataset that claims 20 a second
    assert PhysicalRule()(slow, 20) == PhysicalRule(thinning=0)(slow, 20)
