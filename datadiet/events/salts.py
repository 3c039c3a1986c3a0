"""One secret for each calendar quarter. Only the function that hashes ever reads one."""

import secrets
from datetime import datetime, timedelta
from pathlib import Path

from datadiet.store import files
from datadiet.store.home import Home


def quarter_of(period: str) -> str:
    return f"{period[:4]}Q{(int(period[5:7]) + 2) // 3}"


def write_secret(file: Path) -> None:
    file.touch(mode=0o600)
    file.write_text(secrets.token_hex(32))


class Salts:
    """The state outlives `private/`, and remembers which quarters have had a salt."""

    def __init__(self, home: Home) -> None:
        self.home, self.folder = home, home.private / "_salts"

    def is_destroyed(self, period: str) -> bool:
        quarter = quarter_of(period)
        return quarter in self.home.state.get("salted", []) and not (self.folder / quarter).exists()

    def file_for(self, period: str) -> Path:
        """The salt of a period's quarter: a new one on first use, and when the last is gone.

        The caller saves the state before it commits a hash.
        """
        file, salted = self.folder / quarter_of(period), self.home.state.setdefault("salted", [])
        if not file.exists():
            self.folder.mkdir(0o700, exist_ok=True)
            files.replace_file(file, write_secret)
            files.flush(self.folder)
        if file.name not in salted:
            salted.append(file.name)
        return file

    def destroy_old(self, retention_days: int, now: datetime, grace: timedelta) -> list[str]:
        """A salt goes `retention_days` after its quarter, when the last raw event has.

        One that was made later than that, for old events, is spared as long as they are.
        """
        oldest_kept = quarter_of(f"{now - timedelta(days=retention_days):%Y-%m}")
        old = [
            file
            for file in map(self.folder.joinpath, files.names(self.folder))
            if file.name < oldest_kept
            and abs(now.timestamp() - file.stat().st_mtime) >= grace.total_seconds()
        ]
        for file in old:
            file.unlink()
        return [file.name for file in old]
