"""A task as it is written in YAML."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from robomem.core.errors import InputError, invalid_file, unknown_choice
from robomem.core.files import read_yaml
from robomem.sim.groceries import GROCERIES, Grocery
from robomem.sim.own_items import OwnItem
from robomem.sim.scene import Fixture, TablePoint
from robomem.tasks.dials import Dial, DialName
from robomem.tasks.registration import gym_id

TASK_FORMAT = 2


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _lower(text: str) -> str:
    """Names are matched whatever their case. A {variable} keeps its own."""
    return re.sub(
        r"\{[^}]*\}|[^{]+", lambda part: part[0] if "{" in part[0] else part[0].lower(), text
    )


def _is_misread(name: str) -> bool:
    reserved = {"and", "from", "in", "into", "on", "onto", "over", "the", "to"}
    return bool(reserved & set(name.split())) or name in ("away", "hand", "table", "world")


def _refuse_bare_variable(value: Any) -> Any:
    if isinstance(value, dict) and list(value.values()) == [None]:
        raise ValueError(f'put quotes around a value that starts with a brace: "{{{min(value)}}}"')
    return value


Text = Annotated[str, Field(min_length=1, max_length=600), AfterValidator(_tidy)]
Name = Annotated[Text, BeforeValidator(_refuse_bare_variable), AfterValidator(_lower)]
Start = Annotated[
    Annotated[TablePoint, Tag("point")] | Annotated[Name, Tag("place")],
    Discriminator(lambda value: "point" if isinstance(value, list | tuple) else "place"),
]
TaskId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
ScriptName = Literal["search", "scoops", "dust", "brush", "shell"]
Choices = Annotated[list[Name | dict[str, Name]], Field(min_length=1)]


class Task(BaseModel):
    """Scene, hidden variables, instruction and plan. The stages follow from the plan."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    format: Annotated[int, Field(ge=1, le=TASK_FORMAT)]
    id: TaskId
    title: Text
    suite: Text = "custom"
    category: Text = "other"
    version: Annotated[int, Field(ge=0)] = 0
    max_steps: Annotated[int, Field(ge=1, le=100_000)] = 3000
    arms: Literal[1, 2] = Field(default=1, exclude_if=lambda arms: arms == 1)
    # The code of a built-in task whose plan cannot be written down: see scripts.py.
    script: ScriptName | None = Field(default=None, exclude_if=lambda name: name is None)
    dials: dict[DialName, Dial] = Field(
        default={}, max_length=8, exclude_if=lambda dials: not dials
    )
    objects: dict[Name, OwnItem] = Field(default={}, max_length=12, exclude_if=lambda own: not own)
    fixtures: Annotated[dict[Name, Fixture], Field(max_length=12)]
    items: Annotated[dict[Name, Start], Field(min_length=1)]
    hidden: dict[str, Choices] = {}
    lamp: Name | None = None
    instructions: Annotated[list[Text], Field(min_length=1, max_length=20)]
    paraphrases: dict[Literal["training", "test"], Annotated[list[Text], Field(max_length=100)]] = (
        Field(default={}, exclude_if=lambda pools: not pools)
    )
    # A task may wait for `robomem decompose` to propose its plan.
    plan: Annotated[list[Name], Field(max_length=60)] = []

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"a task is a mapping with the keys {', '.join(cls.model_fields)}")
        if isinstance(data.get("format"), int) and data["format"] > TASK_FORMAT:
            raise ValueError(
                f"format {data['format']} needs a newer robomem: this reads {TASK_FORMAT}"
            )
        for key in data:
            if key not in cls.model_fields:
                raise unknown_choice("key", key, cls.model_fields)
        return {key: value for key, value in data.items() if value is not None}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.dials and self.format < 2:
            raise ValueError("dials need `format: 2`")
        for name in self.objects:
            if name not in self.items:
                raise ValueError(f"the object {name!r} is not among the items: say where it starts")
            if name in (*GROCERIES, *self.fixtures) or _is_misread(name):
                raise ValueError(f"the object {name!r} needs a plain name that nothing else has")
        trained = {*self.instructions, *self.paraphrases.get("training", ())}
        for text in trained.intersection(self.paraphrases.get("test", ())):
            raise ValueError(f"the test paraphrase {text!r} is also used in training")
        return self

    @field_validator("items")
    @classmethod
    def _known_groceries(cls, items: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        known = [*GROCERIES, *info.data.get("objects", items)]  # faulty objects are named already
        for name in items:
            if name not in known:
                raise unknown_choice("grocery", name, [*known, "or one declared under `objects`"])
        return items

    @field_validator("fixtures")
    @classmethod
    def _usable_names(cls, fixtures: dict[str, Fixture]) -> dict[str, Fixture]:
        for name in fixtures:
            if name in GROCERIES or _is_misread(name):
                raise ValueError(f"{name!r} would be misread in a subtask: choose another name")
        return fixtures

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Read the file's form. `robomem.tasks.catalog.load_task` also checks its plan."""
        try:
            return cls.model_validate(read_yaml(path), context={"folder": path.parent})
        except ValidationError as error:
            raise invalid_file(path, error) from None

    def with_dials(self, settings: Mapping[str, int] | None) -> Self:
        """This task with some dials set, such as {"delay": 600}. The others stay as they are."""
        if not isinstance(settings, Mapping | None):
            raise InputError(f"dials is a mapping such as {{'delay': 600}}, not {settings!r}.")
        dials = dict(self.dials)
        for name, value in (settings or {}).items():
            if not dials:
                raise InputError(f"Task {self.id} has no dials, so {name!r} cannot be set.")
            if name not in dials:
                raise unknown_choice(f"dial of task {self.id}:", name, dials)
            dials[name] = dials[name].set_to(name, value)
        return self.model_copy(update={"dials": dials}) if settings else self

    @property
    def groceries(self) -> dict[str, Grocery]:
        """What each of its items is: one of its own objects, or a built-in one."""
        own = self.objects
        return {name: own[name].grocery if name in own else GROCERIES[name] for name in self.items}

    @property
    def dial_values(self) -> dict[str, int]:
        """What each dial is set to, defaults included."""
        return {name: dial.setting for name, dial in self.dials.items()}

    @property
    def gym_id(self) -> str:
        return gym_id(self.suite, self.id, self.version)
