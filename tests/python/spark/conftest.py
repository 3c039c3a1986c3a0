import pytest
from spark_support import QUICK
from support import Site

from datadiet.dbt_plugin import spark_session


@pytest.fixture(autouse=True, scope="session")
def java(tmp_path_factory):
    """PySpark forks once to start Java, which can crash after dbt has run on DuckDB in the same
    process. Only these tests use both engines in one."""
    with pytest.MonkeyPatch.context() as patch:
        use_local_spark(patch, tmp_path_factory.mktemp("java"))
        spark_session.start().stop()


@pytest.fixture(autouse=True)
def local_spark(monkeypatch, tmp_path):
    use_local_spark(monkeypatch, tmp_path)


def use_local_spark(monkeypatch, tmp_path):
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
    site = Site(tmp_path / "spark [1] {a} 100%", "spark")
    site.home = site.folder / "home 😀"
    return site
