"""What a client typed shows only when it is known, and `public/` says less than `retained/`."""

import pytest
from known_text_support import FORMAT, KINDS, PAGES, TOKEN, ago, month, networks, settings, views
from known_text_support import loaded as loaded
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from support import DAY, find

from datadiet.demo.geo import record


def title(site, page, day=DAY):
    [(shown,)] = site.query(f"""
        select distinct if(shows_title, page, coalesce(folder, 'Redacted')) from int_released_views
        where page = '{page}' and period_start = '{day}' and outcome = 'published'
    """)
    return shown


def counts(site, column, table="pageviews_sanitized", where="agent_type = 'user'"):
    return dict(
        site.query(f"select {column}, sum(view_count) from {table} where {where} group by 1")
    )


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("/ten", "/ten"),
        ("/nine", "Redacted"),
        ("/one-phone", "Redacted"),
        ("/one-household", "Redacted"),
        ("/29-days", "/29-days"),
        ("/30-days", "Redacted"),
        (TOKEN, "/share/*"),
        ("/unsubscribe/ada@example.com/confirm", "/unsubscribe/*"),
        ("/blog/2027/post-3", "/blog/2027/*"),
        ("/blog/drafts/mine", "/blog/*"),
        ("/guide", "/guide"),
        ("/guide/", "/guide/"),
        ("/crawled", "/crawled"),
        ("/one-engine", "Redacted"),
        ("/one-network", "Redacted"),
        ("/not-served", "Redacted"),
        ("/from-google", "Redacted"),
        ("/with-bots", "Redacted"),
        ("/with-gateway", "Redacted"),
        ("/listed/a", "/listed/a"),
        ("/map/café/", "/map/café/"),
        ("/map/other", "/map/*"),
    ],
)
def test_a_path_shows_as_far_as_it_is_known(loaded, page, shown):
    assert title(loaded, page) == shown
    assert shown in counts(loaded, "page_title", "pageviews_by_page_daily")


def test_later_days_are_no_evidence(loaded):
    assert title(loaded, "/29-days", ago(29)) == "Redacted"


def test_a_host_is_known_by_its_share_its_crowd_or_the_sitemap(loaded):
    projects = counts(loaded, "project")
    assert projects.pop("example.org") > 300
    assert projects == {
        "first.example.org": 18,
        "shop.example.com": 72,
        "docs.example.org": 18,
        "Redacted": 18,
    }


def test_a_device_needs_its_networks(loaded):
    phones = counts(loaded, "device_family", where="os_family = 'Android'")
    assert phones == {"Pixel 8": 60, "Redacted": 18}


def test_referrers_and_campaigns(loaded):
    assert counts(loaded, "campaign", where="campaign != '-'") == {"spring": 10, "Redacted": 3}
    sources = counts(
        loaded, "(referer_class, referer_name)", "pageviews_by_referer_daily", "referer_name != '-'"
    )
    assert sources == {
        ("external (search engine)", "Google"): 9,
        ("external", "news.example.net"): 10,
        ("external", "Redacted"): 3,
    }


@pytest.mark.parametrize(
    "text", [TOKEN[7:], "ada@", "ada.example", "Lovelace", "for-ada", "wiki.corp", "drafts"]
)
def test_unknown_text_stays_in_private(loaded, text):
    assert find(text, loaded.home / "private")
    assert not find(text, loaded.home / "retained", loaded.home / "public")


def test_a_town_is_retained_and_a_protected_country_is_not_public(loaded):
    assert counts(loaded, "city", where="country_code = 'IR'") == {"Natanz": 18}
    places = counts(loaded, "(continent, country, country_code)", "pageviews_by_country_daily")
    assert places["Europe", "Iceland", "IS"] == 18
    assert places["Redacted", "Redacted", "Redacted"] >= 18
    for text in ("Iran", "Asia", "Natanz", "Flateyri", "Pixel", "spring"):
        assert not find(text, loaded.home / "public"), text


def test_only_wikimedia_has_hourly_pages(loaded):
    assert loaded.query("from pageviews_by_page_hourly") == []


def test_daily_runs_give_the_rows_of_one_backfill(loaded, site):
    site.settings = loaded.settings
    for day, lines in month().items():
        site.write(lines, f"{day:%F}.log")
        site.run(**settings(site.folder))
    assert site.marts() == loaded.marts()


def test_without_user_agents_the_networks_must_come_in_one_day(site):
    days = [ago(1), DAY]
    lines = [line for day in days for line in views(PAGES, networks(10), at=day)]
    lines += views("/spread", networks(5), at=days[0]) + views("/spread", networks(9, first=1))
    site.write([line.partition(' "-" ')[0] + "\n" for line in lines])
    site.settings = {}
    site.run(webrequest_format='$host $remote_addr [$time_local] "$request" $status $bytes_sent')
    assert (title(site, "/page-0"), title(site, "/spread")) == ("/page-0", "Redacted")


def test_wikimedia_lists_its_articles_and_has_hourly_pages(site):
    request = '"GET /wiki/{} HTTP/1.1" 200 512 "-" "{}" "text/html"'
    titles = [f"Article_{n}" for n in range(5)] + ["Special:Search/Ada_Lovelace"]
    site.write(
        f"en.wikipedia.org {ip} [{DAY:%d/%b/%Y}:07:30:00 +0000] {request.format(name, KINDS[0])}\n"
        for ip in networks(3)
        for name in titles
    )
    site.settings = {}
    site.run(site="wikimedia", webrequest_format=FORMAT + ' "$sent_http_content_type"')
    hourly = counts(site, "(hour, project, page_title)", "pageviews_by_page_hourly")
    assert hourly == {
        (DAY.replace(hour=7), "en.wikipedia", name.partition("/")[0]): 3 for name in titles
    }
    assert site.gate() == set()


def test_a_real_log_is_mostly_named(site, outside):
    site.settings = {}
    site.run(webrequest_path=outside / "access.log")
    titles = counts(site, "page_title", "pageviews_by_page_daily")
    [(total,)] = site.query("""
        select sum(view_count) from information_loss
        where agent_type = 'user' and field = 'page_title'
    """)
    named = sum(n for name, n in titles.items() if name != "Redacted" and not name.endswith("/*"))
    assert named >= 0.55 * total
    assert titles.get("Redacted", 0) <= 0.05 * total


def test_a_rare_countrys_continent_and_a_hosts_address_stay_out_of_public(site):
    places = {"21.0.0.0/16": ("Iran", "IR"), "22.0.0.0/16": ("China", "CN")}
    writer = MMDBWriter(database_type="Test-City")
    for network, country in places.items():
        writer.insert_network(IPSet([network]), record("Asia", *country, "Region", "Town"))
    writer.to_db_file(str(database := site.folder / "geo.mmdb"))
    readers = networks(2, prefix="21.0") + networks(1, prefix="22.0")
    site.write(views(PAGES, readers, KINDS[:1], host="203.0.113.5"))
    site.run(webrequest_format=FORMAT, geoip_database=database)
    shown = "select distinct project, continent, country from "
    assert site.query(shown + "pageviews_sanitized") == [("site", "Asia", "Redacted")]
    assert site.query(shown + "pageviews_by_country_daily") == [("site", "Redacted", "Redacted")]
