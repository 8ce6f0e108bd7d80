import pytest
from generation.commands import generate_arguments
from training.tiny import FROM_NOTHING, robomem, train


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """Two demonstrations in `demos`, and planners in `base` and `predimem`. Leave them as is."""
    root = tmp_path_factory.mktemp("planners")
    assert robomem(*generate_arguments(root / "demos", "--episodes", 2, "--grasps", "known")) == 0
    assert train(root, "base", root / "base", **FROM_NOTHING) == 0
    assert train(root, "predimem", root / "predimem", "--base", root / "base") == 0
    return root
