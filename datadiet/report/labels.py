"""The plain words and the colours for the marts' codes, in the order that the report shows them."""

from collections.abc import Iterable
from typing import NamedTuple

INK, MUTED, RULE = "#1c2430", "#5b6573", "#e3e1da"
TEAL, PALE_TEAL, BLUE, AMBER = "#14746f", "#8cc5bf", "#3a6ea5", "#d9922e"
RED, PLUM, GREY = "#b3402f", "#7d5ba6", "#c3c7cc"


class Label(NamedTuple):
    text: str
    colour: str
    meaning: str = ""


OUTCOMES = {
    "published": Label("Published", TEAL, "Counted in a group that meets every rule."),
    "withheld": Label("Withheld", RED, "Too recognisable even with everything hidden."),
    "wrong_ip": Label("Wrong IP", AMBER, "From a gateway or a script, not from one reader."),
    "waiting": Label("Waiting", BLUE, "Loaded, but not yet released."),
    "not_pageview": Label("Not a pageview", GREY, "Images, scripts, feeds, errors and the like."),
    "malformed": Label("Malformed", PLUM, "Lines that could not be read."),
}
FIELDS = {
    "page_title": Label("Page title", AMBER),
    "continent": Label("Continent", TEAL),
    "country": Label("Country", TEAL),
    "subdivision": Label("Region", TEAL),
    "city": Label("City", TEAL),
    "os_family": Label("Operating system", BLUE),
    "os_major": Label("System version", BLUE),
    "os_minor": Label("System minor version", BLUE),
    "browser_family": Label("Browser", BLUE),
    "browser_major": Label("Browser version", BLUE),
    "device_family": Label("Device model", BLUE),
    "app_version": Label("App version", BLUE),
    "zero_carrier": Label("Mobile carrier", BLUE),
}
FIELDS_OVER_TIME = {
    "page_title": FIELDS["page_title"],
    "country": FIELDS["country"],
    "browser_major": FIELDS["browser_major"],
}
AGENTS = {"user": Label("People", TEAL), "spider": Label("Crawlers", GREY)}
DEVICE_PARTS = {
    "uniques_underestimate": Label("Counted by the cookie", TEAL),
    "uniques_offset": Label("Estimated, without cookies", PALE_TEAL),
}
BUCKET_MEASURES = {"bucket_count": Label("Groups", TEAL), "request_count": Label("Views", PLUM)}
REASONS = {
    "unreliable_app": Label("Unreliable app", TEAL, "Its app invents IDs, or has one for all."),
    "too_many_apps": Label("Too many apps", AMBER, "More apps in a day than a person uses."),
    "short_lived": Label("Short-lived", BLUE, "Seen for a moment, and not on the days around."),
    "random_ids": Label("Random IDs", PLUM, "Its app shares next to no IDs with others."),
}
UNITS = {"ip": "IP", "page": "page"}
VALUES = {"Redacted": "Hidden", "-": "Not given"}


def present(known: dict[str, Label], names: Iterable[str]) -> dict[str, Label]:
    """The labels of these names. One that the report does not know goes by its code."""
    found = set(names)
    others = {name: Label(name, MUTED) for name in sorted(found - known.keys())}
    return {name: label for name, label in known.items() if name in found} | others
