import json
import re
from pathlib import Path
from typing import Any, Literal

import pytest
import yaml
from pydantic import BaseModel

from robomem.core.errors import InputError
from robomem.core.files import read_yaml, write_json
from robomem.core.json_files import read_json
from robomem.core.validation import validated
from robomem.data.camera_layout import CameraLayout
from robomem.evaluation.sheets import choose_sheets
from robomem.migrations.planners.description import Format1Description
from robomem.models.flow.checkpoint import ExecutorDescription
from robomem.robots.robot_file import RobotFile
from robomem.tasks.definition import Task
from robomem.training.executor.recipes import EXECUTOR_RECIPES
from robomem.training.recipes import choose_recipe

FILES = Path(__file__).parents[1] / "release/8fc3d4d"
READERS = {
    "robot.yaml": RobotFile.read,
    "task.yaml": Task.from_file,
    "sheet.yaml": lambda path: choose_sheets([str(path)], 1),
    "layout.json": CameraLayout.read,
    "../502ba0f/plain_executor_changes.yaml": lambda path: choose_recipe(
        EXECUTOR_RECIPES, "flow", path, False
    ),
    "planner/planner.json": Format1Description.read,
    "executor/executor.json": ExecutorDescription.read,
}


@pytest.fixture
def read(tmp_path):
    def read(text, reader=read_yaml):
        (tmp_path / "file").write_text(text)
        return reader(tmp_path / "file")

    return read


def with_a_boolean(value, boolean):
    """Copies of `value`, in each of which another of its numbers is `boolean`."""
    if isinstance(value, dict):
        for key in value.keys() - {"arguments"}:
            yield from (value | {key: one} for one in with_a_boolean(value[key], boolean))
    elif isinstance(value, list):
        for at, entry in enumerate(value):
            yield from (
                [*value[:at], one, *value[at + 1 :]] for one in with_a_boolean(entry, boolean)
            )
    elif type(value) in (int, float):
        yield boolean


@pytest.mark.parametrize("name", READERS)
def test_no_number_in_any_kind_of_file_comes_from_a_boolean(name, tmp_path):
    content, path = yaml.safe_load((FILES / name).read_text()), tmp_path / Path(name).name
    READERS[name](FILES / name)
    copies = [*with_a_boolean(content, True), *with_a_boolean(content, False)]
    assert copies
    for copy in copies:
        path.write_text(json.dumps(copy))
        with pytest.raises(InputError, match="boolean"):
            READERS[name](path)


class Sample(BaseModel):
    count: int | str = 0
    arms: Literal[1, 2] = 1
    either: int | bool = 0
    flag: bool = False
    title: str = ""
    anything: Any = None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("count: no", "count: is read as the boolean false"),
        ("arms: yes", "arms: is read as the boolean true"),
        ("title: Off", "title: is read as the boolean false, but needs text"),
    ],
)
def test_a_misplaced_boolean_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        validated(Sample, read(text), "sample")


def test_a_boolean_stays_one_where_it_may_be(read):
    sample = validated(Sample, read("{flag: yes, either: no, anything: [on]}"), "sample")
    assert json.dumps([sample.flag, sample.either, sample.anything]) == "[true, false, [true]]"


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("07", 7),
        ("-0", 0),
        ("0x10", 16),
        ("010.5", 10.5),
        ("'0100'", "0100"),
        ("1:30", "1:30"),
        ("1:30.5", "1:30.5"),
        ("2026-02-30", "2026-02-30"),
        ("{arguments: {K: 1, k: 2}}", {"arguments": {"K": 1, "k": 2}}),
    ],
)
def test_yaml_means_what_was_typed(read, typed, value):
    assert read(f"key: {typed}") == {"key": value}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("high: 0100", "0100 octal, for 64. Write 100"),
        ("low: [-0_10]", "octal, for -8. Write -10"),
        ("high: !!int 010", "octal"),
        ("high: !!int ten", "'ten' is not a valid int"),
        ("high: !!bool ten", "'ten' is not a valid bool"),
        ("high: " + "9" * 5000, "is not a valid int"),
        ("items: {Milk: a, milk: b}", "'milk' is given twice, first as 'Milk'"),
        ("- {top drawer: a, top  drawer: b}", "given twice"),
        ("{1: a, 01: b}", "given twice"),
        ("arguments: {port: a, port: b}", "given twice"),
    ],
    ids=lambda text: text[:20],
)
def test_yaml_that_would_be_misread_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=rf"(?s){re.escape(message)}.*line 1"):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"rules": [{"select": "first", "select": "last"}]}', "'select' is given twice"),
        ("[" * 100_000, "nested more than 64"),
        ("[" * 500 + "]" * 500, "nested more than 64"),
    ],
    ids=["repeated", "past the parser", "past the limit"],
)
def test_json_that_would_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, read_json)


def test_a_no_break_space_is_named(read):
    with pytest.raises(InputError, match="Line 1 has a no-break space"):
        read("format:\N{NO-BREAK SPACE}1\nfps: 30")


def test_a_file_name_that_is_not_utf8_survives_in_json(tmp_path):
    reason = {"reason": "No such file: " + b"caf\xe9.png".decode(errors="surrogateescape")}
    write_json(tmp_path / "summary.json", reason)
    assert read_json(tmp_path / "summary.json") == reason
