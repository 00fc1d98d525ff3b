import csv
import io
import math
import re
import shutil
import subprocess
from urllib.parse import urlencode

import numpy as np
import pytest

from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value
from tables_api.core.distributions.registry import PAGES
from tables_api.core.tables.compute import table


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
        ("kolmogorov-smirnov", "10", "5% (2-sided)", 0.409),
        ("binomial", "2", "0.5", 0.0547),
        ("poisson", "0", "1", 0.3679),
        ("grubbs", "10", "5% (2-sided) 2.5% (1-sided)", 2.290),
        ("dixon", "10", "5% (2-sided) 2.5% (1-sided)", 0.466),
        ("cochran", "10", "1", 0.602),
        ("mandel-h", "10", "1% (2-sided)", 2.18),
        ("mandel-k", "10", "1", 1.90),
        ("tolerance", "10", "95%", 3.393),
        ("control-chart", "5", "D4", 2.114),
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


def pages_of_latex(tables, folder):
    """Compile the tables, make sure that none runs off the paper, and return the number of pages."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex (Debian's texlive-latex-base)")
    body = "\\clearpage\n".join(each.text("latex") for each in tables)
    (folder / "tables.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "tables.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log
    assert "too large" not in log
    return int(re.search(r"\((\d+) pages", log)[1])


def test_every_default_table_compiles_and_fits_a_page(tmp_path):
    assert pages_of_latex(map(table, PAGES), tmp_path) == len(PAGES)


def test_a_large_table_is_split_to_fit_the_paper(tmp_path):
    large = [
        table("f", df1=[*range(1, 11), 12, 15, 20, 24, 30, 40, 60, 120, math.inf]),
        table("t", df=range(1, 101)),
        table("normal", digits=12),
        table("durbin-watson", n=range(20, 24), k=range(1, 12)),
        table("chi2", df=range(1, 3000)),
        table("f", df1=range(1, 30), df2=[0.5, 1], alpha=1e-9, digits=5),
        table("large-sample", alpha=np.geomspace(1e-9, 0.3, 40)),
        table("dixon", n=range(3, 60), alpha=[0.2, 0.1, 0.05, 0.04, 0.02, 0.01, 0.001]),
    ]
    assert pages_of_latex(large, tmp_path) > len(large)


def test_the_parts_of_a_table_hold_each_cell_once_under_its_labels():
    whole, cells = table("f", df1=range(1, 20), df2=range(1, 101)), []
    for part in whole.text("latex").split(r"\begin{table}")[1:]:
        _, header, *rows = (line.split(" \\\\")[0].split(" & ") for line in part.splitlines() if " & " in line)
        cells += [(int(row[0]), int(label), row[at]) for row in rows for at, label in enumerate(header) if at]
    assert sorted(cells) == [(i + 1, j + 1, f"{value:.2f}") for (i, j), value in np.ndenumerate(whole.values)]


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
