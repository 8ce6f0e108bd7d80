"""The errors that users see."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class RobomemError(Exception):
    """A problem that the user can mend. The command line prints it without a traceback."""


class InputError(RobomemError, ValueError):
    """A bad argument, action or file."""


class StopRun(RobomemError):
    """A fault that every later episode would meet too, such as a refused key.

    The run ends at once. The episode is not recorded, so the same command resumes it.
    """


def unknown_choice(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `choices`."""
    valid = list(choices)
    close = get_close_matches(str(name), valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(valid) or 'none'}.")


def invalid_file(source: object, error: "ValidationError") -> InputError:
    """Restate pydantic's findings about a user's file, a line for each field."""
    lines = [f"{source} is not valid:"]
    for problem in error.errors():
        where = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        lines.append(f"  {where}: {message}" if where else f"  {message}")
    return InputError("\n".join(lines))
