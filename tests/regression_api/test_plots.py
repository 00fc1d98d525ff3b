from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest

from regression_api.core import ridge
from regression_api.core.dataset import Dataset
from regression_api.plots.gallery import plots_of
from tests.oracles.regression import generate

NAMES = ["<b>&", "$x_{$", "销售额", "_hidden", "bell\x07"]
EXPECTED = {
    "ols": set(),
    "ridge": {"trace", "cv"},
    "lasso": {"trace", "cv"},
    "pcr": {"cv", "scree", "scores", "loadings"},
    "pls": {"cv", "vip", "scores", "loadings"},
}


def plots(api, operation, **body):
    return {plot["name"]: plot["svg"] for plot in api.fit(operation, include=["plots"], **body)["plots"]}


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


@pytest.mark.parametrize("method", EXPECTED)
def test_each_method_has_its_plots_and_names_stay_text(api, method):
    x, y = generate(30, 5)
    drawn = plots(api, method, x=x, y_matrix=y, feature_names=NAMES, target_names=["</svg>"])
    assert set(drawn) == EXPECTED[method] | {"predicted", "residuals"}
    assert "Residuals: </svg>" in texts(drawn["residuals"])
    for name in {"trace", "loadings", "vip"} & set(drawn):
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
