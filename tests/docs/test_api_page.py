import runpy
from pathlib import Path

import robomem

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_api.py"))


def test_the_page_is_current():
    page = SCRIPT["PAGE"].read_text(encoding="utf-8")
    assert page == SCRIPT["page"](), "Run: python docs/write_api.py"


def test_every_public_name_is_there_with_a_docstring_of_its_own():
    names = [name for section in SCRIPT["public_names"]().values() for name in section]
    assert set(robomem.__all__) <= set(names)
    for name in names:
        thing = SCRIPT["find"](name)
        assert thing.__doc__ and not thing.__doc__.startswith(f"{thing.__name__}("), name
