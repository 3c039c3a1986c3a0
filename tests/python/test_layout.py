"""The order of imports, and the words that the project has dropped."""

import ast
import re

from support import PROJECT

ORDER = [
    "python_udfs",
    "datadiet.store",
    "datadiet.inputs",
    "datadiet.events",
    "datadiet.dbt_plugin",
]
DROPPED = re.compile(r"\b(un)?(settled|sealed|companions?|contested|stamp(s|ed)?|resting)\b", re.I)


def rank(module):
    found = [n for n, package in enumerate(ORDER) if f"{module}.".startswith(f"{package}.")]
    return found[0] if found else len(ORDER) if module.startswith("datadiet") else None


def imports():
    for path in [*PROJECT.glob("datadiet/**/*.py"), *PROJECT.glob("python_udfs/**/*.py")]:
        module = ".".join(path.relative_to(PROJECT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((module, f"{node.module}.{alias.name}") for alias in node.names)


def test_each_package_imports_only_those_before_it():
    ours = [(user, used) for user, used in imports() if rank(used) is not None]
    assert len(ours) > 300
    assert [(user, used) for user, used in ours if rank(used) > rank(user)] == []


def test_only_the_plugin_touches_dbt():
    users = {user for user, used in imports() if re.match(r"dbt(_common)?\b", used)}
    assert {user.split(".")[1] for user in users} == {"dbt_plugin"}


def test_the_dropped_words_stay_out():
    folders = ("datadiet", "python_udfs", "docs", "macros", "models")
    paths = [
        p
        for f in folders
        for p in (PROJECT / f).rglob("*")
        if p.suffix in (".py", ".md", ".sql", ".yml")
    ]
    assert [
        (path.name, found[0]) for path in paths if (found := DROPPED.search(path.read_text()))
    ] == []
