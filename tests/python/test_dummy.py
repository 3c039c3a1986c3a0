import csv
import shlex
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import openpyxl
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from python_calamine import CalamineWorkbook

from datadiet.cli import main
from datadiet.demo import workbook as sales
from python_udfs.dummy import make
from python_udfs.dummy.cells import Column
from python_udfs.dummy.xlsx import write_xlsx
from python_udfs.errors import DietError

DATA = [["Firm", "Country", "Currency"], *[[f"SECRET {n}", "SECRET", "EUR"] for n in range(30)]]
FIRMS = [["Firm"], ["Ay"], ["Bee"], ["Ay"]]
PLACES = [["Country", "Currency"], ["DE", "EUR"], ["NA", "NAD"]]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def book(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in ({"Data": DATA, "Pools": FIRMS, "Places": PLACES} | sheets).items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def run(workbook, *options, out="out.xlsx"):
    workbook.save("in.xlsx")
    return main(["dummy", "in.xlsx", out, "--seed", "1", *options])


def rows_of(path="out.xlsx"):
    (sheet,) = openpyxl.load_workbook(path).worksheets
    return [list(row) for row in sheet.values]


def test_sales_example_is_coherent_and_repeats_by_seed(tmp_path):
    source = tmp_path / "sales.xlsx"
    sales.write(source)
    for out in ["out.xlsx", "out.csv", "out.parquet"]:
        assert main(["dummy", "sales.xlsx", out, "--keep", *sales.KEEP, "--seed", "7"]) == 0
    header, *real = map(list, openpyxl.load_workbook(source)["Sales"].values)
    assert rows_of()[0] == header
    rows = rows_of()[1:]
    assert len(rows) == 1000
    assert [row[:2] for row in rows] == [row[:2] for row in real]
    assert len({(row[2], row[3]) for row in rows}) == 20 * 5
    assert {tuple(row[4:7]) for row in rows} == set(sales.DUMMY_PLACES)
    assert all(income - spends == profit for *_, spends, income, profit in rows)

    table = make(source, sales.KEEP, 7)
    assert table == pyarrow.parquet.read_table("out.parquet") != make(source, sales.KEEP, 8)
    records = [list(record.values()) for record in table.to_pylist()]
    assert [record[2:] for record in records] == [row[2:] for row in rows]
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [header, *[list(map(str, row)) for row in records]]


def test_duplicates_count_only_in_dependent_groups():
    data = [DATA[0], *DATA[1:] * 40]
    run(book(Data=data, Pools=FIRMS + [["Ay"]] * 20, Places=PLACES + [PLACES[1]] * 8))
    firms, countries, _ = zip(*rows_of()[1:], strict=True)
    assert firms.count("Ay") / len(firms) == pytest.approx(0.5, abs=0.05)
    assert countries.count("DE") / len(firms) == pytest.approx(0.9, abs=0.05)


def test_values_keep_their_type(tmp_path):
    values = ["007", "NA", "=1+1", 7, 0.1, True, datetime(2024, 2, 29, 1, 2, 3), time(8, 30), None]
    workbook = book(Data=[["Kept", *DATA[0]], *[[value, *DATA[1]] for value in values]])
    workbook["Data"]["A4"].data_type = "s"
    assert run(workbook, "--keep", "kept") == run(workbook, "--keep", "kept", out="out.csv") == 0
    assert [(type(row[0]), row[0]) for row in rows_of()[1:]] == [(type(v), v) for v in values]
    assert openpyxl.load_workbook("out.xlsx").active["A4"].data_type == "s"
    assert "\n'=1+1," in (tmp_path / "out.csv").read_text()
    assert make(tmp_path / "in.xlsx", ["Kept"], 1)["Kept"].to_pylist()[:4] == [*values[:3], "7"]


def test_error_cells_on_the_first_sheet_do_no_harm(tmp_path):
    data = [["Kept", *DATA[0]], ["#N/A", "#REF!", "x", "y"], [2, *DATA[1]]]
    assert run(book(Data=data), "--keep", "Kept") == 0
    assert rows_of()[1][0] == "#N/A"
    assert make(tmp_path / "in.xlsx", ["Kept"], 1)["Kept"].to_pylist() == [None, 2]


CELLS = st.one_of(
    st.text(min_size=1),
    st.sampled_from(["_x000D_", "_x0041\r", " <a> & {0} ", "\r\n", timedelta(hours=30)]),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
    st.dates(date(1900, 1, 1)),
)


@given(st.lists(CELLS, min_size=1))
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
def test_any_value_survives_the_written_workbook(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("written") / "out.xlsx"
    write_xlsx([Column("A", values)], path)
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_name(
        "Dummy data", load_merged_cells=False
    )
    assert [cell for (cell,) in sheet.to_python()[1:]] == values


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": [["Firm"], [], ["Currency", "EUR"], *DATA[:5], [], [" "], *DATA[5:]]},
        {"Data": [[], *[[None, *row] for row in DATA]]},
        {"Pools": [["Made-up firms"], [" FIRM "], [], *FIRMS[1:]]},
        {"Places": [["Places"], [], ["country\N{NO-BREAK SPACE}", "CURRENCY"], [], *PLACES[1:]]},
        {"Unused": []},
    ],
)
def test_untidy_sheets_give_the_same_rows(sheets):
    assert run(book(), out="tidy.xlsx") == run(book(**sheets)) == 0
    assert rows_of() == rows_of("tidy.xlsx")


@pytest.mark.parametrize(("amount", "rows"), [(3, 2), (4, 3)])
def test_a_row_called_total_goes_only_if_it_adds_up(amount, rows):
    data = [["Firm", "Amount"], ["A", 1], ["B", 2], ["Total", amount]]
    assert run(book(Data=data, Places=[]), "--keep", "Amount") == 0
    assert len(rows_of()) == 1 + rows


@pytest.mark.parametrize(
    ("sheets", "options", "words"),
    [
        ({"Pools": [["Frim"], ["Ay"]]}, [], ["'Pools'", "'Frim'", "not among"]),
        ({"More": FIRMS}, [], ["'More'", "'Firm'", "'Pools'"]),
        ({"Data": [[*DATA[0], " firm"], *DATA[1:]]}, [], ["'Data'", "column D", "column A"]),
        ({"Pools": FIRMS[:1]}, [], ["'Pools'", "'Firm'", "empty"]),
        ({"Pools": [*FIRMS, ["#REF!"]]}, [], ["'Pools'", "'Firm'", "A5"]),
        ({"Places": [*PLACES, ["SE"]]}, [], ["'Places'", "'Currency'", "row 4"]),
        ({"Data": [*DATA, [*DATA[1], "SECRET"]]}, [], ["'Data'", "column D", "no header"]),
        ({"Data": DATA[1:], "Pools": []}, [], ["'Places'", "'Country'"]),
        ({"Data": DATA[:1]}, [], ["'Data'", "no rows"]),
        ({"Data": [DATA[0], [None, "kg"], *[["a", 1, "b"]] * 3]}, [], ["row 2", "units"]),
        ({"Data": [["Notes"]], "Pools": [*DATA, ["SECRET", 1, 2, 3]]}, [], ["'Pools'", "row 32"]),
        ({"Pools": [], "Places": []}, [], ["no visible sheet"]),
        ({"Places": []}, [], ["stay real", "'Country', 'Currency'"]),
        ({}, ["--keep", "Firm"], ["'Firm'", "'Pools'"]),
        ({}, ["--keep", "Nope"], ["'Data'", "'Nope'"]),
    ],
)
def test_mistakes_are_named_and_leave_no_output(tmp_path, capsys, sheets, options, words):
    assert run(book(**sheets), *options) == 1
    message = capsys.readouterr().err
    assert all(word in message for word in ["in.xlsx", *words]), message
    assert "SECRET" not in message
    assert [path.name for path in tmp_path.iterdir()] == ["in.xlsx"]


def test_bad_files_are_refused(tmp_path, capsys):
    workbook = book()
    (tmp_path / "link.xlsx").symlink_to("in.xlsx")
    assert run(workbook, out="link.xlsx") == run(workbook, out="out.txt") == 1
    assert "input workbook itself" in capsys.readouterr().err
    workbook["Data"]["XFD1000000"] = "stray"
    assert run(workbook) == 1
    assert "cell XFD1000000" in capsys.readouterr().err
    (tmp_path / "in.xlsx").write_text("Firm\nSECRET\n")
    with pytest.raises(DietError, match=r"not an \.xlsx workbook"):
        make(tmp_path / "in.xlsx", [], None)


def test_the_suggested_command_works(capsys):
    data = [[*DATA[0], "Ada's $day", "-x", "Blank"], [*DATA[1], 1, 2]]
    assert run(book(Data=data)) == 1
    assert main(shlex.split(capsys.readouterr().err.splitlines()[-1])[1:]) == 0
    assert rows_of()[1][3:] == [1, 2, None]


def unzipped(path):
    with ZipFile(path) as archive:
        return b"".join(archive.read(name) for name in archive.namelist()).decode()


def test_nothing_real_or_hidden_comes_through(capsys):
    data = [[*DATA[0], "Kept", "SECRET head", "SECRET too"]]
    data += [[*row, "control", "SECRET column", "SECRET"] for row in DATA[1:]]
    pools = [["Firm", "Kept"], ["Ay", "SECRET pool"], ["SECRET row"]]
    workbook = book(Data=data, Pools=pools, SECRET=[["Firm"], ["SECRET sheet"]])
    workbook.move_sheet("SECRET", -2)
    workbook["SECRET"].sheet_state = "hidden"
    workbook["Pools"].column_dimensions["B"].hidden = True
    workbook["Pools"].row_dimensions[3].hidden = True
    sheet = workbook["Data"]
    sheet.column_dimensions.group("E", "F", hidden=True)
    sheet["D2"].comment = Comment("SECRET comment", "SECRET author")
    sheet["D3"].hyperlink = "https://example.org/SECRET"
    sheet["D4"] = '=IF(A4="SECRET formula",1,2)'
    workbook.properties.creator = workbook.properties.title = "SECRET property"

    assert run(workbook, "--keep", "Kept") == 0
    printed = "".join(capsys.readouterr())
    assert "SECRET comment" in unzipped("in.xlsx")
    assert "control" in unzipped("out.xlsx")
    assert "SECRET" not in unzipped("out.xlsx") + printed
    assert "control" not in printed
    assert rows_of()[0] == [*DATA[0], "Kept"]


def test_real_values_in_a_pool_are_counted_but_not_shown(capsys):
    assert run(book(Pools=[*FIRMS, ["secret 3 "]])) == 0
    printed = capsys.readouterr().out
    assert "'Firm': 3 distinct values, 1 also among the real" in printed
    assert "'Bee'" in printed
    assert "secret" not in printed.lower()


STAFF = [["Name", "Pay", "Bonus", "Market"]]
STAFF += [[f"SECRET {n}", 1000 + n, 7 * n, ["Europe", "Asia"][n % 2]] for n in range(20)]
MARKETS = [["Market"], ["Europe"], ["Asia"]]


@pytest.mark.parametrize(
    ("change", "copied"),
    [
        (lambda name, pay, bonus: [name, pay, bonus], ["Name", "Pay", "Bonus"]),
        (lambda name, pay, bonus: [f" {name.lower()}", 1, 2], ["Name"]),
        (lambda name, pay, bonus: ["Made up", str(pay), bonus], ["Pay"]),
        (lambda name, pay, bonus: ["Made up", pay, bonus], ["Pay", "Bonus"]),
        (lambda name, pay, bonus: ["Made up", pay, bonus + 7], []),
    ],
)
def test_a_pasted_pool_stops_the_draw_until_it_is_kept(tmp_path, capsys, change, copied):
    pool = [STAFF[0][:3], *(change(*row[:3]) for row in STAFF[1:9])]
    assert run(book(Data=STAFF, Pools=MARKETS, Places=pool)) == bool(copied)
    if copied:
        message = capsys.readouterr().err
        assert f"The pools of {', '.join(map(repr, copied))} look copied" in message
        assert "secret" not in message.lower()
        assert not (tmp_path / "out.xlsx").exists()
        assert main(shlex.split(message.splitlines()[-1])[1:]) == 0
    assert all(row[:3] in pool for row in rows_of())


@pytest.mark.parametrize(
    ("real", "repeats", "status"), [(3, 1, 1), (3, 2, 1), (3, 3, 0), (2, 1, 0)]
)
def test_a_pool_is_a_copy_when_most_of_it_is_real_and_rare(real, repeats, status):
    data = [["Firm"], *[[f"Firm {n}"] for n in range(real)] * repeats]
    pool = [["Firm"], *[[f"Firm {n}"] for n in range(4)]]
    assert run(book(Data=data, Pools=pool, Places=[])) == status


def test_a_merged_cell_fills_its_rows():
    data = [["Sales"], [], ["Firm", "Kept", "Country", "Currency"], []]
    data += [["SECRET", None, "x", "y"], [None, "North", "x"], [], [], [None, "South"]]
    places = [PLACES[0], ["DE", "EUR"], ["AT"]]
    workbook = book(Data=data, Places=places)
    for cells in ["A1:D2", "A3:A4", "B3:B4", "A5:B5", "B6:B8", "B9:B10"]:
        workbook["Data"].merge_cells(cells)
    workbook["Places"].merge_cells("B2:B3")
    assert run(workbook, "--keep", "Kept") == 0
    _, kept, countries, currencies = zip(*rows_of()[1:], strict=True)
    assert kept == (None, "North", "North", "North", "South", "South")
    assert (set(countries), set(currencies)) == ({"DE", "AT"}, {"EUR"})


def test_formulas_without_a_result_are_reported(capsys):
    data = [[*DATA[0], "Kept"], [*DATA[1], "=1+1"], [*DATA[2], 3]]
    assert run(book(Data=data), "--keep", "Kept") == 0
    assert "Read as empty: 1 formula(s) of sheet 'Data'" in capsys.readouterr().out


def run_alone(out):
    """The exit status, the message and the peak megabytes of a process of its own."""
    code = (
        "import re, sys; from datadiet.cli import main; status = main(sys.argv[1:]);"
        r"print(status, re.search(r'VmHWM:\s*(\d+)', open('/proc/self/status').read())[1])"
    )
    command = [sys.executable, "-c", code, "dummy", "in.xlsx", out]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, kilobytes = map(int, done.stdout.split()[-2:])
    return status, done.stderr, kilobytes / 1000


def write_long_text(real):
    with xlsxwriter.Workbook("in.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["Note", *[real] * 35_000])
        workbook.add_worksheet().write_column(0, 0, ["Note", "x" * 32_767])


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads its memory from /proc")


@on_linux
def test_a_long_text_is_not_held_once_for_each_row():
    write_long_text("real")
    status, _, megabytes = run_alone("out.parquet")
    assert (status, megabytes < 300) == (0, True), megabytes
    written = pyarrow.parquet.ParquetFile("out.parquet")
    assert written.metadata.num_rows == 35_000
    assert written.read_row_group(0)["Note"][0].as_py() == "x" * 32_767

    write_long_text("y" * 32_767)
    status, message, megabytes = run_alone("out.parquet")
    assert (status, "1 GB of text" in message, megabytes < 300) == (1, True, True)


@on_linux
@pytest.mark.parametrize("cell", ["BE1048576", "Z1048576", "A1048576", "XFD300"])
def test_a_stray_cell_is_named_before_its_sheet_is_loaded(cell):
    workbook = book()
    workbook["Data"][cell] = "SECRET"
    workbook.save("in.xlsx")
    status, message, megabytes = run_alone("out.xlsx")
    assert (status, f"cell {cell} " in message, megabytes < 300) == (1, True, True), message
