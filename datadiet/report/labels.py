"""The plain words and the colours for the marts' codes, in the order that the pages show them."""

from typing import NamedTuple


class Label(NamedTuple):
    """`colour` is a class of the style sheet."""

    text: str
    colour: str = "teal"
    meaning: str = ""


TREND = {"views": Label("Pageviews", "pale"), "visitors": Label("Visitors", "teal")}
OUTCOMES = {
    "published": Label("Published", "teal", "Counted in a group that meets every rule."),
    "withheld": Label("Withheld", "plum", "Too recognisable even with everything redacted."),
    "wrong_ip": Label("Wrong IP", "amber", "From a gateway, a script or an ignored network."),
    "waiting": Label("Waiting", "blue", "Loaded, but not yet released."),
    "not_pageview": Label("Not a pageview", "grey", "Images, scripts, feeds, errors and the like."),
    "malformed": Label("Malformed", "ink", "Lines that could not be read."),
}
FIELDS = {
    "page_title": Label("Page title", "amber"),
    "access_method": Label("Desktop or mobile", "blue"),
    "continent": Label("Continent"),
    "country": Label("Country"),
    "subdivision": Label("Region"),
    "city": Label("City"),
    "zero_carrier": Label("Mobile carrier"),
    "os_family": Label("Operating system", "blue"),
    "os_major": Label("System version", "blue"),
    "os_minor": Label("System minor version", "blue"),
    "browser_family": Label("Browser", "blue"),
    "browser_major": Label("Browser version", "blue"),
    "device_family": Label("Device model", "blue"),
    "app_version": Label("App version", "blue"),
}
MAIN_FIELDS = ("page_title", "country", "browser_family")
AUTOMATED_RULES = {
    "no_assets": Label(
        "Pages and nothing else",
        meaning="It fetched no image or style, like most with its user agent.",
    ),
    "probe": Label("Probing", meaning="It asked for files such as /.env."),
    "too_many": Label("Too many pages", meaning="More in a day than a person reads."),
    "too_fast": Label("Too fast", meaning="Thirty pages a minute, or more."),
    "few_pages": Label("The same few pages", meaning="Many views of a few titles, with no cookie."),
    "diff_group": Label("Shared-out diffs", meaning="Many addresses that divide a page's diffs."),
    "odd_agent": Label("Odd user agent", meaning="Far shorter or longer than a browser's."),
}
DEVICE_PARTS = {
    "uniques_underestimate": Label("Counted by the cookie"),
    "uniques_offset": Label("Estimated, without cookies", "pale"),
}
BUCKET_MEASURES = {"bucket_count": Label("Groups"), "request_count": Label("Views", "plum")}
REASONS = {
    "unreliable_app": Label("Unreliable app", "teal", "Its app invents IDs, or has one for all."),
    "too_many_apps": Label("Too many apps", "amber", "More apps in a day than a person uses."),
    "short_lived": Label("Short-lived", "blue", "Seen for a moment, and not on the days around."),
    "random_ids": Label("Random IDs", "plum", "Its app shares next to no IDs with others."),
}
UNITS = {"ip": "network", "page": "page"}

# Names for the rows of rankings. A value that is not here goes by itself.
NOT_GIVEN = {"-": "Not given"}
CHANNELS = {
    "none": "Direct, or no referrer",
    "unknown": "Unknown",
    "internal": "Links within the site",
    "external": "Other sites",
    "external (search engine)": "Search engines",
    "external (media sites)": "Social and media sites",
    "external (AI chatbot)": "AI chatbots",
}
CRAWLERS = {"Other": "Not on the list"}
ACCESS = {"desktop": "Desktop", "mobile web": "Phone or tablet", "mobile app": "Mobile app"}
AGENTS = {"user": "People", "spider": "Crawlers", "automated": "Scripts that pose as browsers"}
KINDS = {
    "page": "Pages",
    "asset": "Images, styles and scripts",
    "feed": "Feed polls",
    "download": "Files to download",
    "other": "Other",
}
STATUSES = {
    "1xx": "1xx Informational",
    "2xx": "2xx Served",
    "3xx": "3xx Redirected or unchanged",
    "4xx": "4xx Not found or refused",
    "5xx": "5xx Server error",
}
