import pytest
from generation.commands import generate_arguments

from robomem.cli.main import main


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Two episodes of the short task, with the default settings. Tests must not change it."""
    out = tmp_path_factory.mktemp("store")
    assert main(generate_arguments(out, "--episodes", 2)) == 0
    return out
