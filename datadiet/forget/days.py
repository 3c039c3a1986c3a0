"""Take whole days out of every table."""

from datadiet.store import files
from datadiet.store.commit import Commit
from datadiet.store.sightings import Stored


def drop_days(commit: Commit, stored: Stored, days: list[str]) -> None:
    """A lasting table keeps the parts without their rows, so that no run makes them again."""
    if parts := stored.parts_of(days):
        commit.drop(stored.table, parts)
        if stored.table.is_private:
            files.remove(commit.home.scratch)  # What a stopped run left may hold these days too.
        else:
            commit.add(stored.table, parts, [])
