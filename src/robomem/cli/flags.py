"""From a command's `Options` to its flags."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args

import tyro
from pydantic.fields import FieldInfo

from robomem.core.errors import InputError
from robomem.core.options import Flag, Options, around_options, flag_of

Command = Callable[..., int | None]


def with_flags(command: Command, arguments: Sequence[str] = ()) -> Command:
    """The command as tyro parses it: a parameter `options` becomes a flag for each field.

    The `Options` are given only the flags that are among `arguments`, and so know which were typed.
    """
    if "options" not in inspect.signature(command).parameters:
        return command
    _, kind, others = around_options(command)
    flags = {name: _parameter(name, kind) for name in kind.offered()}

    typed = _flags_in(arguments)

    def call(**values: Any) -> int | None:
        given = {}
        for name, parameter in flags.items():
            if (value := values.pop(name)) != parameter.default or name in typed:
                join = _flag(kind.model_fields[name]).join
                given[name] = join(value) if join else value
        return command(kind(**given), **values)

    parameters = [*flags.values(), *(one.replace(kind=one.KEYWORD_ONLY) for one in others)]
    vars(call)["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = {one.name: one.annotation for one in parameters}
    call.__doc__ = command.__doc__
    return call


def refuse_repeats(arguments: Sequence[str], command: Command) -> None:
    """The parser would keep only the last value of a flag that does not collect its values."""
    for name, count in _flags_in(arguments).items():
        hint = command.__annotations__.get(name)
        if count > 1 and hint and tyro.conf.UseAppendAction not in get_args(hint):
            raise InputError(f"{flag_of(name)} is given {count} times. Give it once.")


def _flags_in(arguments: Sequence[str]) -> Counter[str]:
    flags = (argument for argument in arguments if argument.startswith("--"))
    return Counter(flag[2:].partition("=")[0].replace("-", "_") for flag in flags)


def _flag(field: FieldInfo) -> Flag:
    """The last that is declared, which may lie within `X | None`."""
    inner = [mark for kind in get_args(field.annotation) for mark in get_args(kind)]
    return [Flag(), *(one for one in (*inner, *field.metadata) if isinstance(one, Flag))][-1]


def _parameter(name: str, kind: type[Options]) -> inspect.Parameter:
    field = kind.model_fields[name]
    flag, hint = _flag(field), field.annotation
    default = field.get_default(call_default_factory=True)
    is_required = field.is_required() or flag.is_required
    marks: list[Any] = [tyro.conf.Positional] if flag.is_positional else []
    if flag.join:
        hint, default, marks = list[str], [], [tyro.conf.UseAppendAction]
    elif flag.is_text or hint is Any:
        default = default if isinstance(default, str) else None
        hint = str if default else str | None
    has_no_default = default is None or default is False or default == []
    shown = "(required)" if is_required else "" if has_no_default else None
    marks.append(
        tyro.conf.arg(
            help=kind.help(name).replace("`", ""),
            metavar=flag.metavar,
            help_behavior_hint=shown,
        )
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        # A flag that collects needs a list to begin with. The `Options` then miss it, if need be.
        default=inspect.Parameter.empty if is_required and not flag.join else default,
        annotation=Annotated[hint, *marks],
    )
