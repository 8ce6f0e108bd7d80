import pkgutil
import re
from pathlib import Path

import robomem
import robomem.data

PAGE = Path(__file__).parents[2] / "docs/api.md"


def test_every_public_name_is_there_with_a_docstring_of_its_own():
    names = re.findall(r"^::: (\S+)", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    for package in (robomem, robomem.data):
        assert {f"{package.__name__}.{name}" for name in package.__all__} <= set(names)
    for name in names:
        thing = pkgutil.resolve_name(name)
        assert thing.__doc__ and not thing.__doc__.startswith(f"{thing.__name__}("), name
