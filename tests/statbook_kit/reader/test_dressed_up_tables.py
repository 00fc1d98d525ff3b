"""A clean table, dressed up at random as people save tables, gives the clean data, at once or by the first remedy."""

import csv
import io
import unicodedata
from typing import NamedTuple

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError
from statbook_kit.reader.cells.grid import Reading
from statbook_kit.reader.formats.file_reader import read_file

NAMES = ["income", "rate", "region", "sales"]
LEVELS = ["Köln", "Nord", "Süd"]
NOTES = ["Source: a survey", "Quelle: Amt für Statistik, 2024, S. 12", "* estimated", "# exported", "(24 rows)"]


class Dress(NamedTuple):
    separator: str
    decimal_comma: bool
    thousands: bool
    money: bool
    quote_all: bool
    line_end: str
    encoding: str
    decomposed: bool
    labels: str | None
    title: str | None
    units: bool
    summaries: str | None
    note: str | None
    padded: bool
    empty_rows: bool
    empty_column: bool
    gap: str | None
    second_table: bool


def optional(*choices):
    return st.none() | st.sampled_from(choices)


DRESSES = st.builds(
    Dress,
    separator=st.sampled_from([",", ";", "\t", "|", " "]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    labels=optional("shop", "", "shop_id"),
    title=optional("Sales", "Sales by region, 2024", "Table 3: sales; all shops"),
    summaries=optional("last", "first", "groups", "mean and SD"),
    note=optional(*NOTES),
    gap=optional("", "NA", ".", "#N/A"),
)


def clean_rows(seed, n):
    rng = np.random.default_rng(seed)
    numbers = np.c_[rng.uniform(300, 9000, n).round(2), rng.uniform(0, 0.2, n).round(4), rng.normal(20, 15, n).round(1)]
    return numbers, rng.permutation(np.arange(n) % 3)


def body(numbers, levels, dress):
    """Rows of (label, numbers, level)."""
    rows = [
        (f"Shop {at}" if dress.labels == "shop" else at + 1, numbers[at], LEVELS[level])
        for at, level in enumerate(levels)
    ]
    total, half = ("Total", numbers.sum(axis=0), ""), len(rows) // 2
    if dress.summaries == "groups":
        sums = [("Subtotal", part.sum(axis=0), "") for part in (numbers[:half], numbers[half:])]
        return [*rows[:half], sums[0], *rows[half:], sums[1], total]
    if dress.summaries == "mean and SD":
        return [*rows, ("Mean", numbers.mean(axis=0), ""), ("SD", numbers.std(axis=0, ddof=1), "")]
    return {None: rows, "last": [*rows, total], "first": [total, *rows]}[dress.summaries]


def cells(label, numbers, level, dress):
    grouping = "," if dress.thousands else ""
    income, rate, sales = f"{numbers[0]:{grouping}.2f}", f"{numbers[1]:.4f}", f"{numbers[2]:.1f}"
    if dress.money:
        income, rate = f"€{income}", f"{100 * numbers[1]:.2f}%"
        sales = f"({sales[1:]})" if sales.startswith("-") else sales
    if dress.decimal_comma:
        income, rate, sales = (cell.translate(str.maketrans(",.", ".,")) for cell in (income, rate, sales))
    return [label, income, rate, level, sales]


def dressed(numbers, levels, dress):
    rows = [cells(*row, dress) for row in body(numbers, levels, dress)]
    if dress.decomposed:
        rows[::2] = [[*row[:3], unicodedata.normalize("NFD", row[3]), row[4]] for row in rows[::2]]
    if dress.gap is not None and not dress.summaries:
        rows.insert(3, [999, rows[0][1], dress.gap, "Nord", rows[0][4]])
    rows = [[dress.labels, *NAMES], *([["", "EUR", "%", "", "kg"]] if dress.units else []), *rows]
    if dress.second_table:
        rows += [[], ["", "year", "staff", "", ""], ["", "2020", "17", "", ""], ["", "2021", "19", "", ""]]
    rows = [[*row[dress.labels is None :], *[""] * dress.empty_column] if row else row for row in rows]
    padding = [""] * (len(rows[0]) - 1) * dress.padded
    if dress.empty_rows:
        rows[5:5] = [[], ["", *padding]]
    rows = [
        *([[dress.title, *padding], []] if dress.title else []),
        *rows,
        *([[], [dress.note, *padding]] if dress.note else []),
    ]
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if dress.quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=dress.separator, lineterminator=dress.line_end, quoting=quoting).writerows(rows)
    return text.getvalue().encode(dress.encoding)


@settings(max_examples=10 * settings().max_examples)
@given(st.integers(0, 999), st.integers(12, 40), DRESSES, st.booleans())
def test_a_dressed_up_table_gives_the_clean_data(seed, n, dress, names_the_target):
    numbers, levels = clean_rows(seed, n)
    file = dressed(numbers, levels, dress)
    options = {}
    while True:
        try:
            data = to_dataset(read_file(file, Reading(wanted=["sales"] * names_the_target, **options)), ["sales"])
            break
        except InputError as error:
            if dress.separator == " ":  # there an empty cell leaves no trace
                return
            # Choose the first table, leave out the doubtful rows, and keep a real −9.
            wanted = {"second_table": "lines", "doubtful_rows": "exclude_rows", "doubtful_value": "numeric"}
            field = wanted.get(error.code)
            if field is None or field in options:
                raise
            options |= next(fields for _, fields in error.remedies if field in fields and "keep_all_rows" not in fields)
    assert data.feature_names == ["income", "rate", "region=Nord", "region=Süd"]
    assert_allclose(data.sample.rows, np.c_[numbers[:, :2], levels == 1, levels == 2, numbers[:, 2]], rtol=1e-15)
