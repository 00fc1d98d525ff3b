"""Power, sample size and sequential boundaries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats import power as theirs

import statbook
from tests.oracles import planning

POWER, LOOKS = "/v1/power?test=", "/v1/multiple-testing/sequential?boundary="


def test_power_keeps_its_promise():
    errors = list(planning.power_errors(60, seed=1))
    assert len(errors) > 100
    assert np.max(errors) < planning.POWER_PROMISE


def test_boundaries_keep_their_promise():
    assert np.max(list(planning.boundary_errors(12, seed=1, most_looks=8))) < planning.BOUNDARY_PROMISE


@pytest.mark.parametrize(
    ("test", "options", "expected"),
    [
        ("one-sample-t", {"tail": "upper"}, lambda: theirs.TTestPower().power(0.3, 40, 0.05, alternative="larger")),
        ("two-sample-t", {}, lambda: theirs.TTestIndPower().power(0.3, 40, 0.05)),
        ("anova", {"groups": 3}, lambda: theirs.FTestAnovaPower().power(0.3, 120, 0.05, 3)),
        ("regression", {"restrictions": 3}, lambda: theirs.FTestPowerF2().power(0.3, 3, 36, 0.05)),
        ("chi2", {"df": 2}, lambda: theirs.GofChisquarePower().power(0.3, 40, 0.05, 3)),
    ],
)
def test_power_equals_statsmodels(test, options, expected):
    assert statbook.power(test, effect=0.3, n=40, **options).power == pytest.approx(expected(), rel=1e-9)


@pytest.mark.parametrize(
    ("query", "n"),
    [
        ("two-sample-t&effect=0.5", 64),
        ("Two-Sample-T&effect=-0.5", 64),
        ("proportions&baseline=0.1&effect=0.02", 3841),
        ("proportions&baseline=0.12&effect=-0.02", 3841),
        ("anova&groups=4&effect=0.25", 45),
        ("one-sample-t&effect=90", 2),
        ("regression&restrictions=1&k=30&effect=1000", 32),
    ],
)
def test_the_least_n(api, query, n):
    answer = api.ok(f"{POWER}{query}&power=0.8&curve=true")
    assert answer["n"] == n
    assert answer["curve_power"][answer["curve_n"].index(n)] == answer["power"] >= 0.8


def test_with_no_effect_the_power_is_the_level():
    assert statbook.power("anova", effect=0, n=9, groups=3, alpha=0.01).power == 0.01


def test_the_table_holds_the_solved_sizes(api):
    table = api.ok("/v1/tables/sample-size?test=proportions&baseline=0.9&effect=0.05&effect=0.2&power=0.8&tail=upper")
    n = statbook.power("proportions", baseline=0.9, effect=0.05, power=0.8, tail="upper").n
    assert table["values"] == [[n], [None]]
    assert table["title"].endswith("5% level, proportions, tail upper, baseline 0.9")


@pytest.mark.parametrize(
    ("boundary", "first", "last"),
    [("pocock", 2.413, 2.413), ("obrien-fleming", 4.562, 2.040), ("obrien-fleming-spending", 4.877, 2.031)],
)
def test_the_printed_boundaries_for_five_looks(api, boundary, first, last):
    answer = api.ok(f"{LOOKS}{boundary}&looks=5")
    assert_allclose(answer["critical_values"][::4], [first, last], atol=5e-4)
    assert answer["alpha_spent"][-1] == pytest.approx(0.05)


@pytest.mark.parametrize("boundary", planning.BOUNDARIES)
@pytest.mark.parametrize(("tail", "alpha"), [("two-sided", 0.05), ("upper", 0.5)])
def test_one_look_is_the_ordinary_test(boundary, tail, alpha):
    assert_allclose(statbook.sequential(boundary, 1, alpha=alpha, tail=tail).p_thresholds, [alpha])


def test_a_spending_boundary_does_not_depend_on_later_looks():
    early = statbook.sequential("pocock-spending", information=[0.2, 0.45])
    every = statbook.sequential("pocock-spending", information=[0.2, 0.45, 0.46, 1])
    assert_allclose(early.critical_values, every.critical_values[:2], rtol=1e-11)


def test_a_look_whose_share_of_alpha_underflows_still_has_a_hurdle():
    found = statbook.sequential("obrien-fleming-spending", information=[0.0002, 1])
    assert_allclose(found.critical_values, [2.241403 / 0.0002**0.5, 1.959964], rtol=1e-4)


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        (POWER + "two-sample-t&effect=0.5", "invalid_request", "Give two of"),
        (POWER + "two-sample-t&effect=0&power=0.8", "no_solution", "no n up to"),
        (POWER + "two-sample-t&n=30&power=0.05", "no_solution", "above alpha"),
        (POWER + "two-sample-t&n=30&power=80", "outside_known_range", "to 0.999999"),
        (POWER + "two-sample-t&n=1&effect=1", "too_few_rows", "at least 2"),
        (POWER + "two-sample-t&n=9&effect=-1&tail=upper", "invalid_request", "only for a rise"),
        (POWER + "proportions&baseline=0.9&effect=0.2&n=30", "invalid_request", "from -0.9 to 0.1"),
        (POWER + "proportions&baseline=0.95&power=0.9&n=30", "no_solution", "Use a larger n"),
        (POWER + "anova&effect=0.2&n=9", "invalid_request", "needs groups"),
        (POWER + "anova&effect=-0.2&n=9&groups=3", "invalid_request", "from 0 to"),
        (POWER + "chi2&df=1&effect=0.2&n=9&tail=upper", "not_applicable", "takes df"),
        (POWER + "regression&restrictions=3&k=2&effect=0.2&n=9", "invalid_request", "all the predictors"),
        (POWER + "paired&effect=0.2&n=9", "unknown_name", "one-sample-t?"),
        ("/v1/tables/sample-size?test=anova", "invalid_request", "needs groups"),
        (LOOKS + "pocock", "invalid_request", "either"),
        (LOOKS + "pocock&looks=2&information=1", "invalid_request", "either"),
        (LOOKS + "pocock&information=0.3&information=0.6", "invalid_request", "needs every look"),
        (LOOKS + "pocock-spending&information=0.5&information=0.5", "invalid_request", "above the one before"),
        (LOOKS + "pocock-spending&information=50", "invalid_request", "at most 1"),
    ],
)
def test_an_impossible_request_says_why(api, path, code, words):
    problem = api.refused(path)
    assert problem["code"] == code
    assert words in problem["detail"]
