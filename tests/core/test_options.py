import inspect
import math
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

from robomem import InputError
from robomem.cli.flags import with_flags
from robomem.core.options import Count, JsonObject, Options, Seconds, UserPath, keywords


class Shared(Options):
    trials: Count = 10
    """How many."""
    secret: int = 0
    """Not for everyone."""


class Example(Shared):
    omitted = ("secret",)

    source: UserPath
    """Where from."""
    trials: Count = 3
    pause: Seconds | None = None
    """How long."""
    arguments: JsonObject | None = None
    """What else."""
    mode: Literal["fast", "full"] = "fast"
    """Which way."""


@keywords("source")
def example(options: Example):
    """Do it.

    Returns:
        The options.
    """
    return options


def test_each_field_is_a_documented_keyword():
    signature = "(source, *, trials=3, pause=None, arguments=None, mode='fast')"
    assert str(inspect.signature(example)) == signature
    assert "Args:\n    source: Where from.\n    trials: How many.\n" in example.__doc__
    assert example.__doc__.endswith("mode: Which way.\n\nReturns:\n    The options.")
    options = example("~/data", trials=np.int64(4), arguments='{"a": 1}')
    assert (options.source, options.trials) == (Path.home() / "data", 4)
    assert options.arguments == {"a": 1}
    assert example(options) is options


def test_each_field_is_a_flag():
    def command(options: Example, json: bool = False): ...

    flags = list(inspect.signature(with_flags(command)).parameters)
    assert flags == ["trials", "source", "pause", "arguments", "mode", "json"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"trails": 2}, "Unknown option 'trails'. Did you mean 'trials'?"),
        ({"secret": 1}, "Unknown option 'secret'"),
        ({"trials": 0}, "--trials must be at least 1, not 0"),
        ({"trials": 2.5}, "--trials cannot be 2.5"),
        ({"pause": True}, "--pause takes a number, not True"),
        ({"pause": math.nan}, "--pause cannot be nan"),
        ({"arguments": "[1]"}, "--arguments takes a JSON object"),
        ({"mode": "ful"}, "Did you mean 'full'"),
        ({"source": "again"}, "Give each option once"),
    ],
)
def test_a_bad_value_is_named(given, message):
    with pytest.raises(InputError, match=message):
        example("data", **given)
