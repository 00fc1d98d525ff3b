import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from tests.oracles.regression import exact_fit

X = np.linspace(0.5, 6, 25)
CURVES = {
    "linear": (lambda x, a, b: a + b * x, [2, 3]),
    "logarithmic": (lambda x, a, b: a + b * np.log(x), [5, 3]),
    "inverse": (lambda x, a, b: a + b / x, [2, 3]),
    "quadratic": (lambda x, a, b, c: a + b * x + c * x**2, [9, -3, 1]),
    "cubic": (lambda x, a, b, c, d: a + b * x + c * x**2 + d * x**3, [9, -3, 1, 0.2]),
    "power": (lambda x, a, b: a * x**b, [2, 1.5]),
    "compound": (lambda x, a, b: a * b**x, [2, 1.5]),
    "s": (lambda x, a, b: np.exp(a + b / x), [2, -1.5]),
    "growth": (lambda x, a, b: np.exp(a + b * x), [1, 0.4]),
    "exponential": (lambda x, a, b: a * np.exp(b * x), [3, -0.4]),
    "logistic": (lambda x, a, b, u=12: 1 / (1 / u + a * b**x), [2, 0.4]),
    "hyperbolic": (lambda x, a, b: x / (a * x + b), [0.2, 0.5]),
    "s2": (lambda x, a, b: 1 / (a + b * np.exp(-x)), [0.2, 2]),
    "saturation": (lambda x, a, b: a * (1 - np.exp(-b * x)), [8, 0.5]),
}


def one(api, family, x, y, **options):
    return api.fit("curves", x=x, y=y, families=[family], **options)["curves"][0]


@pytest.mark.parametrize("family", [family for family in CURVES if family != "saturation"])
def test_linearising_recovers_an_exact_curve(api, family):
    function, truth = CURVES[family]
    curve = one(api, family, X, function(X, *truth), x_new=[7], **({"upper_bound": 12} if family == "logistic" else {}))
    assert_allclose(curve["parameters"], truth, rtol=1e-11)
    assert_allclose(curve["predictions"], function(7, *truth), rtol=1e-11)


@pytest.mark.parametrize("family", CURVES)
@given(seed=st.integers(0, 9), y_unit=st.sampled_from([1, 1e-9]))
def test_nonlinear_equals_scipy_started_at_the_truth(api, family, seed, y_unit):
    function, truth = CURVES[family]
    y = function(X, *truth) + 0.05 * np.random.default_rng(seed).normal(size=len(X))
    start = [*truth, 12] if family == "logistic" else truth
    expected, covariance = curve_fit(function, X, y, start, ftol=1e-14, xtol=1e-14)
    curve = one(api, family, X, y * y_unit, estimation="nonlinear")
    assert curve["sse"] == pytest.approx(((function(X, *expected) - y) ** 2).sum() * y_unit**2, rel=1e-9, abs=0)
    if y_unit == 1:
        assert_allclose(curve["parameters"], expected, rtol=1e-5)
        assert_allclose(curve["std_errors"], np.sqrt(np.diag(covariance)), rtol=1e-4)


def test_linearised_errors_are_by_the_delta_method(api):
    y = 2 * 1.5**X * np.exp(0.1 * np.random.default_rng(0).normal(size=len(X)))
    line = sm.OLS(np.log(y), sm.add_constant(X)).fit()
    assert_allclose(one(api, "compound", X, y)["std_errors"], np.exp(line.params) * line.bse)
    assert_allclose(one(api, "growth", X, y)["std_errors"], line.bse)


@pytest.mark.parametrize("estimation", ["linearized", "nonlinear"])
def test_errors_stay_right_when_a_parameter_is_zero(api, estimation):
    x, y = np.arange(-2.0, 3), np.array([2.0, 1, 3, 1, 2])
    curve = one(api, "exponential", x, y, estimation=estimation)
    spread = np.log(y).std(ddof=2) if estimation == "linearized" else y.std(ddof=2) / y.mean()
    assert curve["parameters"][1] == pytest.approx(0, abs=1e-9)
    assert curve["std_errors"][1] == pytest.approx(spread / np.sqrt(10))


def test_a_high_polynomial_far_from_zero(api):
    x = np.arange(1990.0, 2021)
    y = np.sin(x / 5)
    expected = exact_fit(np.array([[int(year) ** power for power in range(1, 7)] for year in x], dtype=object), y)
    assert_allclose(one(api, "polynomial", x, y, degree=6)["parameters"], expected, rtol=1e-11)


def test_nonlinear_takes_what_linearising_can_not(api):
    x = np.arange(8.0)
    assert_allclose(one(api, "hyperbolic", x, x / (0.2 * x + 0.5), estimation="nonlinear")["parameters"], [0.2, 0.5])
    assert_allclose(one(api, "power", x, -2 * x**1.5, estimation="nonlinear")["parameters"], [-2, 1.5])


def test_families_are_ranked_or_skipped_with_a_reason(api):
    result = api.fit("curves", x=X - 1, y=np.exp(X), x_new=[0])
    errors = [curve["sse"] for curve in result["curves"]]
    assert errors == sorted(errors)
    reasons = {entry["family"]: entry["reason"] for entry in result["skipped"]}
    assert "x above 0" in reasons["power"]
    assert "upper bound" in reasons["logistic"]
    assert "nonlinear" in reasons["saturation"]
    assert len(errors) + len(reasons) == 14


def test_a_minimum_at_infinity_is_not_reported(api):
    assert (
        "minimum" in api.refused_fit("curves", x=X, y=3 * X, families=["saturation"], estimation="nonlinear")["detail"]
    )


def test_a_prediction_outside_the_domain_is_null(api):
    assert one(api, "logarithmic", X, X, x_new=[-1, 0])["predictions"] == [None, None]


@pytest.mark.parametrize(
    ("family", "x", "y", "start"),
    [
        ("logistic", [0.001, 0.016, 0.25, 4, 63, 1000], [5.25, 2.15, 0.15, 26.39, 92.6, 105.88], [0.43, 0.5, 99]),
        (
            "s2",
            np.linspace(-8, 8, 50),
            1 / (0.3 + 600 * np.exp(np.linspace(8, -8, 50))) + np.sin(np.arange(50)) / 9,
            [0.3, 600],
        ),
        ("s", list(range(1, 13)), [-0.4, -0.1, -0.3, 0.9, 0.8, 1.3, 1.8, 2.2, 3.1, 2.7, 3.3, 3.0], [2, -10]),
    ],
)
def test_the_lowest_minimum_is_found(api, family, x, y, start):
    expected = curve_fit(CURVES[family][0], np.array(x, dtype=float), y, start, ftol=1e-14, xtol=1e-14)[0]
    assert_allclose(one(api, family, x, y, estimation="nonlinear")["parameters"], expected, rtol=1e-5)


def as_typed_into_a_calculator(equation, x):
    formula = equation.removeprefix("y = ").replace("·", "*").replace("^", "**").replace("ln x", "log(x)")
    return eval(formula, {"x": x, "exp": np.exp, "log": np.log})


@pytest.mark.parametrize("estimation", ["linearized", "nonlinear"])
@pytest.mark.parametrize("origin", [0, -40, 1990, 2e7])
@pytest.mark.parametrize(("level", "rate"), [(0, 0.08), (0, -0.08), (1e6, 0.08)])
def test_the_written_equation_reproduces_the_curve(api, estimation, origin, level, rate):
    x = origin + np.arange(1.0, 31)
    y = level + 500 * np.exp(rate * np.arange(30) + np.random.default_rng(0).normal(0, 0.05, 30))
    curves = api.fit("curves", x=x, y=y, x_new=x, degree=7, upper_bound=2 * y.max(), estimation=estimation)["curves"]
    assert len(curves) >= 4
    for curve in curves:
        written = as_typed_into_a_calculator(curve["fitted_equation"], x)
        assert_allclose(written, curve["predictions"], rtol=0, atol=1e-5 * np.ptp(y), err_msg=curve["fitted_equation"])


def test_a_plain_curve_is_written_plainly(api):
    assert one(api, "quadratic", X, 9 - 3 * X + X**2)["fitted_equation"] == "y = 9 - 3·x + 1·x^2"


@pytest.mark.parametrize("as_table", [False, True])
def test_a_dominant_point_is_named_and_can_be_left_out(api, as_table):
    y = np.where(np.arange(25) == 4, 900, 2 + 3 * X)
    table = {"csv": "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(X, y, strict=True)), "x_column": "x"}
    body = (table if as_table else {"x": X, "y": y}) | {"families": ["linear"]}
    first = api.fit("curves", **body)
    assert [warning["code"] for warning in first["warnings"]] == ["dominant_rows"]
    again = api.fit("curves", **body, exclude_rows=first["dominant_rows"])
    assert again["dropped_rows"] == [4]
    assert_allclose(again["curves"][0]["parameters"], [2, 3])


@pytest.mark.parametrize("family", ["logistic", "exponential", "compound", "s2"])
def test_calendar_years_give_the_curve_of_years_counted_from_the_first(api, family):
    t = np.arange(15.0)
    y = (80 / (1 + np.exp(3 - 0.5 * t)) if family in ("logistic", "s2") else np.exp(0.6 * t)) * (1 + np.sin(t) / 99)
    options = {"y": y, "families": [family], "estimation": "nonlinear"}
    near, far = (api.fit("curves", x=t + start, x_new=[start + 20], **options)["curves"][0] for start in (0, 2010))
    assert (near["x_origin"], far["x_origin"], "(x - 2010)" in far["fitted_equation"]) == (0, 2010, True)
    assert far["parameters"] + far["predictions"] == pytest.approx(near["parameters"] + near["predictions"])


def test_the_best_curve_pays_for_its_parameters(api):
    rng, t = np.random.default_rng(0), np.arange(1.0, 13)
    answers = [api.fit("curves", x=t, y=50 * 1.08**t + rng.normal(size=12)) for _ in range(20)]
    assert [each["curves"][0]["family"] for each in answers].count("cubic") > 15
    assert [each["best"] for each in answers].count("cubic") < 4
    line = next(each for each in answers[0]["curves"] if each["family"] == "linear")
    assert line["aicc"] == pytest.approx(12 * np.log(line["sse"] / 12) + 2 * 3 + 2 * 3 * 4 / (12 - 3 - 1))
    assert (
        api.fit("curves", x=t, y=3 * t + 1)["best"] == api.fit("curves", x=t[:4], y=3 * t[:4] + 1)["best"] == "linear"
    )


def test_the_end_of_a_growth_curve_is_no_slip(api):
    t = np.arange(12.0)
    assert api.fit("curves", x=t, y=3**t)["warnings"] == []
    assert api.fit("curves", x=t, y=np.append(70 + t[:-1], 8100))["dominant_rows"] == [11]
