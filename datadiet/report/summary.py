"""What the home holds after a run, in a few lines."""

import duckdb

from datadiet.store.catalog import read_table
from datadiet.store.home import home_path

OUTCOMES = {
    "published": "",
    "withheld": "unsafe even with everything hidden",
    "wrong_ip": "from gateways and scripts",
    "not_pageview": "assets, feeds, errors and the like",
    "malformed": "unreadable lines",
    "waiting": "their period is still open",
}
QUERY = (
    "select page_title, sum(view_count) as views from pageviews_by_page_daily "
    "where agent_type = 'user' group by 1 order by 2 desc limit 10"
)


def is_new_home() -> bool:
    return not (home_path() / "retained/marts.duckdb").exists()


def describe(is_first_run: bool = False) -> str:
    home = home_path()
    with duckdb.connect() as db:
        accounting = read_table(home / "retained/request_accounting")
        counts = dict(
            db.sql(f"select outcome, sum(request_count) from {accounting} group by 1").fetchall()
        )
        hidden = db.sql(f"""
            select field, sum(hidden_view_count) / sum(view_count) as share
            from {read_table(home / "retained/information_loss")} group by 1 order by 2 desc, 1
        """).fetchall()
    total = sum(counts.values())
    if not total:
        return f"\n{home} is up to date. It holds no web requests."
    lines = [f"\nRequests in {home}: {total:,}"]
    for outcome, meaning in OUTCOMES.items():
        count = counts.get(outcome, 0)
        lines.append(f"  {outcome:<14}{count:>13,}{count / total:>8.1%}  {meaning}".rstrip())
    if hidden:
        lines.append("\nShare of views that lost each field")
        lines += [f"  {field:<16}{share:>7.1%}" for field, share in hidden]
    if is_first_run:
        lines.append("\nA changed setting affects only later days.")
    query = f'datadiet query "{QUERY}"'
    return "\n".join([*lines, "\nTry:", f"  {query}"])
