"""The report's figures and the run's summary, on marts that are written by hand."""

from contextlib import nullcontext
from datetime import date, timedelta

import pytest
from report_support import marts_of, view

from datadiet.report import audience, charts, labels, markup, overview, privacy, summary, words
from datadiet.report.days import ALWAYS, Days, gaps, name_gaps
from datadiet.report.figures import ranking, series

pytestmark = pytest.mark.usefixtures("site")
MAY = Days(date(2026, 5, 1), date(2026, 5, 31))
RETAINED_MARTS = """
    create view request_accounting as
    select hour as period_start, 'published' as outcome, view_count as request_count from views;
    create table visitors_daily as
    select distinct hour::date as day, 2 visitor_count, 4 visit_count, 1 single_page_visit_count
    from views;
    create view requests_hourly as
    select hour, agent_type, 'page' request_kind, '2xx' status_class, view_count request_count
    from views;
    create table information_loss (period_start timestamp, agent_type text, field text,
        view_count int, hidden_view_count int, bits double, bits_lost double);
"""


def may(day):
    return date(2026, 5, day)


def home_of(*views):
    marts = marts_of(*views)
    marts.db.execute(RETAINED_MARTS)
    return marts


def daily(*days):
    return home_of(*(view(may(day), view_count=day) for day in days))


def exact_pages(*views, is_daily=True):
    pages = audience.top_pages(marts_of(*views), MAY, is_daily)
    return {row["name"] for row in pages.rows if row["exact"]}


def test_only_people_count_and_a_ranking_accounts_for_every_view():
    pages = [view(may(1), f"/{n}", n) for n in range(1, 21)]
    others = [view(may(1), "/1", 99, agent_type=kind) for kind in ("spider", "automated")]
    marts = marts_of(*pages, *others, view(may(1), "Redacted", 2), view(may(1), "/a/*", 3))
    found = audience.read(marts, MAY, is_daily=True)
    assert (found["views"], found["pages"].in_folders, found["browsers"].total) == (215, 3, 215)
    assert [row["name"] for row in found["pages"].rows] == [f"/{n}" for n in range(20, 5, -1)]
    assert (found["pages"].redacted, found["pages"].others) == (2, 18)
    assert found["countries"] is None, "A chart of Unknown tells nothing."


def test_a_total_is_exact_only_where_none_of_its_views_can_be_hidden():
    always = [view(may(day), "/blog/always") for day in (1, 2)]
    late = [view(may(2), "/blog/late"), view(may(2), "/blogger"), view(may(2), "/blog")]
    folder, redacted = view(may(1), "/blog/*"), view(may(1), "Redacted")
    assert exact_pages(*always, *late) == {"/blog/always", "/blog/late", "/blogger", "/blog"}
    assert exact_pages(*always, *late, folder) == {"/blog/always", "/blogger", "/blog/*"}
    assert exact_pages(*always, *late, redacted) == {"/blog/always"}
    assert exact_pages(*always, redacted, is_daily=False) == set()
    assert exact_pages(late[0], redacted | {"project": "other.org"}) == {"example.org/blog/late"}


def test_the_page_says_at_least_and_how_much_is_redacted():
    def html(*views, is_exact=True):
        found = audience.read(marts_of(view(may(2), "/a", 3), *views), MAY, is_daily=True)
        return markup.TEMPLATES.get_template("parts.html").module.audience(found, is_exact)

    assert "at least" not in html() and "nothing redacted" in html()
    assert "<small>at least</small> 3" in html(is_exact=False)
    partly = html(view(may(1), "Redacted"))
    assert "<small>at least</small> 3" in partly and "25.0% redacted" in partly
    assert "25.0% under a folder" in html(view(may(1), "/b/*"))


def test_sources_and_files_say_at_least_too():
    def source(day, name):
        return view(may(day), referer_class="external", referer_name=name)

    marts = marts_of(
        *(source(1, name) for name in ("Redacted", "always.org")),
        *(source(2, name) for name in ("Google", "always.org", "late.org")),
    )
    found = audience.sources(marts, MAY, is_daily=True)
    assert {row["name"] for row in found.rows if not row["exact"]} == {"late.org"}
    marts.db.execute("""
        create table downloads as from (values
            (1, 'site', '/files/*', 4), (2, 'site', '/files/a.pdf', 3), (2, 'site', '/b.pdf', 1)
        ) as _(day, project, path, n)""")
    found = audience.known_ranking(marts, "downloads", "path", "n", is_daily=True, name="path")
    assert {row["name"] for row in found.rows if not row["exact"]} == {"/files/a.pdf"}


def test_a_list_that_is_all_redacted_says_so():
    found = audience.read(marts_of(view(may(1), "/", 7, country="Redacted")), MAY, is_daily=True)
    html = markup.TEMPLATES.get_template("parts.html").module.audience(found, True)
    assert "None can be named, out of 7." in html


def test_the_spans_end_with_the_last_whole_day():
    marts = daily(*range(1, 32))
    week, weeks = Days(may(24), may(30)), Days(may(3), may(30))
    assert overview.spans(marts, ALWAYS, today=may(31)) == [week, weeks, MAY]
    assert overview.spans(marts, Days(may(3), date.max), may(31)) == [Days(may(3), may(31))]
    assert overview.spans(marts, MAY.before, may(31)) == []
    assert overview.spans(daily(1, 2), ALWAYS, may(31)) == [Days(may(1), may(2))]


def test_a_change_is_shown_only_between_spans_that_the_logs_cover():
    week, marts = Days(may(8), may(14)), daily(*range(1, 15))
    before = {"visitors": 14, "visits": 28, "single_page_share": 0.25, "views": 28}
    before["counted_through"] = may(7)
    assert overview.totals_before(marts, week) == before
    assert overview.totals_before(daily(*range(2, 15)), week) is None
    for missing in (4, 12):
        assert overview.totals_before(daily(*set(range(1, 15)) - {missing}), week) is None
    marts.db.execute("delete from visitors_daily where day < '2026-05-03'")
    assert overview.totals_before(marts, week) == dict.fromkeys(before) | {"views": 28}


def test_hours_follow_the_time_zone_through_summer_time():
    marts = home_of(view("2026-01-10 23:00", "/", 2), view("2026-07-10 22:00", "/", 3))

    def hours(zone):
        return [tuple(row.values()) for row in overview.hours(marts, ALWAYS, zone)]

    assert hours("UTC") == [(22, 0, 3), (23, 0, 2)]
    assert hours("Europe/Berlin") == [(0, 0, 5)]
    assert hours("Asia/Kolkata") == [(3, 30, 3), (4, 30, 2)]


def test_gaps_are_named():
    assert gaps(daily(1, 2, 3)) == []
    assert name_gaps(gaps(daily(1, 5, 7))) == "2 to 4 May 2026 and 6 May 2026"
    assert name_gaps(gaps(daily(*range(1, 13, 2)))).endswith("10 May 2026 and 2 earlier gaps")
    assert gaps(daily(1, 5, 7), Days(may(6), may(9))) == [Days(may(6), may(6))]


def test_a_forgotten_day_is_no_gap_in_the_logs_but_spoils_a_comparison(site):
    site.home.mkdir()
    (site.home / "state.json").write_text('{"forgotten_days": ["2026-05-02"]}')
    assert gaps(daily(1, 3, 4, 6)) == [Days(may(5), may(5))]
    assert overview.totals_before(daily(1, 3, 4), Days(may(3), may(4))) is None


def test_a_chart_draws_its_values_to_scale_and_long_spans_by_month():
    marts = daily(10, 20)
    days = series(marts, MAY, "pageviews_by_page_daily", "'views'", "sum(view_count)")
    chart = charts.nested(days, labels.TREND)
    assert [(box.y, box.height) for box in chart.boxes if not box.tip] == [(50, 50), (0, 100)]
    assert [text for _, text in chart.y_ticks] == ["0", "5", "10", "15", "20"]
    year = Days(may(31) - timedelta(days=300), may(31))
    months = series(marts, year, "pageviews_by_page_daily", "'views'", "sum(view_count)")
    assert (months.step, months.values["views"]) == ("month", [None] * 9 + [30])
    assert not ranking(marts, "views where false", "page_title", "view_count")


@pytest.mark.parametrize("is_first_run", [True, False])
def test_the_summary_speaks_of_people_and_of_fields_that_the_logs_have(monkeypatch, is_first_run):
    marts = daily(1, 4)
    marts.db.execute("""
        insert into information_loss values
            ('2026-05-01', 'user', 'page_title', 10, 2, null, null),
            ('2026-05-01', 'spider', 'page_title', 90, 90, null, null),
            ('2026-05-01', 'user', 'browser_family', 10, 3, 8, 1),
            ('2026-05-01', 'user', 'country', 10, 1, 0, 0)""")
    assert privacy.withheld_views(marts, MAY) == 10 - 5
    monkeypatch.setattr(summary, "open_marts", lambda: nullcontext(marts.db))
    text = " ".join(summary.describe(is_first_run).split())
    assert "20.0% lost their page title and 30.0% lost their browser." in text
    assert "sitemap_path" in text and "no requests for 2 to 3 May 2026" in text
    for advice in ("Geography is off", "only later days", "start over"):
        assert (advice in text) == is_first_run
    marts.db.execute("update information_loss set agent_type = 'all' where agent_type = 'spider'")
    assert privacy.withheld_views(marts, MAY) is None


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.0004, 0.5, 0.9996, 1]
    assert list(map(words.percent, shares)) == ["0%", "<0.1%", "50.0%", ">99.9%", "100%"]
