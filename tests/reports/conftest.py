import os
import shutil

import pytest

import sweep
from tests.reports.study import STUDY


@pytest.fixture(scope="session")
def launched(tmp_path_factory):
    """A small study with every kind of claim, really played, and its report."""
    return sweep.launch(STUDY, out=tmp_path_factory.mktemp("report"), workers=0, progress=False)


@pytest.fixture
def program():
    """Finds a program on PATH. Its absence skips the test, except in CI."""

    def find(*names):
        if not (paths := list(filter(None, map(shutil.which, names)))):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
        return paths[0]

    return find
