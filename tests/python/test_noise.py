"""The differentially private mart: its bound, its keys, its noise, and that it is drawn once."""

import shutil
from datetime import timedelta

import pyarrow as pa
import pytest
from mmdb_writer import MMDBWriter
from netaddr import IPSet
from support import DAY, Site, line
from tampering import Gate

from datadiet.demo.geo import record
from python_udfs import noise

MART = "readers_by_country_and_page_daily"
READERS = {"US": 400, "DE": 250, "IR": 250, "FR": 4}  # Iran is protected.
NEXT_DAY = DAY + timedelta(days=1)


def reader(country, number):
    return f"{20 + list(READERS).index(country)}.{number // 256}.{number % 256}.1"


def one_day(day):
    """Everyone reads six pages. Just 150 read a seventh, and 151 an eighth."""
    everyone = [reader(country, n) for country, count in READERS.items() for n in range(count)]
    return [
        *(line(ip, f"/page-{page}", day) for ip in everyone for page in range(6)),
        *(line(ip, "/page-6", day) for ip in everyone[:150]),
        *(line(ip, "/page-7", day) for ip in everyone[:151]),
    ]


def greedy_reader(day):
    """Twelve pages, each twice, of which the two that others read come last."""
    pages = [*range(20, 30), 0, 1] * 2
    times = (day + timedelta(hours=n // 2, minutes=n) for n in range(len(pages)))
    return [line(reader("FR", 9), f"/page-{p}", at) for p, at in zip(pages, times, strict=True)]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One day, released by the hour while dp_rho was unset, and drawn in a later run."""
    site = Site(tmp_path_factory.mktemp("noise"))
    writer = MMDBWriter(ip_version=6, ipv4_compatible=True, database_type="Test-City")
    for code in READERS:
        network = IPSet([f"{reader(code, 0)[:2]}.0.0.0/8"])
        writer.insert_network(network, record("Europe", code, code, "-", "-"))
    writer.to_db_file(str(site.folder / "geo.mmdb"))
    site.settings |= {"geoip_database": site.folder / "geo.mmdb", "release_period": "hour"}
    crawler = line(reader("FR", 8), "/page-0", agent="Googlebot/2.1")
    site.write([*one_day(DAY), *greedy_reader(DAY), crawler])
    site.run()
    assert site.query(f"from {MART}") == site.query("from int_counted_readers") == []
    site.run(dp_rho=0.015)
    return site


@pytest.fixture
def copy(home, site):
    shutil.copytree(home.home, site.home)
    shutil.copytree(home.logs, site.logs, dirs_exist_ok=True)
    site.settings = home.settings | {"dp_rho": 0.015}
    return site


def published(site):
    return site.query(f"from {MART} where day = '{DAY:%F}' order by all")


def test_opendp_accounts_for_the_budget():
    assert noise.noise_scale(0.015, 10) == pytest.approx(18.257, abs=0.001)
    assert noise.epsilon(0.015, 1e-7) == pytest.approx(0.855, abs=0.001)


def test_no_two_batches_get_the_same_noise():
    cells = pa.record_batch({"true_count": [0] * 100})
    schema = pa.schema({"noisy_count": pa.int64()})
    assert noise.add_noise(cells, 0.015, 10, schema) != noise.add_noise(cells, 0.015, 10, schema)


def test_counts_are_near_the_truth(home):
    counts = {(country, page): count for _, _, country, page, count in published(home)}
    for page in range(6):
        for country in ("US", "DE"):
            assert abs(counts[country, f"/page-{page}"] - READERS[country]) < 130
    assert min(counts.values()) >= 90
    assert "IR" not in {country for country, _ in counts}
    assert home.query("select day, rho, min_reader_count from reader_noise_daily") == [
        (DAY.date(), 0.015, 90)
    ]


def test_every_unprotected_country_has_a_cell_for_each_page_with_over_150_views(home):
    cells = "select page_title, count(distinct country_code) from int_noisy_readers group by 1"
    assert dict(home.query(cells)) == {f"/page-{page}": 212 for page in (0, 1, 2, 3, 4, 5, 7)}


def test_an_address_counts_for_its_first_ten_pages_and_a_crawler_for_none(home):
    pages = home.query(f"""
        select page_title from int_counted_readers
        where ip in ('{reader("FR", 8)}', '{reader("FR", 9)}') order by 1
    """)
    assert pages == [(f"/page-{page}",) for page in range(20, 30)]


def test_late_lines_a_new_budget_and_a_full_refresh_draw_no_day_again(home, copy):
    late = [line(reader("US", n), "/page-6") for n in range(300, 500)]
    copy.write(late + one_day(NEXT_DAY), "late.log")
    copy.run(dp_rho=0.5)
    copy.in_process({}).invoke("run", "--full-refresh")
    assert published(copy) == published(home)
    assert copy.query("select rho, min_reader_count from reader_noise_daily order by day") == [
        (0.015, 90),
        (0.5, 16),
    ]
    assert copy.gate(dp_rho=None) == set()


def test_a_restore_without_the_private_rows_draws_no_day_again(home, copy):
    shutil.rmtree(copy.home / "private")
    copy.run()
    assert published(copy) == published(home)


def test_a_removed_table_is_not_drawn_again(copy):
    for table in (MART, "reader_noise_daily"):
        shutil.rmtree(copy.home / "public" / table)
    copy.run()
    assert published(copy) == []


def test_the_run_says_when_a_site_is_too_small(site, capsys):
    site.write(one_day(DAY)[:600])
    site.run(dp_rho=0.015)
    assert "too small for dp_rho" in capsys.readouterr().out


BOUND, NOISE = "an_address_counts_for_ten_pages_once", "noise_fits_the_budget"
CELLS, KEYS, ONCE = "every_cell_has_noise", "noisy_keys_are_public", "noise_is_drawn_once"
TRUE_COUNT = """(
    select count(*) from int_counted_readers as r
    where (r.country_code, r.page_title) = (cells.country_code, cells.page_title)
)"""
SET_NOISY = "update int_noisy_readers as cells set noisy_count ="
EXPIRED = "delete from int_noisy_readers;"
FAULTS = [
    (BOUND, "insert into int_counted_readers from int_counted_readers limit 1"),
    (
        BOUND,
        "insert into int_counted_readers select * replace ('/page-0' as page_title) "
        "from int_counted_readers where page_title = '/page-20'",
    ),
    (NOISE, f"{SET_NOISY} {TRUE_COUNT}"),
    (NOISE, f"{SET_NOISY} {TRUE_COUNT} + 7"),
    (NOISE, f"{SET_NOISY} {TRUE_COUNT} where {TRUE_COUNT} > 0"),
    (NOISE, f"{SET_NOISY} 0 where {TRUE_COUNT} = 0"),
    (NOISE, f"{SET_NOISY} noisy_count * 0.7 + {TRUE_COUNT} * 0.3"),
    (NOISE, "update int_noisy_readers set rho = rho / 2"),
    (CELLS, "delete from int_noisy_readers where country_code = 'IS'"),
    (CELLS, "delete from int_noisy_readers where page_title = '/page-7'"),
    (CELLS, "update int_noisy_readers set country_code = 'IR' where country_code = 'IS'"),
    (KEYS, f"update {MART} set page_title = '/page-6' where page_title = '/page-0'"),
    (KEYS, f"update {MART} set country_code = 'Unknown' where country_code = 'DE'"),
    ("noisy_keys_have_no_protected_country", f"update {MART} set country_code = 'IR'"),
    (ONCE, f"update {MART} set reader_count = reader_count + 1"),
    (ONCE, f"{EXPIRED} insert into {MART} from {MART} limit 1"),
    (ONCE, f"{EXPIRED} update {MART} set reader_count = 89"),
    (ONCE, f"{EXPIRED} insert into reader_noise_daily from reader_noise_daily"),
    (ONCE, f"{EXPIRED} delete from reader_noise_daily"),
    (ONCE, "update reader_noise_daily set rho = 0.001"),
]


@pytest.fixture(scope="module")
def gate(home):
    return Gate(home, {name for name, _ in FAULTS})


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_the_gate_finds(gate, name, fault):
    assert name in gate.failing_after(fault)
