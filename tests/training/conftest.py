import pytest
from generation.commands import generate_arguments
from training.tiny import TINY, robomem, train


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """Two demonstrations in `demos`. Leave them as they are."""
    root = tmp_path_factory.mktemp("planners")
    assert robomem(*generate_arguments(root / "demos", "--episodes", 2, "--grasps", "known")) == 0
    return root


@pytest.fixture(scope="session")
def predimem(workspace):
    """A tiny planner's checkpoint. Leave it as it is."""
    assert train(workspace, "predimem", workspace / "predimem", **TINY) == 0
    return workspace / "predimem"
