"""Protocol sheets: what an operator sets up for each trial on a robot, and what earns a mark."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from robomem.core.conventions import CONTROL_HZ
from robomem.core.errors import InputError, invalid_file
from robomem.core.files import read_yaml
from robomem.tasks.acts import ACTOR, Act
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task, TaskId, Text
from robomem.tasks.env import TaskEnv
from robomem.tasks.variants import Variant

TALLY_KEYS = "abcd"
Prompt = Annotated[str, Field(min_length=1, max_length=2048)]


class _Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )


class Trial(_Strict):
    setup: list[Text] = []
    prompts: list[Prompt] = Field(min_length=1)  # the operator moves on from one to the next
    stages: list[Text] = Field(min_length=1, max_length=60)


class Sheet(_Strict):
    format: Literal[1]
    id: TaskId
    title: Text
    suite: Text = "custom"
    category: Text = "other"
    version: int = Field(default=0, ge=0)
    seconds: float = Field(gt=0, le=3600)  # the time limit
    tallies: list[Text] = Field(default=[], max_length=len(TALLY_KEYS))
    trials: list[Trial] = Field(min_length=1)

    def trial(self, number: int) -> Trial:
        """The trials repeat if a run has more than the sheet."""
        return self.trials[number % len(self.trials)]


def choose_sheets(names: list[str], trials: int) -> tuple[dict[str, Sheet], dict[str, Task]]:
    """Resolve task ids, task files and sheet files. Also return the tasks behind the sheets."""
    sheets: dict[str, Sheet] = {}
    tasks = {}
    for name in names:
        path = Path(name).expanduser()
        content = read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else None
        if isinstance(content, dict) and "fixtures" not in content:
            try:
                sheet = Sheet.model_validate(content)
            except ValidationError as error:
                raise invalid_file(path, error) from None
        else:
            (task,) = select_tasks(names=[name])
            tasks[task.id], sheet = task, sheet_of(task, trials)
        if sheets.setdefault(sheet.id, sheet) != sheet:
            raise InputError(f"Two different sheets have the id {sheet.id!r}. Give {name} its own.")
    return sheets, tasks


def sheet_of(task: Task, trials: int) -> Sheet:
    """Trial n is what seed n draws, so that a robot and the simulator face the same problems."""
    drawn = []
    with closing(TaskEnv(task, cameras=False)) as env:
        for seed in range(trials):
            env.reset(seed=seed)
            setup = _setup(env.decisions.variants[env.episode.variant])
            drawn.append(
                Trial(setup=setup, prompts=list(env.episode.prompts), stages=env.episode.stages)
            )
    return Sheet(
        format=1,
        **task.model_dump(include={"id", "title", "suite", "category", "version"}),
        seconds=min(task.max_steps / CONTROL_HZ, 3600),
        tallies=["wrong_scoops"] * (task.script == "scoops"),
        trials=drawn,
    )


def _setup(variant: Variant) -> list[str]:
    start = variant.worlds[0]
    lines = [f"{item}: {place}" for item, place in start.locations.items()]
    lines += [f"Light the lamp of the {place} until an item lands there." for place in start.lit]
    lines += [f"Let dip number {dip} come up empty." for dip in sorted(start.misses)]
    for position, act in variant.acts.items():
        done = [step for step in variant.plan[:position] if step.verb not in ("wait", "rest")]
        when = f"After '{done[-1]}'" if done else "At the start"
        lines.append(f"{when}, the {ACTOR} {_described(act)}.")
    return lines


def _described(act: Act) -> str:
    if act.verb == "swaps":
        return f"swaps the {act.place} and the {act.other}"
    if act.thing:
        return (
            f"{act.verb} the {act.thing} {'from' if act.verb == 'lifts' else 'to'} the {act.place}"
        )
    return act.verb
