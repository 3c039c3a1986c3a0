"""The load of raw events."""

from datadiet.events.reader import EventReader
from datadiet.inputs.load import Load


class EventLoad(Load):
    reader_class = EventReader

    def takes_rows(self, period: str, row_count: int) -> bool:
        """Retained events are never undone, so a day whose raw ones are gone takes no more."""
        return period not in self.lost
