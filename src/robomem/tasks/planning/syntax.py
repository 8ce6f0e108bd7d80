"""The parts of a task file that are more than a line of text: draws, blocks and distractors."""

import re
from typing import Annotated, Any, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StrictFloat,
    StrictInt,
    Tag,
)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _lower(text: str) -> str:
    """Names are matched whatever their case. A {variable} keeps its own."""
    return re.sub(
        r"\{[^}]*\}|[^{]+", lambda part: part[0] if "{" in part[0] else part[0].lower(), text
    )


def _refuse_bare_variable(value: Any) -> Any:
    if isinstance(value, dict) and list(value.values()) == [None]:
        raise ValueError(f'put quotes around a value that starts with a brace: "{{{min(value)}}}"')
    return value


Text = Annotated[str, Field(min_length=1, max_length=600), AfterValidator(_tidy)]
Name = Annotated[Text, BeforeValidator(_refuse_bare_variable), AfterValidator(_lower)]
Amount = Annotated[StrictInt | StrictFloat | Text, BeforeValidator(_refuse_bare_variable)]
Names = Annotated[list[Name], Field(min_length=1, max_length=64)]
ListOrName = Annotated[Names | Text, BeforeValidator(_refuse_bare_variable)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Order(_Part):
    """Draws `count` entries of a list, or all of them, in a random order."""

    order: ListOrName
    count: Amount | None = None


class Subset(_Part):
    """Draws `count` entries of a list, and keeps them in the list's order."""

    subset: ListOrName
    count: Amount


class Between(_Part):
    """Draws a whole number. Both ends are included."""

    between: tuple[Amount, Amount]


class Repeat(_Part):
    """Its `steps`, `repeat` times."""

    repeat: Amount
    steps: "Lines"


class Each(_Part):
    """Its `steps` for each entry of the list `of`, which is then the variable named by `each`."""

    each: Text
    of: ListOrName
    steps: "Lines"


class Spread(_Part):
    """Its `steps`, which are cues, at random times within about `spread` seconds."""

    spread: Amount
    steps: "Lines"


class Chores(_Part):
    """A wait of `wait` seconds, in which the `chores` come round `every` so many seconds."""

    wait: Amount
    every: Amount
    chores: "Lines"


class Distractors(_Part):
    """Acts that fill the waits, `per_minute` times a minute, chosen at random from `acts`."""

    per_minute: Amount
    acts: Names


def _told_apart_by(keys: tuple[str, ...], plain: str) -> Discriminator:
    def kind(value: Any) -> str | None:
        fields = vars(value) if isinstance(value, BaseModel) else value
        if not isinstance(fields, dict) or list(fields.values()) == [None]:
            return plain
        return next((key for key in keys if key in fields), None)

    message = f"write a {plain}, or a mapping with one of the keys {', '.join(keys)}"
    return Discriminator(kind, custom_error_type="unknown_kind", custom_error_message=message)


Choices = Annotated[list[Name | dict[str, Name]], Field(min_length=1)]
Draw: TypeAlias = Annotated[
    Annotated[Choices, Tag("list")]
    | Annotated[Order, Tag("order")]
    | Annotated[Subset, Tag("subset")]
    | Annotated[Between, Tag("between")],
    _told_apart_by(("order", "subset", "between"), "list"),
]
Line: TypeAlias = Annotated[
    Annotated[Name, Tag("line")]
    | Annotated[Repeat, Tag("repeat")]
    | Annotated[Each, Tag("each")]
    | Annotated[Spread, Tag("spread")]
    | Annotated[Chores, Tag("chores")],
    _told_apart_by(("repeat", "each", "spread", "chores"), "line"),
]
Lines = Annotated[list[Line], Field(min_length=1, max_length=200)]

for _block in (Repeat, Each, Spread, Chores):
    _block.model_rebuild()
