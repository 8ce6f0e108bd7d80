"""Options that are declared once, and then serve as keywords, as flags and as stored settings.

An option is a field of an `Options` class, with its type, limits, default and docstring. A function
that takes such a class gets a keyword for each field from `@keywords`. A command that takes one
gets a flag for each.
"""

import inspect
import json
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import update_wrapper
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)
from pydantic.fields import FieldInfo

from robomem.core.errors import InputError, unknown_choice
from robomem.core.json_files import parse_json

Result = TypeVar("Result")

_LIMITS = {  # by pydantic's type of error
    "greater_than_equal": "at least {ge:g}",
    "greater_than": "above {gt:g}",
    "less_than_equal": "at most {le:g}",
    "less_than": "below {lt:g}",
}


@dataclass(frozen=True)
class Flag:
    """How an option is typed on the command line, where its Python type does not say.

    Attributes:
        metavar: What stands for its value in `--help`.
        is_text: The command passes on the text that was typed, for the field's validator to read.
        join: The flag may be repeated, and this makes one value of all its texts. Any other flag
            is refused if it is repeated.
        is_required: The command needs it, although Python has a default.
        is_positional: The command takes it without a flag.
    """

    metavar: str | None = None
    is_text: bool = False
    join: Callable[[list[str]], Any] | None = None
    is_required: bool = False
    is_positional: bool = False


class Options(BaseModel):
    """A group of options. Inherit from several to combine them. A bad value raises `InputError`.

    A subclass may declare a field again to change its default, and keeps the docstring if it gives
    none. The inherited fields that it lists in `omitted` are not offered, and keep their defaults.
    """

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
        use_attribute_docstrings=True,
    )
    omitted: ClassVar[tuple[str, ...]] = ()

    def __init__(self, /, **values: Any) -> None:
        offered = self.offered()
        for name, value in values.items():
            if name not in offered:
                raise unknown_choice("option", name, offered)
            if isinstance(value, bool) and _is_a_number(offered[name]):
                raise InputError(f"{flag_of(name)} takes a number, not {value}.")
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(_restated(error.errors()[0])) from None

    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]  # stored files bypass it

    @classmethod
    def offered(cls) -> dict[str, FieldInfo]:
        """The fields that users may set."""
        return {name: field for name, field in cls.model_fields.items() if name not in cls.omitted}

    @classmethod
    def help(cls, name: str) -> str:
        """The docstring of a field, on one line."""
        fields = (getattr(base, "__pydantic_fields__", {}).get(name) for base in cls.__mro__)
        return " ".join(next(one.description for one in fields if one and one.description).split())

    def of(self, group: type[BaseModel]) -> dict[str, Any]:
        """The values of the fields that it shares with `group`, to be passed on or stored."""
        return {name: value for name, value in self if name in group.model_fields}

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """Raise if any of these options is not at its default. `reason` follows its flag."""
        for name in names:
            default = type(self).model_fields[name].get_default(call_default_factory=True)
            if getattr(self, name) != default:
                raise InputError(f"{flag_of(name)} {reason}.")


def keywords(*positional: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Let a function that takes `Options` be called with a keyword for each of their fields.

    Its signature and its docstring list them. It also still takes the `Options` themselves.

    Args:
        positional: The fields that may be given without their names, in order.
    """

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        before, kind, after = around_options(function)

        def call(*arguments: Any, **given: Any) -> Result:
            others = {one.name: given.pop(one.name) for one in after if one.name in given}
            values = arguments[len(before) :]
            if values and isinstance(values[0], kind) and not given:
                return function(*arguments, **others)
            if len(values) > len(positional) or given.keys() & positional[: len(values)]:
                unnamed = f" but {', '.join(positional)}" if positional else ""
                raise InputError(f"Give each option once, and all{unnamed} by name.")
            options = kind(**dict(zip(positional, values, strict=False)), **given)
            return function(*arguments[: len(before)], options, **others)

        names = list(dict.fromkeys([*positional, *kind.offered()]))
        parameters = [_parameter(name, kind, name in positional) for name in names]
        update_wrapper(call, function)
        del vars(call)["__wrapped__"]  # so that tools for documentation read the new signature
        signature = inspect.signature(function).replace(parameters=[*before, *parameters, *after])
        vars(call)["__signature__"] = signature
        call.__doc__ = _with_arguments(function.__doc__, {name: kind.help(name) for name in names})
        return call

    return decorate


def around_options(
    function: Callable[..., Any],
) -> tuple[list[inspect.Parameter], type[Options], list[inspect.Parameter]]:
    """The class of a function's parameter `options`, and the parameters before and after it."""
    parameters = inspect.signature(function).parameters
    listed, place = list(parameters.values()), list(parameters).index("options")
    return listed[:place], listed[place].annotation, listed[place + 1 :]


def flag_of(name: str) -> str:
    """An option's name on the command line, by which errors name it too."""
    return f"--{name.replace('_', '-')}"


def json_object(option: str, text: str, example: str = '{"name": "value"}') -> dict[str, Any]:
    """Read the JSON object that was typed for `option`."""
    advice = f"{option} takes a JSON object, such as '{example}'"
    try:
        fields = parse_json(text)
        json.dumps(fields, allow_nan=False)  # NaN is not JSON, and would never equal its saved self
    except ValueError as error:
        raise InputError(f"{advice}: {error}.") from error
    if not isinstance(fields, dict):
        raise InputError(f"{advice}, not {text}.")
    return fields


def _read_json(value: Any, about: ValidationInfo) -> Any:
    if isinstance(value, str):
        return json_object(flag_of(str(about.field_name)), value)
    return {} if value is None else value


def _as_text(path: Any) -> Any:
    """A `Run` or a `Store` stands for its folder."""
    return os.fspath(path) if isinstance(path, os.PathLike) else path


JsonObject = Annotated[dict[str, Any], BeforeValidator(_read_json), Flag("JSON", is_text=True)]
Count = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(ge=0), Flag("SECONDS")]
UserPath = Annotated[Path, BeforeValidator(_as_text), AfterValidator(Path.expanduser)]


def _is_a_number(field: FieldInfo) -> bool:
    kinds = getattr(field.annotation, "__args__", [field.annotation])
    return any(getattr(kind, "__origin__", kind) in (int, float) for kind in kinds)


def _restated(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    flag = flag_of(problem["loc"][0])
    if problem["type"] == "missing" and len(problem["loc"]) == 1:
        return f"{flag} is required."
    if problem["type"] == "literal_error":
        choices = problem["ctx"]["expected"].replace("'", "").replace(" or ", ", ").split(", ")
        return str(unknown_choice(flag[2:], problem["input"], choices))
    if limit := _LIMITS.get(problem["type"]):
        return f"{flag} must be {limit.format(**problem['ctx'])}, not {problem['input']}."
    return f"{flag} cannot be {problem['input']!r:.60}. {problem['msg']}."


def _parameter(name: str, kind: type[Options], is_positional: bool) -> inspect.Parameter:
    field, empty = kind.model_fields[name], inspect.Parameter.empty
    return inspect.Parameter(
        name,
        inspect.Parameter.POSITIONAL_OR_KEYWORD
        if is_positional
        else inspect.Parameter.KEYWORD_ONLY,
        default=empty if field.is_required() else field.get_default(call_default_factory=True),
    )


def _with_arguments(docstring: str | None, helps: Mapping[str, str]) -> str:
    """Add to a Google-style docstring's `Args`, or begin that section before the `Returns`."""
    text = inspect.cleandoc(docstring or "")
    lines = "".join(
        "\n"
        + textwrap.fill(f"{name}: {one}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, one in helps.items()
    )
    if "\nArgs:" in text:
        return text.replace("\nArgs:", f"\nArgs:{lines}")
    ends = (text.find(f"\n\n{section}:") for section in ("Returns", "Raises"))
    end = next((place for place in ends if place >= 0), len(text))
    return f"{text[:end]}\n\nArgs:{lines}{text[end:]}"
