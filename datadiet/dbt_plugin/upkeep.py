"""Expiry in every area. It comes first in a run, and nothing else that is broken holds it up."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from datadiet.events.salts import Salts
from datadiet.inputs import settings as rules
from datadiet.inputs.files import PATH_SETTINGS, Ledger, list_files
from datadiet.store import expiry, periods, policy
from datadiet.store.home import Home, NewerFormat
from datadiet.store.models import Model
from python_udfs.errors import DietError

DEFAULT_RETENTION_DAYS = 90
attempts: list[datetime] = []


def newest_input(given: Mapping[str, Any]) -> datetime:
    times = [periods.EPOCH.timestamp()]
    for setting in PATH_SETTINGS:
        with suppress(DietError, OSError, TypeError):  # The load says what is wrong with a path.
            times += [file.modified for file in list_files(setting, given.get(setting))]
    return datetime.fromtimestamp(max(times), UTC)


def expire(
    home: Home, given: Mapping[str, Any], models: Mapping[str, Model], say: Callable[[str], None]
) -> None:
    """Read the state of a locked home, and expire. A damaged state is raised only afterwards."""
    now, damage = datetime.now(UTC), None
    attempts.append(now)
    try:
        home.read_state()
    except NewerFormat:
        raise
    except DietError as error:
        damage = error
    rules.refuse_misspelling("retention_days", given)
    last_used = home.state.get("retention_days", DEFAULT_RETENTION_DAYS)
    days = rules.check_one("retention_days", given.get("retention_days", last_used))
    for model in models.values():
        policy.check_retention(home, model, days)
    if not damage:
        expiry.check_clock(home, now, lambda: newest_input(given))
        home.state["retention_days"] = days
    if count := expiry.expire(home, days, now):
        say(f"Expired the private rows of {count} day{'s' * (count != 1)}.")
    if quarters := Salts(home).destroy_old(days, now, expiry.GRACE):
        say(f"Destroyed the salt of {', '.join(quarters)}.")
    Ledger(home).forget_tails(expiry.last_expired_day(days, now))
    if damage:
        raise damage
    home.save()


@contextmanager
def at_the_latest(given: Mapping[str, Any], say: Callable[[str], None]) -> Iterator[None]:
    """Expire on the way out if dbt never got that far, by the retention given or last used."""
    attempts.clear()
    try:
        yield
    finally:
        if not attempts and (home := Home()).private.exists():
            with suppress(DietError):  # What stopped dbt is the error to show.
                home.lock(create=False)
                try:
                    expire(home, given, {}, say)
                finally:
                    home.close()
