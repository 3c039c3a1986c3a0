"""Spare dbt the work that a run of this project does not need. None of it changes a result."""

import functools
from collections.abc import Sequence
from typing import Any

import parsedatetime
from dbt import compilation
from dbt.artifacts.schemas.results import RunStatus
from dbt.artifacts.schemas.run import RunResult
from dbt.task.run import ModelRunner
from sqlparse.engine import grouping

from datadiet.dbt_plugin import bridge

compile_model, execute_model = ModelRunner.compile, ModelRunner.execute
parse_and_inject = compilation.inject_ctes_into_sql
# For the result of each query, dbt has the same tables for reading dates built anew.
date_constants = functools.cache(parsedatetime.Constants)


def compile_if_due(runner: Any, manifest: Any) -> Any:
    """Most models have no job in most runs. An ephemeral one is compiled with its first reader."""
    run = bridge.BRIDGE.run
    with bridge.ONE_THREAD:
        runner.is_idle = run and bridge.call(None, run, "is_idle", runner.node.name)
        return runner.node if runner.is_idle else compile_model(runner, manifest)


def execute_if_due(runner: Any, model: Any, manifest: Any) -> RunResult:
    if not getattr(runner, "is_idle", False):
        return execute_model(runner, model, manifest)
    bridge.call(None, bridge.BRIDGE.run, "finish", model.name)
    return RunResult.from_node(model, RunStatus.Success, "up to date")


def inject_ctes(sql: str, ctes: Sequence[Any]) -> str:
    """dbt parses the whole query to find its `with`, which takes longer than most queries run."""
    if not ctes or not bridge.BRIDGE.run:
        return parse_and_inject(sql, list(ctes))
    return f"with {', '.join(cte.sql for cte in ctes)}\nselect * from (\n{sql}\n) as model_rows"


def install() -> None:
    ModelRunner.compile, ModelRunner.execute = compile_if_due, execute_if_due  # type: ignore[method-assign,assignment]
    compilation.inject_ctes_into_sql = inject_ctes
    parsedatetime.Constants = date_constants
    # dbt's own commands lift these limits. sqlfluff does not, and would skip the largest models.
    grouping.MAX_GROUPING_DEPTH = grouping.MAX_GROUPING_TOKENS = None  # type: ignore[assignment]
