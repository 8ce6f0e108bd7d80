import hashlib
import itertools
import re
from collections import Counter

import numpy as np
import pytest
import yaml
from scipy.stats import chi2_contingency

from robomem.core.conventions import SUITES
from robomem.core.errors import InputError
from robomem.sim.looks.look import STANDARD_LOOK, Light, Surface
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import SPLITS, Conditions
from robomem.tasks.env import TaskEnv
from robomem.tasks.wording.pools import paraphrases_of

VARIED, UNSEEN = Conditions.parse("varied"), Conditions.parse("unseen")
PARTS = {
    "light": {"light"},
    "surfaces": {"table", "wall", "furniture"},
    "camera": {"scene_camera", "wrist_camera"},
    "clutter": {"clutter"},
    "wording": set(),
    "standard": set(),
}


def from_text(tmp_path, text, name="mine.yaml"):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Conditions.parse(path)


def test_the_test_pools_share_nothing_with_the_training_pools():
    training, test = (
        one.pools.model_dump(exclude={"format", "wording"}) for one in (VARIED, UNSEEN)
    )
    assert training.keys() == test.keys() == set().union(*PARTS.values())
    for part, pools in training.items():
        for name, options in pools.items():
            for one, other in itertools.product(options, test[part][name]):
                if isinstance(one, str):
                    assert one != other, (part, name)
                elif other != (0, 0):  # which is left as in `standard`
                    assert one[1] < other[0] or other[1] < one[0], (part, name)
    patterns = [{*one["table"]["pattern"], *one["wall"]["pattern"]} for one in (training, test)]
    assert patterns[0].isdisjoint(patterns[1])


@pytest.mark.parametrize("split", PARTS)
def test_a_split_changes_one_thing_and_unseen_changes_it_in_the_same_way(split):
    look, unseen = Conditions.parse(split).look("4", 7), UNSEEN.look("4", 7)
    for part, value in vars(look).items():
        assert value == getattr(unseen if part in PARTS[split] else STANDARD_LOOK, part)


def test_the_splits_looks_stay_as_they_are_since_stores_are_drawn_from_them():
    def digest(splits):
        pools = "".join(one.pools.model_dump_json() for one in splits.values())
        drawn = f"{VARIED.look('4', 100)}{splits['unseen'].look('shell', 3, draw=2)}"
        text = pools + drawn.replace(", sensor=None", "")
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    stored = {name: Conditions.model_validate({"split": name}) for name in SPLITS[:-1]}
    assert digest(stored) == "c8b211d5a252"  # as robomem 0.1 drew them
    assert digest({name: Conditions.parse(name) for name in SPLITS}) == "a5dcb7a1a0c6"


def test_a_split_whose_ranges_have_changed_is_not_taken_for_its_first_version():
    old = Conditions.model_validate({"split": "unseen"})
    assert (str(old), str(UNSEEN)) == ("unseen, version 1, fast detail", "unseen")
    assert Conditions.parse(old, "full") != UNSEEN
    assert Conditions.model_validate_json(UNSEEN.model_dump_json()) == UNSEEN
    assert Conditions.parse("light").model_dump() == {"split": "light", "detail": "full"}
    with pytest.raises(ValueError, match="version 3 of camera needs a newer robomem"):
        Conditions.model_validate({"split": "camera", "version": 3})


def test_the_task_the_seed_and_the_draw_each_change_the_look():
    looks = [VARIED.look(*one) for one in itertools.product("47", (0, 1), (0, 1))]
    assert len(set(looks)) == 8


def test_a_split_changes_only_an_episodes_pixels_and_words():
    with TaskEnv("12", image_size=32) as plain, TaskEnv("12", 32, split="unseen") as env:
        expected, first = plain.reset(seed=3)[0], env.reset(seed=3)[0]
        assert env.episode.hidden == plain.episode.hidden
        assert np.array_equal(env.sim.snapshot(), plain.sim.snapshot())
        assert [key for key in first if np.array_equal(first[key], expected[key])] == [
            "observation/state"
        ]
        assert env.observation_space.contains(env.reset(seed=4)[0])
        again = env.reset(seed=3)[0]
        assert all(np.array_equal(first[key], again[key]) for key in first)


def test_a_users_look_is_kept_whole(tmp_path):
    text = "light: {ambient: 0.2, colour: Orange}\r\ntable: {pattern: marble, colour: '#888'}\r\n"
    conditions = from_text(tmp_path, text.encode("utf-8-sig"), "varied.YML")
    (tmp_path / "varied.YML").unlink()
    saved = Conditions.model_validate_json(conditions.model_dump_json())
    assert saved == conditions != VARIED and hash(saved) == hash(conditions)
    look = saved.look("4", 0)
    assert look.light == Light(ambient=0.2, colour="#ffa500")
    assert (look.table, look.wall) == (Surface("marble", "#888888"), None)


def test_a_users_file_can_say_all_that_a_built_in_split_does(tmp_path):
    copy = from_text(tmp_path, yaml.safe_dump(UNSEEN.pools.model_dump(mode="json")))
    assert copy.look("4", 1) == UNSEEN.look("4", 1)
    assert copy.is_held_out and UNSEEN.is_held_out and not VARIED.is_held_out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "give a mapping"),
        ("lights: {}", "Did you mean 'light'"),
        ("light: {color: red}", "Did you mean 'colour'"),
        ("table:\n  colour: #808080", "Put quotes around"),
        ("table:\n  colour:\n    - #808080", "Put quotes around"),
        ("table: {colour: greyish}", "'greyish' is not a colour"),
        ("table: {colour: '#80808080'}", "opaque"),
        ("table: {pattern: marbel, colour: red}", "Did you mean 'marble'"),
        ("light: {ambient: 45}", "within 0 to 1"),
        ("light: {ambient: .nan}", "within 0 to 1"),
        ("light: {ambient: [0.5, 0.2]}", "must rise"),
        ("light: {ambient: [0.1, 0.2, 0.3]}", "a range such as"),
        ("light: {ambient: yes}", "give a number"),
        ("clutter: {count: 3, kind: [plant, fork], colour: red}", "from 0 to 2"),
        ("wording: new", "'training' or 'test'"),
        ("format: 2", "needs a newer robomem"),
    ],
)
def test_a_faulty_look_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_text(tmp_path, text)


def test_bad_splits_and_details_are_named():
    with pytest.raises(InputError, match="Did you mean 'surfaces'"):
        Conditions.parse("surface")
    with pytest.raises(InputError, match="fast, full"):
        TaskEnv("7", detail="high")
    assert Conditions.parse(Conditions.parse("light", "full")).detail == "full"


def variables(text):
    """To name the items that are not watched is to name those that are."""
    return set(re.findall(r"\{[^}:]*", text.replace("{others", "{watched")))


def word_runs(text, length=12):
    words = re.findall(r"[\w{}.]*[\w}]", text.lower())
    return {
        tuple(words[start : start + length]) for start in range(max(len(words) - length, 0) + 1)
    }


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("field", ["instructions", "questions"])
def test_every_task_has_many_paraphrases_that_keep_its_variables(suite, field):
    for task in select_tasks(suite):
        worded = (task, VARIED.worded(task), UNSEEN.worded(task))
        own, training, test = (getattr(one, field) for one in worded)
        if not own:
            assert not training and not test
            continue
        assert len(set(training)) == len(training) >= 19 and len(set(test)) == len(test) >= 10
        assert set(own) < set(training)
        shared = set().union(*map(word_runs, training)) & set().union(*map(word_runs, test))
        assert not shared, task.id
        for text in (*training, *test):
            assert variables(text) == variables(own[0]) and "<" not in text, text


def test_a_task_without_paraphrases_is_not_passed_off_as_reworded():
    (built_in,) = select_tasks(names=["7"])
    mine = built_in.model_copy(update={"instructions": ["Pour {count}."]})
    assert paraphrases_of(built_in, "test") and not paraphrases_of(mine, "test")
    with pytest.raises(InputError, match="under `paraphrases"):
        TaskEnv(mine, split="wording")
    with pytest.warns(UserWarning, match="its own words are used"):
        assert VARIED.worded(mine).instructions == mine.instructions
    assert Conditions.parse("light").worded(mine) is mine
    reworded = mine.model_copy(update={"paraphrases": {"test": ["Tip it {count}."]}})
    with TaskEnv(reworded, cameras=False, split="wording") as env:
        assert env.reset(seed=0)[0]["prompt"].startswith(f"Tip it {env.episode.hidden['count']}.")


def test_fresh_looks_are_spread_as_episodes_looks_are():
    fresh = list(itertools.islice(VARIED.pools.fresh_looks(0), 1500))
    usual = [VARIED.look("any", seed) for seed in range(1500)]
    assert len(set(fresh)) == len(fresh)
    for feature in (
        lambda look: look.table.pattern,
        lambda look: look.furniture,
        lambda look: len(look.clutter),
        lambda look: look.clutter[0].kind if look.clutter else "",
        lambda look: look.light.azimuth // 20,
    ):
        first, second = (Counter(map(feature, looks)) for looks in (fresh, usual))
        assert first.keys() == second.keys()
        assert chi2_contingency([(first[key], second[key]) for key in first]).pvalue > 0.001
