"""`datadiet init`: a dbt project in the working folder, with datadiet as its package."""

import argparse
import json
from pathlib import Path

from datadiet.dbt_plugin.project import PROJECT, project_dir
from python_udfs.errors import DietError

DBT_PROJECT = """\
name: my_site
profile: datadiet

flags:
  send_anonymous_usage_stats: false

data_tests:
  +store_failures: false
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It writes only the files that are missing."""


def execute(args: argparse.Namespace) -> None:
    if Path("dbt_project.yml").exists() and project_dir() != Path.cwd():
        raise DietError("This folder's dbt project has another profile than `datadiet`.")
    if Path.cwd() == PROJECT:
        raise DietError("This is datadiet's own project: add your models to models/marts/.")
    for name, text in {
        "dbt_project.yml": DBT_PROJECT,
        "profiles.yml": (PROJECT / "profiles.yml").read_text(),
        "packages.yml": f"packages:\n  - local: {json.dumps(str(PROJECT))}\n",
    }.items():
        if not Path(name).exists():
            Path(name).write_text(text)
    Path("models").mkdir(exist_ok=True)
    package = Path("dbt_packages/datadiet")  # The link that `dbt deps` would make.
    package.parent.mkdir(exist_ok=True)
    if package.is_symlink() or not package.exists():
        package.unlink(missing_ok=True)
        package.symlink_to(PROJECT)
    print("Put your models in models/. `datadiet run` and `dbt run` here build them too.")
