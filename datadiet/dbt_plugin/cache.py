"""Keep the parsed project and its compiled Jinja between commands. It holds no data or settings."""

import hashlib
import marshal
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

PARSED = ("*.yml", "analyses/**/*", "macros/**/*", "models/**/*", "seeds/**/*", "tests/**/*.sql")


def project_digest(project: Path) -> str | None:
    """None for a project with packages, which may read anything while it is parsed."""
    if (project / "packages.yml").exists() or (project / "dependencies.yml").exists():
        return None
    versions = [sys.version, *map(version, ("datadiet", "dbt-core", "dbt-duckdb", "jinja2"))]
    digest = hashlib.sha256(f"{project} {versions}".encode())
    for path in sorted(path for pattern in PARSED for path in project.glob(pattern)):
        if path.is_file() and path.name not in ("datadiet.yml", ".user.yml"):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()[:16]


def folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "datadiet"


def save(file: Path, content: bytes) -> None:
    with suppress(OSError):  # A scheduler's user may have no cache folder. It then goes without.
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(file)


@contextmanager
def compiled_templates(file: Path, sources: Collection[str]) -> Iterator[None]:
    """Have Jinja compile each of `sources`, the project's own texts, only once."""
    from dbt_common.clients.jinja import MacroFuzzEnvironment

    codes = marshal.loads(file.read_bytes()) if file.exists() else {}
    count, compile_anew = len(codes), MacroFuzzEnvironment.compile

    def compile_once(environment: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
        if type(environment) is not MacroFuzzEnvironment or args or kwargs or source not in sources:
            return compile_anew(environment, source, *args, **kwargs)
        if source not in codes:
            codes[source] = compile_anew(environment, source)
        return codes[source]

    MacroFuzzEnvironment.compile = compile_once  # type: ignore[method-assign,assignment]
    try:
        yield
    finally:
        del MacroFuzzEnvironment.compile
        if len(codes) > count:
            save(file, marshal.dumps(codes))
