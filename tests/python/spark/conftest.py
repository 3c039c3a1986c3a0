import pytest
from spark_support import QUICK
from support import Site


@pytest.fixture(autouse=True)
def local_spark(monkeypatch, tmp_path):
    monkeypatch.setenv("DATADIET_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATADIET_SPARK", "local[2]")
    monkeypatch.setenv("DATADIET_SPARK_CONF", QUICK)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")


@pytest.fixture
def duck(tmp_path):
    return Site(tmp_path / "duckdb")


@pytest.fixture
def spark(tmp_path):
    """Hadoop reads several of these characters as a pattern or an escape."""
    return Site(tmp_path / "spark [1] {a} 100%", "spark")
