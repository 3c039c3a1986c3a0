"""Invoke dbt on this project, wherever it is installed."""

import gc
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from datadiet.dbt_plugin import cache
from datadiet.store.home import home_path
from python_udfs.errors import DietError

PACKAGE = Path(__file__).parent.parent
PROJECT = PACKAGE / "dbt" if (PACKAGE / "dbt").is_dir() else PACKAGE.parent


def project_dir() -> Path:
    """The working folder's dbt project, if it has one with datadiet's profile; else datadiet's."""
    file = Path("dbt_project.yml")
    is_ours = file.exists() and re.search(r"""^profile: *["']?datadiet\b""", file.read_text(), re.M)
    return Path.cwd() if is_ours else PROJECT


def engine_of(target: str) -> AbstractContextManager[None]:
    """DuckDB is set up by a dbt plugin. dbt-spark takes none, so Spark is set up around dbt."""
    if target != "spark":
        return nullcontext()
    try:
        from datadiet.dbt_plugin.spark_adapter import attached
    except ImportError:
        raise DietError("--target spark needs the extra: pip install 'datadiet[spark]'") from None
    return attached(project_dir())


class Dbt:
    def __init__(self, settings: Mapping[str, Any], target: str) -> None:
        # dbt loads a `.env`, which must not move the home halfway through a command.
        os.environ["DATADIET_HOME"], self.project = str(home_path()), project_dir()
        gc.disable()  # Importing dbt makes a million objects and no garbage.
        from mashumaro.config import BaseConfig

        BaseConfig.lazy_compilation = True  # Of dbt's hundreds of serializers, a run needs few.
        from dbt.cli.main import dbtRunner

        self.runner, self.settings, self.target = dbtRunner, settings, target
        digest = cache.project_digest(self.project)
        # No setting changes the graph, so all homes share it.
        self.cached = cache.folder() / f"{target}-{digest}.msgpack" if digest else None
        gc.freeze()
        gc.enable()

    def load_manifest(self) -> Any:
        from dbt.contracts.graph.manifest import Manifest
        from dbt.parser.manifest import extended_mashumaro_encoder, extended_mashumuro_decoder

        if self.cached is None:
            return self.call(self.runner(), ["parse"], self.settings)
        if not self.cached.exists():
            manifest = self.call(self.runner(), ["parse"], {})
            cache.save(self.cached, manifest.to_msgpack(extended_mashumaro_encoder))
            return manifest
        packed = self.cached.read_bytes()
        manifest = Manifest.from_msgpack(packed, decoder=extended_mashumuro_decoder)
        manifest.build_flat_graph()
        return manifest

    def invoke(self, *arguments: str, on_event: Callable[[Any], None] | None = None) -> Any:
        """Compiling writes the settings into a manifest, so each invocation loads its own."""
        manifest = self.load_manifest()
        sources = {macro.macro_sql for macro in manifest.macros.values()}
        sources.update(node.raw_code for node in manifest.nodes.values())
        templates = self.cached and cache.compiled_templates(
            self.cached.with_suffix(".jinja"), sources
        )
        with templates or nullcontext():
            runner = self.runner(manifest, [on_event] if on_event else [])
            return self.call(runner, list(arguments), self.settings)

    def call(self, runner: Any, arguments: list[str], settings: Mapping[str, Any]) -> Any:
        with TemporaryDirectory() as work, engine_of(self.target):
            options = {
                "project-dir": self.project,
                "profiles-dir": self.project
                if (self.project / "profiles.yml").exists()
                else PROJECT,
                "target": self.target,
                "target-path": work,
                "log-path": work,
                "log-level": os.environ.get("DBT_LOG_LEVEL", "none"),
                "log-level-file": "none",
                "vars": json.dumps(settings, default=str, ensure_ascii=False),
            }
            flags = [f"--{name}={value}" for name, value in options.items()]
            outcome = runner.invoke([*arguments, *flags, "--no-write-json", "--no-partial-parse"])
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise DietError("Interrupted. Nothing is lost: run it again.")
        if outcome.exception:
            raise DietError(plain(str(outcome.exception)))
        return outcome.result


def plain(message: str) -> str:
    """dbt's message without the lines that only say where in dbt or Python it arose."""
    noise = ("Runtime Error", "Compilation Error", "Database Error", "> in ", "> called by")
    message = message.rpartition("DietError: ")[2].partition("\n\nAt:")[0]
    if re.search(r"(Compilation|Binder|Catalog|Parser) Error", message):  # A fault in a file.
        message = re.sub(r"\w+ Error in (?:model|test) \w+ \((.+)\)", r"In \1:", message)
    lines = (line.strip() for line in message.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(noise))


def failures(results: Any) -> list[Any]:
    """dbt reports an error in an ephemeral model only as the message of a model that it skips."""
    failed = [result for result in results if result.status in ("error", "fail")]
    return failed or [r for r in results if r.status == "skipped" and r.message][:1]
