import csv
import io
import shutil
import subprocess
from urllib.parse import urlencode

import pytest

from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value
from tables_api.core.distributions.registry import PAGES
from tables_api.core.tables import table


def csv_rows(name, **parameters):
    return list(csv.reader(io.StringIO(table(name, **parameters).text("csv"))))


def test_the_catalogue_is_enough_to_make_every_request(api):
    catalogue = api.ok("/v1/tables")
    for entry in catalogue["tables"]:
        defaults = [(each["name"], value) for each in entry["parameters"] for value in each["default"]]
        path = f"/v1/tables/{entry['name']}"
        assert api.ok(f"{path}?{urlencode(defaults)}") == api.ok(path)
    for entry in catalogue["distributions"]:
        examples = {each["name"]: each["example"] for each in entry["parameters"]}
        for tail in entry["tails"]:
            query = urlencode({"distribution": entry["name"], "tail": tail} | examples)
            assert api.ok(f"/v1/critical-value?{query}")["tail"] == tail
            assert 0 < api.ok(f"/v1/p-value?{query}&statistic={entry['example_statistic']}")["p_value"] < 1


@pytest.mark.parametrize(
    ("name", "row", "column", "printed"),
    [
        ("studentized-range", "10", "3", 3.877),
        ("dunnett", "∞", "2", 2.212),
        ("correlation", "10", "5% (2-sided) 2.5% (1-sided)", 0.576),
        ("durbin-watson", "15", "(k=1) dL", 1.077),
        ("durbin-watson", "15", "(k=3) dU", 1.750),
        ("qlr", "1", "5%", 8.86),
        ("dickey-fuller", "∞", "5%", -2.86),
        ("mann-whitney", "9", "9", 17),
        ("wilcoxon", "10", "5% (2-sided) 2.5% (1-sided)", 8),
    ],
)
def test_cells_are_under_their_labels(name, row, column, printed):
    found = table(name)
    cell = found.values[found.row_labels.index(row), found.column_labels.index(column)]
    assert round(cell, found.digits) == printed


def test_settings_reach_the_cells_and_the_title(api):
    found = api.ok("/v1/tables/dunnett?df=8&comparisons=4&alpha=0.01&tail=upper&correlation=0.2")
    assert found["values"] == [[critical_value("dunnett", 0.01, "upper", df=8, comparisons=4, correlation=0.2).value]]
    assert found["title"].endswith("at the 1% level, upper, correlation 0.2")


def test_a_cell_that_does_not_exist_is_null(api):
    assert api.ok("/v1/tables/wilcoxon?n=5")["values"] == [[0, None, None, None]]
    assert api.ok("/v1/tables/durbin-watson?n=5&k=3")["values"] == [[None, None]]
    assert csv_rows("wilcoxon", n=5)[1] == ["5", "0", "-", "-", "-"]


def test_csv_survives_a_spreadsheet():
    assert [row[0] for row in csv_rows("normal")[29:32]] == ["-0.1", "z = -0.0", "0.0"]
    f = csv_rows("f", alpha=0.01, df1=[1, 1e30])
    assert (f[0], f[-1][0]) == (["df2 (1% level)", "1", "inf"], "inf")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex (Debian's texlive-latex-base)")
def test_every_default_table_compiles_and_fits_a_page(tmp_path):
    body = "\\clearpage\n".join(table(name).text("latex") for name in PAGES)
    (tmp_path / "tables.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "tables.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
    assert "too large" not in log
    assert f"({len(PAGES)} pages" in log


def test_a_table_prints_well():
    found = table("t", df=14, alpha=0.05, digits=3)
    assert str(found).startswith(found.title)
    assert " 14 " in str(found)
    assert "<td>2.145</td>" in found._repr_html_()


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda: table("tukey"), "name"),
        (lambda: table("t", dof=3), "dof"),
        (lambda: table("t", df=[]), "df"),
        (lambda: table("t", df=[[3, 4]]), "df"),
        (lambda: table("t", digits=13), "digits"),
        (lambda: table("qlr", trim=[0.1, 0.2]), "trim"),
        (lambda: table("wilcoxon", alpha=0.6), "alpha"),
        (lambda: table("t").text("tex"), "format"),
    ],
)
def test_a_bad_option_is_named(call, field):
    with pytest.raises(InputError, match=field):
        call()
