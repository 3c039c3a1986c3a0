"""Another dbt project installs this one as a package, and counts its own table by the week."""

import subprocess

import duckdb
from support import BIN

from datadiet.dbt_plugin.project import PROJECT

FILES = {
    "dbt_project.yml": "{name: shop, profile: shop}",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
    "packages.yml": f"packages: [{{local: {PROJECT}}}]",
    "models/hits.sql": """
        select *, {{ datadiet.cookie_date('cookie') }} as seen_on from (values
            (timestamp '2024-01-01 09:00', 'fr', 'a', '31-Dec-2023', false),
            (timestamp '2024-01-02 09:00', 'fr', 'a', '2024-01-01', false),
            (timestamp '2024-01-08 09:00', 'fr', 'a', '2024-01-02', false),
            (timestamp '2024-01-03 09:00', null, 'b', null, true)
        ) as hits (hit_at, shop, visitor, cookie, sent_no_cookies)""",
    "models/weekly.sql": """
        {{ datadiet.unique_devices(
            ref('hits'), 'week', ['shop'], client=['visitor'],
            requested_at='hit_at', last_access='seen_on'
        ) }}""",
}


def test_the_macro_serves_another_project(tmp_path):
    (tmp_path / "models").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for command in ("deps", "run"):
        done = subprocess.run([BIN / "dbt", command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    with duckdb.connect(tmp_path / "shop.duckdb") as db:
        rows = db.sql("select day(period_start), * exclude (period_start) from weekly").fetchall()
    assert set(rows) == {(1, "fr", 1, 0, 1), (1, None, 0, 1, 1), (8, "fr", 1, 0, 1)}
