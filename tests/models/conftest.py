import pytest
from tiny_vlms import FAMILIES, save_tiny_vlm


@pytest.fixture(scope="package", params=FAMILIES)
def folder(request, tmp_path_factory):
    return save_tiny_vlm(request.param, tmp_path_factory.mktemp(request.param))
