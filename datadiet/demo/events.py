"""Two event tables whose schemas drift: clicks as JSON lines, and edits as Parquet."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

DAYS, CLICKS_A_DAY, EDITS_A_DAY, PEOPLE = 7, 300, 200, 250
NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
AGENTS = (
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0",
)
ALLOWLIST = """\
__defaults__:
  dt: hour
  wiki: keep

clicks:
  action: keep
  target: keep
  ip: country
  user_agent: os_family
  cookie_id: hash

edits:
  __editor__: event.user_id
  event:
    action: keep
    user_id: hash
    editCount: edit_count_bucket
"""


def write(folder: Path, end: datetime) -> dict[str, Any]:
    rng, events = random.Random(5), folder / "events"
    edit_counts = [int(rng.lognormvariate(2, 2.6)) for _ in range(PEOPLE)]

    def common(day: datetime, person: int) -> dict[str, Any]:
        return {
            "dt": f"{day + timedelta(seconds=rng.randrange(86_400)):%Y-%m-%dT%H:%M:%SZ}",
            "wiki": rng.choice(("en.wikipedia", "es.wikipedia")),
            "ip": f"{NETWORKS[person % len(NETWORKS)]}.{person + 1}",
            "user_agent": AGENTS[person // 3 % len(AGENTS)],
        }

    for table in ("clicks", "edits"):
        (events / table).mkdir(parents=True, exist_ok=True)
    for age in range(1, DAYS + 1):
        day, is_new_revision = end - timedelta(days=age), age <= DAYS // 2
        clicks = [
            common(day, person)
            | {"action": "click", "target": rng.choice(("menu", "search", "language"))}
            | {"cookie_id": str(724310 + person)}
            | ({"email": f"reader{person}@example.org"} if is_new_revision else {})
            for person in rng.choices(range(PEOPLE), k=CLICKS_A_DAY)
        ]
        lines = "".join(f"{json.dumps(click)}\n" for click in clicks)
        (events / f"clicks/{day:%Y-%m-%d}.jsonl").write_text(lines)
        count_name = "editCount" if is_new_revision else "editcount"
        edits = [
            common(day, person)
            | {"event": {"action": "save", "user_id": person, count_name: edit_counts[person]}}
            for person in rng.choices(range(PEOPLE), k=EDITS_A_DAY)
        ]
        pq.write_table(pa.Table.from_pylist(edits), events / f"edits/{day:%Y-%m-%d}.parquet")
    (folder / "allowlist.yaml").write_text(ALLOWLIST)
    return {"events_path": str(events), "allowlist_path": str(folder / "allowlist.yaml")}
