"""Small files for purge to judge."""

from datetime import UTC, datetime, timedelta

NOW = datetime.now(UTC)
CUTOFF = datetime(2024, 3, 10, 12, 30, tzinfo=UTC)
OLD, NEW = CUTOFF - timedelta(days=2), CUTOFF + timedelta(days=2)


def line(moment, path="/"):
    written = f"{moment:%d/%b/%Y:%H:%M:%S %z}"
    return f'203.0.113.9 - - [{written}] "GET {path} HTTP/1.1" 200 5 "-" "Mozilla/5.0"\n'


def put(path, content="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
