import json
import math

import numpy as np
import pytest

from robomem import extract_keyframes
from robomem.core.errors import InputError
from robomem.memory.physical_keyframes import thin_keyframes
from robomem.memory.prompt import IMAGE, user_prompt
from robomem.memory.subtask_rules import SubtaskRules
from robomem.memory.window import labelled_context, recent_window


def test_physical_rule_agrees_with_a_plain_loop():
    rng = np.random.default_rng(0)
    velocity = np.cumsum(rng.normal(size=(400, 3)), axis=0) % 4 - 1
    velocity[rng.random(400) < 0.05] = 0
    closed = np.cumsum(rng.random(400) < 0.05) % 2 == 1
    expected = []
    for step in range(400):
        speed, before = math.hypot(*velocity[step]), math.hypot(*velocity[step - 1])
        turned = (
            speed * before > 0
            and math.acos(velocity[step] @ velocity[step - 1] / (speed * before)) > 1.2
        )
        if speed < 0.8 or (step > 0 and (turned or closed[step] != closed[step - 1])):
            expected.append(step)
    assert 50 < len(expected) < 350
    assert extract_keyframes(closed, velocity, min_speed=0.8, max_turn=1.2) == expected


def test_steady_motion_and_empty_episodes_have_no_keyframes():
    assert extract_keyframes([True] * 5, [[0.1, 0.7, 0.3]] * 5, 0.01, 0.0) == []
    assert extract_keyframes([], [], 0.01, 0.5) == []


def test_a_pause_gives_one_keyframe():
    velocity = np.tile([0.2, 0.0, 0.0], (60, 1))
    velocity[10:21] = 0
    steps = extract_keyframes(np.arange(60) >= 45, velocity, min_speed=0.01, max_turn=0.5)
    assert steps == [*range(10, 21), 45]
    assert thin_keyframes(steps, gap=3) == [15, 45]


@pytest.mark.parametrize(
    ("closed", "velocity", "max_turn", "message"),
    [
        ([0, 1], np.ones((3, 3)), 1, "shape"),
        ([0, 1], np.full((2, 3), np.nan), 1, "NaN"),
        ([0.01, 0.02, 0.03], np.ones((3, 3)), 1, "finger width"),
        ([0, 1], np.ones((2, 3)), 45, "radians"),
    ],
)
def test_physical_rule_refuses_bad_input(closed, velocity, max_turn, message):
    with pytest.raises(InputError, match=message):
        extract_keyframes(closed, velocity, 0.01, max_turn)


def read_rules(tmp_path, content):
    path = tmp_path / "rules.json"
    path.write_text(json.dumps(content), encoding="utf-8-sig")
    return SubtaskRules.read(path)


def test_the_first_matching_rule_picks_the_ends_of_a_segment(tmp_path):
    rules = read_rules(
        tmp_path,
        {
            "notes": "free text",
            "default_select": "none",
            "rules": [
                {"exact": "Wipe (left)", "select": " Both "},
                {"pattern": "wipe", "label": "wait", "select": "first"},
                {"label": "Stir", "ignore_case": False, "select": "last"},
            ],
        },
    )
    labels = ["wipe (left)"] * 3 + ["now wipe up"] * 2 + ["stir"] * 2 + ["Stir"] * 2 + ["wait"]
    assert rules.keyframes(labels) == [0, 2, 3, 8]


def test_a_bare_list_defaults_to_last_and_skips_blank_labels(tmp_path):
    rules = read_rules(tmp_path, [{"exact": "b"}])
    assert rules.keyframes(["a", "a", "b", "", "None", "c"]) == [1, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"select": "last"}], "pattern, exact or label"),
        ([{"pattern": "("}], "not a regular expression"),
        ([{"exact": "a", "select": "middle"}], "'first', 'last', 'both' or 'none'"),
        ([{"exact": "a", "selct": "last"}], "Did you mean 'select'"),
        ({"camera_keys": []}, "expected rules or default_select"),
    ],
)
def test_a_bad_rule_file_is_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_rules(tmp_path, content)


def test_the_window_ends_at_the_present():
    assert recent_window(2, length=4, stride=3) == [2]
    assert recent_window(7, length=4, stride=3) == [1, 4, 7]
    assert recent_window(20, length=4, stride=3) == [11, 14, 17, 20]


def test_labelled_context_snaps_keyframes_to_the_grid_and_hides_the_future():
    keyframes = [1, 3, 6, 7, 15, 21]
    context = labelled_context(20, keyframes, length=4, stride=3, capacity=None)
    assert (context.memory, context.positions) == ([2, 5], [2])
    assert labelled_context(20, keyframes, 4, 3, capacity=1).memory == [5]
    assert labelled_context(20, keyframes, 4, 3, capacity=0).memory == []


def test_the_first_frame_is_remembered_on_every_grid():
    assert [labelled_context(step, [0], 2, 3, None).memory for step in (9, 10, 11)] == [
        [0],
        [1],
        [2],
    ]
    assert labelled_context(11, [1], 2, 3, None).memory == []


def test_the_prompt_has_one_placeholder_for_each_frame():
    assert user_prompt(f"find the {IMAGE}", memory_frames=2, window_frames=3).count(IMAGE) == 5
