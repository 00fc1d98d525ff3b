import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats

from regression_api.core.dataset import Dataset
from regression_api.core.transforms.spectra import find_spectra
from regression_api.core.transforms.steps import SavitzkyGolay, Snv
from tests.oracles.regression import generate
from tests.regression_api.calls import TUNED, estimates, fixed

SHOPS = [
    {"price": price, "open": price % 2, "region": "abc"[price % 3], "sales": 9 * np.log(price) + np.sin(price)}
    for price in range(2, 26)
]


def features(x, *steps):
    return Dataset.from_arrays(x).transformed(steps).sample.rows


@given(half=st.integers(1, 9), order=st.integers(0, 5), derivative=st.integers(0, 3), extra=st.integers(0, 9))
def test_savitzky_golay_is_scipys(half, order, derivative, extra):
    window, order = 2 * half + 1, min(order, 2 * half)
    x, derivative = generate(4, window + extra)[0], min(derivative, order)
    expected = signal.savgol_filter(x, window, order, derivative)
    assert_allclose(features(x, SavitzkyGolay(window, order, derivative)), expected, atol=1e-8)


def test_a_long_window_of_high_order_keeps_a_polynomial():
    x = np.polynomial.chebyshev.chebval(np.linspace(-1, 1, 301), np.arange(26.0).reshape(13, 2))
    assert_allclose(features(x, SavitzkyGolay(201, 12)), x, atol=1e-10)


@pytest.mark.parametrize("method", TUNED)
def test_a_fit_and_its_predictions_equal_those_on_transformed_columns(api, method):
    x, y = generate(30, 12)
    by_hand = stats.zscore(signal.savgol_filter(x, 5, 2, 1), axis=1, ddof=1)
    steps = [{"kind": "savgol", "window": 5, "order": 2, "derivative": 1}, {"kind": "snv"}]
    ours = api.fit(method, x=x[:20], y_matrix=y[:20], transforms=steps, **fixed(method))
    plain = api.fit(method, x=by_hand[:20], y_matrix=y[:20], **fixed(method))
    assert_allclose(estimates(ours), estimates(plain), atol=1e-9)
    assert (ours["model"]["format_version"], plain["model"]["format_version"]) == (2, 1)
    predicted = api.fit("predict", model=ours["model"], x=x[20:])["predictions"][0]["values"]
    assert_allclose(predicted, estimates(plain)[0] + by_hand[20:] @ estimates(plain)[1:])


@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ([{"kind": "polynomial", "degree": 3}], "price open region=b region=c price^2 price^3 price*open"),
        ([{"kind": "polynomial", "interactions": False}], "price open region=b region=c price^2"),
        ([{"kind": "polynomial", "columns": ["price:open"], "degree": 1}], "price open region=b region=c price*open"),
        (
            [{"kind": "log", "columns": ["Price"]}, {"kind": "polynomial", "columns": ["log(price)", "region=c"]}],
            "log(price) open region=b region=c log(price)^2 log(price)*region=c",
        ),
    ],
)
def test_terms_are_named_and_predict_takes_the_columns_as_sent(api, steps, names):
    result = api.fit("ols", records=SHOPS, targets=["sales"], transforms=steps, include=["fitted"])
    assert result["model"]["feature_names"] == names.split()
    one_row = api.fit("predict", model=result["model"], records=SHOPS[4:5])  # in which every column has one value
    assert one_row["predictions"][0]["values"] == [pytest.approx(result["fits"][0]["fitted"][4])]


@pytest.mark.parametrize("step", [Snv(), SavitzkyGolay(5, 2, 1)])
def test_the_dependence_that_a_transform_makes_is_not_taken_for_data(api, step):
    x, y = generate(40, 9)
    problem = api.refused_fit("ols", x=x + 1e4, y_matrix=y, transforms=[vars(step) | {"kind": step.kind}])
    assert "dependent" in problem["detail"]


def test_a_row_that_can_not_be_transformed_is_named_or_skipped(api):
    log, rows = [{"kind": "log", "columns": ["price"]}], [SHOPS[0] | {"open": None}, SHOPS[1], SHOPS[2] | {"price": 0}]
    assert "row 2" in api.refused_fit("ols", records=rows + SHOPS, targets=["sales"], transforms=log)["detail"]
    model = api.fit("ols", records=SHOPS, targets=["sales"], transforms=log, include=["uncertainty"])["model"]
    assert "'price' is not above 0" in api.refused_fit("predict", model=model, records=rows[1:])["detail"]
    result = api.fit("predict", model=model, records=rows, skip_bad_rows=True)
    assert [each["row"] for each in result["skipped_rows"]] == [0, 2]
    assert [value is None for value in result["predictions"][0]["lower"]] == [True, False, True]
    assert result["outside"][::2] == [None, None]
    assert result["predictions"][0]["rmse"] == pytest.approx(
        abs(result["predictions"][0]["values"][1] - SHOPS[1]["sales"])
    )
    nothing_left = api.fit("predict", model=model, records=rows[::2], skip_bad_rows=True)
    assert nothing_left["predictions"][0]["values"] == [None, None]


def test_an_expansion_past_the_limit_is_refused_before_it_is_made(api):
    x, y = generate(3, 60_000)
    assert (
        "1,800,090,000 columns"
        in api.refused_fit("ridge", x=x, y_matrix=y, transforms=[{"kind": "polynomial"}])["detail"]
    )


@pytest.mark.parametrize("name", ["nm{}", "{}", "{} cm-1", "X{}.5", "NIR2_{},5"])
@pytest.mark.parametrize("places", [range(900, 960, 2), range(4000, 3700, -10)])
def test_steps_along_the_row_take_only_the_spectrum(api, name, places):
    x, y = generate(20, 32)
    names = ["temperature", *map(name.format, places), "sample 7"]
    steps = [
        {"kind": "savgol", "window": 5, "order": 2, "derivative": 1},
        {"kind": "snv"},
        {"kind": "polynomial", "degree": 1, "interactions": False},
    ]
    model = api.fit("ridge", x=x, y_matrix=y, feature_names=names, transforms=steps, penalty=1)["model"]
    assert [step["columns"] for step in model["transforms"]] == [names[1:-1], names[1:-1], names]


def test_fewer_than_twenty_columns_are_no_spectrum():
    assert find_spectra(["t", *map(str, range(19)), "u"]) == []
    assert find_spectra(["t", *map(str, range(-5, 15)), "u"]) == [list(range(1, 21))]
    assert find_spectra([str(at * 7 % 40) for at in range(40)]) == [[at * 23 % 40 for at in range(40)]]


@pytest.mark.parametrize(
    ("mistake", "code", "windows"),
    [
        ({"window": 6}, "invalid_request", [5, 7]),
        ({"window": 8}, "invalid_request", [7]),
        ({"window": 11}, "transform_failed", [7]),
        ({"window": 5, "degree": 2}, "not_applicable", [5]),
    ],
)
def test_a_remedy_for_one_step_keeps_the_others(api, mistake, code, windows):
    x = np.random.default_rng(0).normal(size=(12, 8))
    steps = [{"kind": "snv"}, {"kind": "savgol", "order": 2} | mistake]
    answers = api.remedied("/v1/regression/pca", {"x": x, "transforms": steps}, code)
    for answer, window in zip(answers, windows, strict=True):
        first, second = answer.json()["model"]["transforms"]
        assert (first["kind"], second["window"], second["order"]) == ("snv", window, 2)


@pytest.mark.parametrize("count", [9, 30])
def test_a_derivative_follows_the_axis_whatever_the_order_of_the_keys(api, count):
    rng = np.random.default_rng(0)
    names, rows = [f"ch{at}" for at in range(5, 5 + count)], rng.normal(size=(15, count)).cumsum(axis=1).tolist()

    def fitted(order):
        records = [{names[at]: row[at] for at in order} | {"y": row[4] - row[2]} for row in rows]
        steps = [{"kind": "savgol", "window": 5, "order": 2, "derivative": 1}]
        answer = api.fit("ridge", records=records, targets=["y"], penalty=1, transforms=steps, include=["fitted"])
        return answer["fits"][0]["fitted"]

    assert fitted(rng.permutation(count)) == pytest.approx(fitted(range(count)))
