"""Visitors, hours, downloads, errors and crawlers, on one made-up day whose answers are known."""

from datetime import timedelta

import pytest
from support import DAY, FIREFOX, Site
from tampering import Gate

MARTS = (
    "visitors_daily",
    "requests_hourly",
    "crawler_requests_daily",
    "downloads_daily",
    "errors_daily",
)
SETTINGS = {"public_pages": "/page-[0-9]|/manual.pdf|/gone", "ignored_networks": ["203.0.113.0/24"]}
CHROME = FIREFOX.replace("Gecko/20100101 Firefox/128.0", "AppleWebKit/537.36 Chrome/126.0 Safari/5")
GPTBOT = "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)"
SECRET = "ada-lovelace"


def hit(who, time, path, status=200, size=1000, agent=FIREFOX, after=None, **request):
    """A line from the network `who`, at so many hours, minutes and seconds into the day."""
    at = DAY + timedelta(**dict(zip(("hours", "minutes", "seconds"), time, strict=False)))
    ip = who if isinstance(who, str) else f"198.51.{who}.1"
    referer = f"https://example.org{after}" if after else "-"
    return (
        f"{request.get('host', 'example.org')} {ip} - - [{at:%d/%b/%Y:%H:%M:%S} +0000] "
        f'"{request.get("method", "GET")} {path} HTTP/1.1" {status} {size} "{referer}" "{agent}"\n'
    )


EARLY = [
    # Twelve visitors with one visit each.
    *(hit(who, (1, page), f"/page-{page}") for who in range(1, 13) for page in range(6)),
    *(hit(who, (1,), "/style.css", size=10) for who in range(1, 13)),
    hit(20, (2, 45), "/page-1", size=1234),
    hit(21, (4,), "/page-2", size=5678),
    hit(22, (6,), "/page-3", size=9012),
    hit(1, (2, 59), "/manual.pdf", 206, size=40_000),
    hit(2, (2, 59), "/manual.pdf", size=40_000),
    hit(3, (8,), "/gone", 404, after="/page-1"),
    hit(30, (9,), "/feed.xml", size=4321, agent=GPTBOT),
]
LATE = [
    hit(20, (3, 14, 59), "/page-2"),  # The same visit, in another hour.
    hit(21, (4, 30), "/page-2"),  # A second visit.
    hit(21, (4, 30), "/page-2", agent=CHROME),  # A second visitor at that address.
    hit(23, (7,), "/page-1", host=f"{SECRET}.example.org"),
    hit(23, (7, 1), "/page-1", host=f"{SECRET}.example.net"),
    *(hit(1, (3, minute), "/manual.pdf", 206, size=40_000) for minute in range(3)),
    hit(2, (3,), "/manual.pdf", 206, size=40_000),
    *(hit(4, (3, minute), "/manual.pdf", size=40_000) for minute in range(2)),
    hit(5, (3,), "/manual.pdf", size=0, method="HEAD"),
    hit(6, (3,), "/manual.pdf", 304, size=0),
    hit(7, (3,), f"/{SECRET}.pdf", size=40_000),
    hit(31, (3,), "/manual.pdf", size=40_000, agent="curl/8.5.0"),
    hit(30, (3,), "/manual.pdf", size=40_000, agent=GPTBOT),
    hit(4, (8,), "/gone", 404, after="/page-1"),
    hit(4, (8,), "/gone", 410, after=f"/{SECRET}"),
    hit(4, (8,), f"/{SECRET}", 503),
    hit(4, (8,), "/page-1", 403),
    hit(32, (9,), "/page-1", agent=f"{SECRET}-bot/1.0"),
    *(hit("203.0.113.7", (10,), path) for path in ("/page-1", "/manual.pdf")),
    hit("203.0.113.7", (10,), "/gone", 404),
]


def loaded(folder, *loads, **settings):
    site = Site(folder)
    site.settings = SETTINGS | settings
    for number, lines in enumerate(loads):
        site.write(lines, f"{number}.log")
        site.run()
    return site


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("site"), EARLY + LATE)


def rows(site, mart):
    return site.query(f"select * exclude (day) from {mart} order by all")


def test_visitors_and_visits(home):
    assert rows(home, "visitors_daily") == [("Redacted", 1, 1, 0), ("example.org", 16, 17, 4)]


def test_a_ranged_download_counts_once_and_a_crawlers_not_at_all(home):
    assert rows(home, "downloads_daily") == [
        ("example.org", "/manual.pdf", 5),
        ("example.org", "Redacted", 1),
    ]


def test_errors_name_the_page_that_links_to_them(home):
    assert rows(home, "errors_daily") == [
        ("example.org", 404, "/gone", "/page-1", 2),
        ("example.org", 410, "/gone", "Redacted", 1),
        ("example.org", 503, "Redacted", "-", 1),
    ]


def test_crawlers_are_named_by_the_list(home):
    assert rows(home, "crawler_requests_daily") == [
        ("example.org", "GPTBot", "ai-crawler", 2),
        ("example.org", "Other", "other", 1),
        ("example.org", "curl", "http-library", 1),
    ]


def test_every_request_but_the_ignored_is_in_an_hour(home):
    assert home.query("select sum(request_count) from requests_hourly") == [
        (len(EARLY + LATE) - 3,)
    ]


def test_bytes_do_not_tell_which_page_a_quiet_hour_read(home):
    sizes = """
        select hour(hour), request_count, bytes_sent from requests_hourly
        where project = 'example.org' and status_class = '2xx' and {} order by 1
    """
    pages = home.query(sizes.format("request_kind = 'page' and agent_type = 'user'"))
    assert pages == [(1, 72, 72_000), (2, 1, 3154), (3, 1, 3154), (4, 3, 9462), (6, 1, 3154)]
    assert home.query(sizes.format("request_kind = 'feed'")) == [(9, 1, 4000)]


def test_no_mart_holds_a_text_of_one_client(home):
    assert SECRET not in str([home.query(f"from {mart}") for mart in MARTS])


def test_a_supplement_gives_the_rows_of_one_run(home, tmp_path):
    site = loaded(tmp_path, EARLY, LATE)
    for mart in set(MARTS) - {"requests_hourly"}:
        assert rows(site, mart) == rows(home, mart)
    totals = (
        "select hour, project, sum(request_count) from requests_hourly group by all order by all"
    )
    assert site.query(totals) == home.query(totals)
    assert site.gate() == set()


def test_hourly_releases_count_nobody_twice(home, tmp_path):
    morning = [line for line in EARLY + LATE if f"{DAY:%Y}:03" > line.split("/")[2][:7]]
    rest = [line for line in EARLY + LATE if line not in morning]
    site = loaded(tmp_path, morning, rest, release_period="hour")
    for mart in set(MARTS) - {"requests_hourly"}:
        assert rows(site, mart) == rows(home, mart)
    assert site.gate() == set()


VISITORS, HOSTS = "visitors_equal_the_pageviews", "visited_projects_are_known"
HOURS, BYTES = "hourly_requests_equal_their_private_rows", "bytes_add_up_and_name_no_page"
CRAWLERS = "crawler_requests_equal_their_private_rows"
DOWNLOADS, ERRORS = "downloads_equal_their_private_rows", "errors_equal_their_private_rows"
COUNTS, TEXT = "request_counts_equal_the_requests", "counted_requests_show_known_text"
FAULTS = [
    (VISITORS, "update visitors_daily set visitor_count = visitor_count + 1"),
    (VISITORS, "update visitors_daily set single_page_visit_count = 0"),
    (HOSTS, f"update visitors_daily set project = '{SECRET}.example.org'"),
    (HOURS, "update requests_hourly set hour = hour + interval 1 hour where hour(hour) = 6"),
    (HOURS, "delete from requests_hourly where status_class = '5xx'"),
    (BYTES, "update requests_hourly set bytes_sent = 72001 where bytes_sent = 72000"),
    (BYTES, "update requests_hourly set bytes_sent = 4321 where request_kind = 'feed'"),
    (
        BYTES,
        "update requests_hourly set bytes_sent = if(hour(hour) = 2, 1234, 5074) "
        "where bytes_sent = 3154 and hour(hour) < 4",
    ),
    (CRAWLERS, f"update crawler_requests_daily set crawler = '{SECRET}' where crawler = 'Other'"),
    (DOWNLOADS, "update downloads_daily set download_count = 9 where download_count = 5"),
    (DOWNLOADS, f"update downloads_daily set path = '/{SECRET}.pdf' where path = 'Redacted'"),
    (ERRORS, f"update errors_daily set linked_from = '/{SECRET}' where status = 410"),
    (ERRORS, "delete from errors_daily"),
    (COUNTS, "delete from int_request_counts where status = 403"),
    (COUNTS, "update int_request_counts set network_count = 3 where request_kind = 'feed'"),
    (TEXT, "update int_request_counts set path = asked_path where asked_path is not null"),
    (TEXT, "update int_request_counts set linked_from = referer_path where status = 410"),
    (TEXT, "update int_request_counts set project = asked_project"),
]


@pytest.fixture(scope="module")
def gate(home):
    return Gate(home, {name for name, _ in FAULTS})


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_the_gate_finds(gate, name, fault):
    assert name in gate.failing_after(fault)
