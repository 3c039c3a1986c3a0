"""The documented Airflow task, run as a worker would: by bash, without datadiet on its path."""

import ast
import os
import re
import shutil
import subprocess
import sys

from support import Site, crowd

from datadiet.dbt_plugin.project import PROJECT


def test_the_task_runs_and_gates_with_a_bare_path(tmp_path):
    site = Site(tmp_path)
    site.home = tmp_path / "warehouse"
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "datadiet.yml").write_text(f"webrequest_path: {site.write(crowd())}")

    text = (PROJECT / "docs/operations.md").read_text().replace("/srv/datadiet", str(tmp_path))
    code = re.search(r"```python\n(from airflow.*?)```", text, re.DOTALL)[1]
    (call,) = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    task = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    inherited = {name: os.environ[name] for name in {"PYTHONPATH"} & os.environ.keys()}
    subprocess.run(
        [shutil.which("bash"), "-c", task["bash_command"]],
        cwd=task["cwd"],
        env=inherited | {"PATH": str(tmp_path / "no-programs")},
        check=True,
    )
    assert site.outcomes() == {"published": 72}
