from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from regression_api.core import ridge
from regression_api.core.dataset import Dataset
from regression_api.plots.column_axis import column_axis
from regression_api.plots.gallery import plot_of, plots_of
from statbook_kit.errors import InputError
from tests.oracles.regression import generate

NAMES = ["<b>&", "$x_{$", "销售额", "_hidden", "bell\x07"]
EXPECTED = {
    "ols": set(),
    "ridge": {"trace", "cv", "held_out"},
    "lasso": {"trace", "cv", "held_out"},
    "pcr": {"cv", "scree", "scores", "loadings", "held_out", "distances"},
    "pls": {"cv", "vip", "scores", "loadings", "held_out", "distances"},
}


def plots(api, operation, **body):
    return {plot["name"]: plot["svg"] for plot in api.fit(operation, include=["plots"], **body)["plots"]}


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.parametrize("method", EXPECTED)
def test_each_method_has_its_plots_and_names_stay_text(api, method):
    x, y = generate(30, 5)
    drawn = plots(api, method, x=x, y_matrix=y, feature_names=NAMES, target_names=["</svg>"])
    assert set(drawn) == EXPECTED[method] | {"coefficients", "predicted", "residuals"}
    assert "Residuals: </svg>" in texts(drawn["residuals"])
    for name in {"coefficients", "trace", "loadings", "vip"} & set(drawn):
        assert set(NAMES[:4]) <= texts(drawn[name])


def test_pca_and_curves(api):
    assert set(plots(api, "pca", x=generate(30, 5)[0])) == {"scree", "scores", "loadings"}
    assert "quadratic, R² = 1.0000" in texts(plots(api, "curves", x=[1, 2, 3, 4], y=[1, 4, 9, 16])["curves"])


@pytest.mark.parametrize(("method", "rows", "features"), [("ridge", 40, 400), ("pls", 40, 3000), ("pcr", 100_000, 2)])
def test_large_data_makes_small_plots(api, method, rows, features):
    x, y = generate(rows, features)
    assert max(map(len, plots(api, method, x=x, y_matrix=y).values())) < 250_000


@pytest.mark.parametrize("setting", [{"penalty": 0, "cv": {}}, {"penalties": [0, 1e-3, 5]}, {"penalty": 1e200}])
def test_awkward_penalties_are_drawn(api, setting):
    x, y = generate(20, 3, 8)
    assert "Ridge trace: y6 (6 of 8)" in texts(plots(api, "ridge", x=x, y_matrix=y * 1e-100, **setting)["trace"])


def test_threads_draw_the_same_bytes_and_leave_no_trace():
    data = Dataset.from_arrays(*generate(20, 3))
    fit, style = ridge.fit(data, 1, trace=True), dict(matplotlib.rcParams.copy().find_all("svg|text|font"))
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(lambda _: plots_of(fit, data), range(4))
    assert others == [first] * 3
    assert dict(matplotlib.rcParams.find_all("svg|text|font")) == style


def test_long_names_keep_the_ends_that_tell_them_apart(api):
    x, y = generate(30, 3)
    names = [f"Customer satisfaction question {number}" for number in range(3)]
    drawn = texts(plots(api, "pls", x=x, y_matrix=y, feature_names=names, components=1)["vip"])
    assert len({text for text in drawn if text.startswith("Customer")}) == 3


def spectra(rows=50, columns=60):
    """Mixtures of three broad bands, and the amount of the first."""
    random = np.random.default_rng(0)
    amounts, places = random.uniform(size=(rows, 3)), np.linspace(0, 1, columns)
    bands = np.exp(-(((places - np.array([[0.2], [0.5], [0.8]])) / 0.15) ** 2))
    return amounts @ bands + random.normal(0, 0.002, (rows, columns)), amounts[:, 0] + random.normal(0, 0.01, rows)


def test_odd_rows_are_named_by_their_numbers_as_sent(api):
    x, y = spectra()
    y[23] += 1
    x[37] += 0.05 * np.sin(np.arange(60))
    names = [*(f"nm{900 + 2 * j}" for j in range(60)), "y"]
    records = [dict(zip(names, row, strict=True)) for row in np.column_stack([x, y]).tolist()]
    records[2]["y"] = None
    drawn = plots(api, "pls", records=records, targets=["y"], components=3, cv={})
    assert "23" in texts(drawn["held_out"])
    assert "37" in texts(drawn["distances"])
    assert "Training fit: y" in texts(drawn["predicted"])
    for name in ("coefficients", "loadings", "vip"):
        assert {"Columns nm900 to nm1018", "1000"} <= texts(drawn[name])
    named = [record | {"sample": f"<s{row}>"} for row, record in enumerate(records)]
    assert "23: <s23>" in texts(plots(api, "pls", records=named, targets=["y"], components=3, cv={})["held_out"])


def test_odd_rows_of_a_text_are_named_by_their_lines(api):
    x, y = spectra()
    y[23] += 1
    x[37] += 0.05 * np.sin(np.arange(60))
    header = ",".join(["sample", *(f"nm{900 + 2 * j}" for j in range(60)), "y"])
    lines = [",".join([f"s{at}", *map(str, row)]) for at, row in enumerate(np.column_stack([x, y]))]
    lines[37] = lines[37].removeprefix("s37")
    drawn = plots(api, "pls", csv="\n".join(["A title", header, "", *lines]), targets=["y"], components=3, cv={})
    assert {"line 27: s23", "outlying"} <= texts(drawn["held_out"])
    assert {"line 41", "past a limit"} <= texts(drawn["distances"])


@pytest.mark.parametrize(("method", "select"), [("ridge", "gcv"), ("ridge", "one_se"), ("lasso", "min")])
def test_the_curve_marks_the_setting_used_and_gives_its_error(api, method, select):
    x, y = generate(40, 6)
    answer = api.fit(method, x=x, y_matrix=y, select=select, cv={}, include=["plots"])
    shown = texts(next(plot["svg"] for plot in answer["plots"] if plot["name"] == "cv"))
    used = next(text for text in shown if text.startswith("used: "))
    error = next(text for text in shown if "at the setting used" in text)
    assert float(used[6:].replace(",", "")) == pytest.approx(answer["penalty"], rel=0.005)
    assert float(error.split()[-1].rstrip(".")) == pytest.approx(answer["fits"][0]["cv_rmse"], rel=0.005)


def test_each_lasso_response_has_its_own_penalty_marked(api):
    x, y = generate(40, 6, 2)
    drawn = plots(api, "lasso", x=x, y_matrix=y * [1, 1e-3])
    for name in ("cv", "trace"):
        assert len({text for text in texts(drawn[name]) if text.startswith("used: ")}) == 2


def test_one_setting_sets_held_out_error_beside_training_error(api):
    x, y = generate(30, 5)
    assert {"Training rows", "Held-out rows"} <= texts(plots(api, "ols", x=x, y_matrix=y, cv={})["cv"])


def test_the_comparison_shows_both_errors_of_every_method(api):
    x, y = generate(60, 5)
    answer = api.fit("compare", x=x, y_matrix=y, test_fraction=0.25, include=["plots"])
    (plot,) = answer["plots"]
    errors = {f"{entry[name]:.3g}" for entry in answer["methods"] for name in ("cv_rmse", "test_rmse")}
    assert plot["name"] == "comparison"
    assert errors | {"The mean", "OLS", "on the 15 test rows"} <= texts(plot["svg"])


@pytest.mark.parametrize(
    ("name", "smooth", "ends"),
    [
        (lambda j: f"nm{900 + 2 * j}", False, (900, 1018)),
        (lambda j: f"X.{4000 - 1.5 * j}", False, (3911.5, 4000)),
        (lambda j: f"ch2_{1e7 / (4000 + 90 * j):.1f} nm".replace(".", ","), True, (1074.1, 2500)),
        (lambda j: f"x{j + 1}", True, (1, 60)),
        (lambda j: f"x{j + 1}", False, None),
        (lambda j: f"gene{1000 + j * j}", False, None),
        (lambda j: f"store={100 + j}", False, None),
        (lambda j: f"x{j // 10}*x{j % 10}", True, None),
    ],
)
def test_a_line_goes_only_through_features_that_have_an_order(name, smooth, ends):
    x, y = spectra()
    noise = np.random.default_rng(1).normal(size=x.shape) + y[:, None]
    axis = column_axis(Dataset.from_arrays(x if smooth else noise, y, list(map(name, range(60)))))
    assert (axis and (axis.places[0], axis.places[-1])) == ends


@pytest.mark.parametrize("columns", [60, 5000])
def test_a_line_keeps_its_peaks_and_skips_a_band_that_was_left_out(columns):
    places = 900 + np.arange(columns) + 500 * (np.arange(columns) >= 33)
    axis = column_axis(Dataset.from_arrays(*spectra(10, columns), list(map(str, places))))
    x, y = axis.line(np.where(np.arange(columns) == 41, 7.0, 0))
    (gap,) = np.flatnonzero(np.isnan(y))
    assert (np.nanmax(y), x[gap + 1]) == (7, 1433)


def test_one_plot_is_drawn_alone_whatever_style_is_set():
    data = Dataset.from_arrays(*generate(20, 3))
    fit = ridge.fit(data, 1)
    with matplotlib.rc_context({"axes.facecolor": "red", "figure.autolayout": True}):
        alone = plot_of("residuals", fit, data)
    assert alone == plots_of(fit, data)["residuals"]
    with pytest.raises(InputError, match="It has coefficients, predicted, residuals"):
        plot_of("cv", fit, data)


def test_curves_have_their_columns_names_and_their_forecast(api):
    table = "year,output\n" + "".join(f"{2000 + step},{step**2 + 1 + (step == 3) / 1000}\n" for step in range(9))
    shown = texts(plots(api, "curves", csv=table, x_column="year", x_new=[2030], families=["quadratic"])["curves"])
    assert {"year", "output", "quadratic forecast", "2030", "quadratic, R² = 0.9999999998"} <= shown


def test_a_penalty_is_printed_as_it_may_be_typed(api):
    x, y = generate(30, 5)
    assert "used: 12345" in texts(plots(api, "ridge", x=x, y_matrix=y, penalty=12345)["trace"])
