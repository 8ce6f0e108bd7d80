"""Write docs/api.md from the docstrings of the public names: python docs/write_api.py"""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from docstring_parser import Docstring, DocstringStyle, parse

import robomem

PAGE = Path(__file__).with_name("api.md")
# Each section's names, by their module under `robomem`. Other exports of PACKAGES follow them.
SECTIONS = {
    "Evaluating": {"": "evaluate Run load_run"},
    "Your own parts": {"": "Policy Planner Memory Frame check"},
    "Tables and curves": {"": "table compare Comparison curve Curve CurvePoint"},
    "Making data and training": {"": "generate train_planner train_executor"},
    "Driving a robot": {"": "Agent DualLoop"},
    "Keyframes and grasps": {"": "KeyframeFilter extract_keyframes", "skills.grasps": "Grasp"},
    "Baseline memories": {
        "memory.shortcuts": "FirstFrames LastFrames RandomFrames MostChanged FirstEvents"
        " Everything TrueEvidence"
    },
    "Environments": {
        "tasks.env": "TaskEnv",
        "bridges.wrappers": "StageReward ShapedReward TrueState ExpertAction SubtaskActions"
        " PromptTokens WithoutPrompt",
    },
    "Tasks in Python": {
        "tasks.scripts": "Script Draws Referee Event Subtask Repeat Each Spread Chores"
    },
    "Errors": {"": "RobomemError InputError StopRun"},
}
PACKAGES = {"data": "Datasets", "": "Other names"}
# Members that robomem's own modules call, and that users are promised nothing of.
INTERNAL = {
    "Agent": "from_settings step views",
    "Dataset": "check_images image_key is_evenly_timed other_columns",
    "FrameCache": "path",
    "KeyframeFilter": "candidates",
    "TaskEnv": "hold",
}
INTRODUCTION = """\
# The Python API

These names keep working from one release to the next. All others are private.
`python docs/write_api.py` makes this page from their docstrings.
"""


def public_names() -> dict[str, list[str]]:
    sections = {
        title: [f"{at}.{name}".lstrip(".") for at, names in part.items() for name in names.split()]
        for title, part in SECTIONS.items()
    }
    placed = {name for names in sections.values() for name in names}
    for package, title in PACKAGES.items():
        exported = import_module(f"robomem.{package}".rstrip(".")).__all__
        names = (f"{package}.{name}".lstrip(".") for name in exported)
        sections[title] = [name for name in names if name not in placed]
    return {title: names for title, names in sections.items() if names}


def find(name: str) -> Any:
    package, _, attribute = name.rpartition(".")
    return getattr(import_module(f"robomem.{package}") if package else robomem, attribute)


def page() -> str:
    blocks = [INTRODUCTION.strip()]
    for title, names in public_names().items():
        blocks.append(f"## {title}")
        for name in names:
            blocks += [f"### `robomem.{name}`", *describe(name.rpartition(".")[2], find(name))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def describe(name: str, thing: Any) -> Iterator[str]:
    docstring = docstring_of(thing)
    if not inspect.isclass(thing):
        yield code(signature(name, thing))
        yield from prose(docstring)
        return
    constructor = docstring_of(vars(thing).get("__init__"))
    if any(one.args[0] == "param" for one in (*docstring.params, *constructor.params)):
        yield code(signature(name, thing))
    yield from prose(docstring)
    if constructor.params:
        yield from prose(constructor)
    members = documented_members(thing)
    properties = {key: one for key, one in members.items() if not callable(one)}
    yield table("Property", {key: inspect.getdoc(one) for key, one in properties.items()})
    for key in (key for key in members if key not in properties):
        yield f"#### `{name}.{key}`"
        yield from describe(key, members[key])


def documented_members(owner: type) -> dict[str, Any]:
    """Its public methods and properties, inherited ones too. One with no docstring is private."""
    names = (name for base in owner.__mro__ if "robomem" in base.__module__ for name in vars(base))
    hidden = " ".join(INTERNAL.get(base.__name__, "") for base in owner.__mro__).split()
    public = (name for name in names if not name.startswith("_") and name not in hidden)
    members = {name: getattr(owner, name, None) for name in public}
    return {
        name: member
        for name, member in members.items()
        if (inspect.isroutine(member) or isinstance(member, property)) and member.__doc__
    }


def docstring_of(thing: Any) -> Docstring:
    """Its own. An inherited one would tie the page to another project's version."""
    return parse((thing and thing.__doc__) or "", DocstringStyle.GOOGLE)


def signature(name: str, thing: Any) -> str:
    """Without annotations, which Python versions print differently. The tables say more."""
    parameters = inspect.signature(thing).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    text = name + str(inspect.Signature(bare))
    if len(text) <= 96:
        return text
    lines = re.findall(r"\S.{0,90}(?:,(?= )|$)", text[len(name) + 1 : -1])
    return "\n".join([f"{name}(", *(f"    {line}" for line in lines), ")"])


def prose(docstring: Docstring) -> Iterator[str]:
    for paragraph in (docstring.description or "").strip().split("\n\n"):
        yield code(paragraph) if paragraph.startswith(">>>") else paragraph
    for example in docstring.examples:
        yield code(re.sub(r"^(>>>|\.\.\.) ?", "", example.description or "", flags=re.MULTILINE))
    for heading, kind in (("Argument", "param"), ("Attribute", "attribute")):
        rows = (one for one in docstring.params if one.args[0] == kind)
        yield table(heading, {one.arg_name: one.description for one in rows})
    if returns := docstring.returns:
        text = ": ".join(filter(None, (returns.type_name, returns.description)))
        yield f"**{'Yields' if returns.is_generator else 'Returns'}:** {one_line(text)}"
    yield table("Raises", {one.type_name or "": one.description for one in docstring.raises})


def table(heading: str, rows: dict[str, str | None]) -> str:
    cells = {name: one_line(text).replace("|", "\\|") for name, text in rows.items()}
    lines = [f"| `{name}` | {text} |" for name, text in cells.items()]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines]) if lines else ""


def code(text: str) -> str:
    return f"```python\n{text}\n```"


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
