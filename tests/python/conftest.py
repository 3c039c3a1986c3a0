import os
from pathlib import Path

import pytest
from events_support import Events
from support import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An empty home, and a folder for inputs beside it."""
    monkeypatch.setenv("DATADIET_HOME", str(tmp_path / "home"))
    return Site(tmp_path)


@pytest.fixture
def events(site):
    return Events(site)


@pytest.fixture
def outside():
    if "DATADIET_OUTSIDE_DATA" not in os.environ:
        pytest.skip("DATADIET_OUTSIDE_DATA is not set")
    return Path(os.environ["DATADIET_OUTSIDE_DATA"])
