"""From the user's files to rows that a staging model can select: one reader for each input."""

from python_udfs.readers.base import Reader
from python_udfs.readers.events import EventReader
from python_udfs.readers.visits import VisitReader
from python_udfs.readers.webrequests import WebrequestReader

READERS: dict[str, type[Reader]] = {
    "device_visits_path": VisitReader,
    "webrequest_path": WebrequestReader,
    "events_path": EventReader,
}
