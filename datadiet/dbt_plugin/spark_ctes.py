"""Work out once the CTEs that a query reads several times, as DuckDB does.

Spark copies a CTE into every place that reads it. Where such CTEs build on each other, the plan
grows exponentially, and takes longer to make than to run.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

TEXT_OR_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|(['\"`])(?:\\.|(?!\1)[^\\])*\1", re.DOTALL)
OPENING = r"\bas\s*\((?=[\s(]*(?:select|with|from|values)\b)"
TOKEN = re.compile(rf"(?:\bwith\s|,)\s*(\w+)\s+{OPENING}|[()]")
READ = re.compile(r"\b(?:from|join)\s+(\w+)")
# One that reads fewer tables costs less to repeat than to keep.
FEWEST_READS = 3
EPHEMERAL = "__dbt__cte__"


class Cte(NamedTuple):
    name: str
    body: str
    read_count: int  # Of tables, once the CTEs that it reads are copied in.


def bare(sql: str) -> str:
    """In lower case, with blanks for texts and comments. Each character keeps its place."""
    code = TEXT_OR_COMMENT.sub(lambda found: " " * len(found[0]), sql)
    return code.encode("ascii", "replace").decode().lower()


def alone(body: str, visible: list[Cte]) -> str:
    """A CTE's body as a query of its own."""
    words = set(re.findall(r"\w+", bare(body)))
    for cte in reversed(visible):
        if cte.name in words:
            body = f"with {cte.name} as ({cte.body}) select * from ({body})"
            words.update(re.findall(r"\w+", bare(cte.body)))
    return body


def shared(query: str, keep: Callable[[str], str | None]) -> str:
    """`keep` runs a query and names the table of its rows, or gives None if it cannot."""
    code = bare(query)
    tokens = list(TOKEN.finditer(code))
    if sum(bool(token[1]) for token in tokens) != len(re.findall(OPENING, code)):
        return query  # A CTE of another form, such as a recursive one, could hide a name.
    visible: list[Cte] = []
    opened: list[tuple[str | None, int, int]] = []
    done, position = "", 0
    for token in tokens:
        done, position = done + query[position : token.end()], token.end()
        if token[0] != ")":
            opened.append((token[1], len(done), len(visible)))
        elif opened:
            name, start, outer_count = opened.pop()
            del visible[outer_count:]
            if name:
                body, counts = done[start:-1], {cte.name: cte.read_count for cte in visible}
                count = sum(counts.get(read, 1) for read in READ.findall(bare(body)))
                is_worth_it = count >= FEWEST_READS and readers(name, code[position:]) > 1
                if is_worth_it and (table := keep(alone(body, visible))):
                    body, count = f"select * from {table}", 1
                    done = f"{done[:start]}{body})"
                visible.append(Cte(name, body, count))
    return done + query[position:]


def readers(name: str, rest: str) -> int:
    """Up to the end of the CTE's scope. An ephemeral model is wide, and is never kept."""
    depth = 0
    for bracket in re.finditer(r"[()]", rest):
        depth += 1 if bracket[0] == "(" else -1
        if depth < 0:
            rest = rest[: bracket.start()]
            break
    return 0 if name.startswith(EPHEMERAL) else READ.findall(rest).count(name)
