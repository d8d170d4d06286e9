import pytest

from tests.run.processes import Gated


@pytest.fixture
def gated(tmp_path):
    return Gated(tmp_path)
