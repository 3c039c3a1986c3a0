"""The stretch of time that a file's data comes from."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime  # No data is later than this.

    @classmethod
    def of(cls, start: datetime, end: datetime) -> Span:
        """A time with no zone may be UTC or this machine's. The later reading is the safe one."""
        latest = max(end.astimezone(UTC), end.replace(tzinfo=end.tzinfo or UTC)).astimezone(UTC)
        return cls(latest - (end - start), latest)

    def days(self) -> frozenset[date]:
        first, last = self.start.toordinal(), (self.end - timedelta.resolution).toordinal()
        return frozenset(map(date.fromordinal, range(min(first, last), last + 1)))

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


def covering(spans: Iterable[Span | None]) -> Span | None:
    known = [span for span in spans if span]
    return Span(min(s.start for s in known), max(s.end for s in known)) if known else None
