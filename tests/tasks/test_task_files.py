import re
from pathlib import Path

import pytest
import yaml
from driving import driving
from hypothesis import given, settings
from hypothesis import strategies as st

from robomem.core.errors import InputError
from robomem.core.subtask import Subtask
from robomem.tasks.catalog import load_task, select_tasks
from robomem.tasks.env import TaskEnv

GUIDE = Path(__file__).parents[2] / "docs" / "writing-a-task.md"
TASK = re.findall(r"```yaml\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[0]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(TASK)
    return path


def test_the_guides_task_needs_memory_and_the_oracle_solves_it(path):
    for seed in range(2):
        with driving(path, seed) as driver:
            assert driver.follow_oracle().ending["outcome"] == "success"
            assert driver.env.sampler.chance_rate() <= 0.5


@pytest.mark.parametrize(
    "content",
    [
        TASK.replace("\n", "\r\n").encode(),
        TASK.encode("utf-8-sig"),
        TASK.encode("utf-16"),
        TASK.replace("pick milk", "Pick  Milk").replace("  milk:", "  Milk:").encode(),
    ],
)
def test_the_same_task_as_people_save_it(path, content):
    clean = load_task(path)
    path.write_bytes(content)
    assert load_task(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 2", "format: 3", "newer robomem"),
        ("format: 2\n", "", "format: Field required"),
        ("fixtures:", "fixturse:", "Did you mean 'fixtures'"),
        ("kind: mat", "kind: matt", "Did you mean 'mat'.*basket"),
        ("  milk:", "  mlik:", "Did you mean 'milk'"),
        ('"{home}"', "{home}", "put quotes around"),
        ('"{home}"', "sofa", "milk to start in.*'sofa'"),
        ("on {home}", "on {hom}", "Did you mean 'home'"),
        ("  - pick milk\n", "", "Step 1 .*hand is empty"),
        ("- pick milk", "- grab milk", "not a subtask.*pick <item>"),
        ("over mug", "over jug", "Did you mean 'mug'"),
        ("  - place milk on {home}\n", "", "ends with a pour"),
        ("[0.08, 0.23]", "[8, 23]", "less than or equal"),
        ("title:", "id: again\ntitle:", "given twice"),
        ("title:", "\ttitle:", "not valid YAML"),
        ("title: ", "title: &a x\ncategory: *a #", "aliases"),
        ("title: ", "title: " + "[" * 3000, "nested more than"),
        ("title: ", "#" * 70_000 + "\ntitle: ", "larger than the limit"),
        (TASK, "", "a task is a mapping"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_explained(path, old, new, message):
    assert old in TASK
    path.write_text(TASK.replace(old, new))
    with pytest.raises(InputError, match=message) as raised:
        load_task(path)
    assert "mine.yaml" in str(raised.value)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (["pick butter", "place butter in top drawer"], "top drawer is shut"),
        (["pick butter", "open top drawer"], "hand is full"),
        (["open top drawer", "open middle drawer"], "in the way"),
        (["close top drawer"], "already shut"),
        (["pick butter", "pour butter over drainer"], "cannot be poured"),
        (["open top drawer", "pick milk", "place milk in top drawer"], "too tall"),
        ([], "no plan"),
    ],
)
def test_an_impossible_plan_is_refused(path, plan, message):
    task = select_tasks(names=["12"])[0].model_dump(mode="json")
    path.write_text(yaml.safe_dump(task | {"plan": plan}))
    with pytest.raises(InputError, match=message):
        load_task(path)


def test_things_that_start_inside_each_other_are_named(path):
    path.write_text(TASK.replace("items:\n", "items:\n  butter: [0, 0]\n  cookies: [0, 0]\n"))
    with TaskEnv(path, cameras=False) as env, pytest.raises(InputError, match="Move them apart"):
        env.reset(seed=0)


def test_misspelt_names_list_the_choices():
    with pytest.raises(InputError, match=r"Unknown task '27'.*1, 2, 3"):
        select_tasks(names=["27"])
    with pytest.raises(InputError, match="Did you mean 'arena'"):
        select_tasks("areena")
    with pytest.raises(InputError, match="task of the suite memer: '4'"):
        select_tasks("memer", ["4"])
    with pytest.raises(InputError, match="no version 2"):
        select_tasks(names=["4-v2"])
    with pytest.raises(InputError, match=r"no version 0.*Name it as 4"):
        select_tasks("arena-v0", ["4"])
    assert select_tasks("arena-v1", ["4"]) == select_tasks(names=["04-v1"])
    assert select_tasks(names=["04", " 4"]) == select_tasks(names=["4"])


NAMES = st.sampled_from(["butter", "cream cheese", "left microwave", "onion"])


@settings(derandomize=True, database=None)
@given(
    st.one_of(
        st.builds(Subtask, st.sampled_from(["pick", "open", "close"]), NAMES),
        st.builds(Subtask, st.just("place"), NAMES, st.sampled_from(["in", "on"]), NAMES),
        st.builds(Subtask, st.just("pour"), NAMES, st.just("over"), NAMES, st.integers(0, 120)),
    )
)
def test_a_subtask_has_one_text_form(subtask):
    assert Subtask.parse(str(subtask)) == Subtask.parse(f" {subtask} ".upper()) == subtask
