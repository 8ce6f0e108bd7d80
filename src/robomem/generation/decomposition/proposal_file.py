"""The plan file: a whole task, with a proposed plan, for a person to read and correct."""

import math
import textwrap
from pathlib import Path

import yaml

from robomem.core.chat import printable
from robomem.core.errors import InputError
from robomem.generation.decomposition.proposal import Proposal
from robomem.tasks.definition import Task

_PASSED = "Every step can be done. Check that they are the steps that the instruction asks for."
_FAILED = "Correct the steps below, and remove the # before each."


def check_new_plan_file(path: Path) -> None:
    """Refuse a path before the model's time is spent."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"The plan file's name must end in .yaml or .yml, and {path} does not.")
    if path.exists():
        raise InputError(f"{path} already exists, and may hold corrections. Choose another name.")


def write_plan_file(path: Path, task: Task, proposal: Proposal, model: str) -> None:
    """A plan that failed is written as comments, so that it cannot be run as it stands."""
    fields = task.model_dump(mode="json", exclude={"plan"}, exclude_defaults=True)
    notes = [_PASSED] if proposal.passes else [f"It does not pass. {proposal.problem}", _FAILED]
    comments = [
        f"# {line}\n"
        for note in (f"Proposed by {printable(model)}.", *notes)
        for line in textwrap.wrap(note, 98)
    ]
    indent = "  " if proposal.passes else "  # "
    steps = [
        indent + yaml.safe_dump([step], allow_unicode=True, width=math.inf)
        for step in proposal.steps
    ]
    head = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=98)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write("".join([head, *comments, "plan:\n", *steps]))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


class _Dumper(yaml.SafeDumper):
    """Writes a point as [x, y], and everything else a line an entry."""

    def represent_list(self, data: list) -> yaml.SequenceNode:  # type: ignore[override]
        is_point = all(isinstance(entry, float) for entry in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_point)


_Dumper.add_representer(list, _Dumper.represent_list)
