"""The sales example for `datadiet dummy`. Its "real" rows are made up as well."""

import random
from datetime import date, timedelta
from itertools import zip_longest
from pathlib import Path
from typing import Any

import xlsxwriter

KEEP = ["Start Date", "End Date"]
INDEPENDENT = ["Company", "Business Unit"]
GEOGRAPHY = ["Market", "Country Code", "Currency"]
FINANCIAL = ["Spends", "Income", "Profit"]
REAL_PLACES = [("Europe", "FR", "EUR"), ("Americas", "US", "USD"), ("Asia", "IN", "INR")]
DUMMY_PLACES = [
    ("Europe", "DE", "EUR"),
    ("Europe", "SE", "SEK"),
    ("Americas", "MX", "MXN"),
    ("Americas", "CA", "CAD"),
    ("Asia", "JP", "JPY"),
    ("Africa", "NA", "NAD"),
]
DUMMY_UNITS = ["Hardware", "Software", "Services", "Training", "Licensing"]


def write(path: Path, rows: int = 1000) -> None:
    generator = random.Random(1)

    def finances() -> list[int]:
        spends, income = generator.randrange(1_000, 60_000), generator.randrange(5_000, 99_000)
        return [spends, income, income - spends]

    def sale() -> list[Any]:
        start = date(2024, 1, 1) + timedelta(days=generator.randrange(730))
        return [
            start,
            start + timedelta(days=generator.randrange(7, 180)),
            f"Confidential client {generator.randrange(300)}",
            f"Division {generator.randrange(12)}",
            *generator.choice(REAL_PLACES),
            *finances(),
        ]

    companies = [f"Example Company {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    sheets: dict[str, list[Any]] = {
        "Sales": [KEEP + INDEPENDENT + GEOGRAPHY + FINANCIAL, *(sale() for _ in range(rows))],
        "Values": [INDEPENDENT, *zip_longest(companies, DUMMY_UNITS)],
        "DimGeography": [GEOGRAPHY, *DUMMY_PLACES],
        "DimFinancial": [FINANCIAL, *(finances() for _ in range(50))],
    }
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, len(table[0]) - 1, 22)
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
