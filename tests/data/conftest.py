import pytest
from data.synthetic import SyntheticDataset, write_all

from robomem.data.hdf5.writer import Hdf5Writer
from robomem.data.keyframes import stored_keyframes
from robomem.data.lerobot.writer import LeRobotWriter


@pytest.fixture
def source(tmp_path):
    return SyntheticDataset(tmp_path / "source")


@pytest.fixture
def hdf5(source, tmp_path):
    return write_all(Hdf5Writer(source, tmp_path / "hdf5", [], stored_keyframes))


@pytest.fixture
def lerobot_v2(source, tmp_path):
    out = tmp_path / "v2"
    return write_all(LeRobotWriter(source, out, [], stored_keyframes, "h264", version="v2.1"))


@pytest.fixture
def lerobot(source, tmp_path):
    return write_all(LeRobotWriter(source, tmp_path / "lerobot", [], stored_keyframes, "h264"))
