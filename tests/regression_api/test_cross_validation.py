import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold, TimeSeriesSplit

from tests.oracles.regression import generate, refit_each_fold, splits_of
from tests.regression_api.calls import TUNED, by_target, codes, fixed, grid


def assert_equals_refitting(api, method, x, y, cv, splits=None, rtol=1e-8, setting=None, **options):
    result = api.fit(method, x=x, y_matrix=y, cv=cv, **(setting or grid(method)), **options)["cv"]
    mse, se = refit_each_fold(method, x, y, result["grid"], splits or splits_of(result["fold_of_row"]), **options)
    assert_allclose(by_target(result["curves"], "mse"), mse, rtol=rtol)
    assert_allclose(by_target(result["curves"], "se") / mse, se / mse, atol=rtol)
    return result


@pytest.mark.parametrize("method", ["ridge", "pcr", "pls"])
@given(
    rows=st.integers(8, 40),
    features=st.integers(1, 30),
    responses=st.integers(1, 3),
    seed=st.integers(0, 999),
    standardize=st.booleans(),
    cv=st.sampled_from([{"method": "loo"}, {}, {"folds": 3, "seed": 5}]),
)
def test_any_shape_equals_refitting(api, method, rows, features, responses, seed, standardize, cv):
    assert_equals_refitting(api, method, *generate(rows, features, responses, seed), cv, standardize=standardize)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("rows", "features"), [(90, 6), (12, 20)])
def test_lasso_and_ridge_without_an_intercept_equal_refitting(api, rows, features, standardize):
    x, y = generate(rows, features, 2)
    assert_equals_refitting(api, "lasso", x, y, {"folds": 4}, standardize=standardize)
    assert_equals_refitting(api, "ridge", x, y, {"method": "loo"}, standardize=standardize, intercept=False)


def outlier(x, y):
    x[3, 1] = 3e9


def outlying_response(x, y):
    y[5] = 1e12


def constant_in_one_training_set(x, y):
    x[:, 2], x[7, 2] = 0.1, 4


def nearly_collinear(x, y):
    x[:, 4] = x[:, 0] + x[:, 1] + 1e-5 * np.sin(np.arange(len(x)))


def dependent(x, y):
    x[:, 4] = x[:, 0]


@pytest.mark.parametrize("method", TUNED)
@pytest.mark.parametrize("rows", [20, 100])  # the larger has its shared rows compressed
@pytest.mark.parametrize(
    "spoil", [outlier, outlying_response, constant_in_one_training_set, nearly_collinear, dependent]
)
def test_hard_data_equals_refitting(api, method, rows, spoil):
    x, y = generate(rows, 5)
    spoil(x, y)
    setting = {"penalties": [1e3, 30] if spoil is not outlying_response else [1e12]} if method == "lasso" else None
    assert_equals_refitting(api, method, x, y, {"method": "loo"}, setting=setting)


@pytest.mark.parametrize("method", TUNED)
@pytest.mark.parametrize(("folds", "gap"), [(3, 2), (30, 0)])
def test_forward_is_time_series_split(api, method, folds, gap):
    x, y = generate(140, 4)
    splits = list(TimeSeriesSplit(folds, gap=gap).split(x))
    assert_equals_refitting(api, method, x, y, {"method": "forward", "folds": folds, "gap": gap}, splits)


def test_forward_keeps_periods_whole_and_in_time_order(api):
    x, y = generate(24, 3)
    periods = np.tile([9, 2, 7, 4, 1, 8], 4)
    splits = [
        (np.flatnonzero(np.isin(periods, past)), np.flatnonzero(np.isin(periods, now)))
        for past, now in (([1], [4, 7]), ([1, 2, 4], [8, 9]))
    ]
    result = assert_equals_refitting(
        api, "ridge", x, y, {"method": "forward", "folds": 2, "gap": 1, "groups": periods}, splits
    )
    assert result["fold_of_row"][:6] == [1, -1, 0, 0, -1, 1]


def test_kfold_is_scikit_learns(api):
    x, y = generate(23, 3)
    assert_equals_refitting(
        api, "pls", x, y, {"folds": 5, "seed": 7}, list(KFold(5, shuffle=True, random_state=7).split(x))
    )


def test_groups_stay_whole_and_folds_are_balanced(api):
    x, y = generate(30, 3)
    groups = np.repeat([5, -1, 8, 3, 2], [10, 5, 5, 5, 5])
    folds = np.array(
        assert_equals_refitting(api, "pcr", x, y, {"method": "groups", "groups": groups, "folds": 3})["fold_of_row"]
    )
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert np.bincount(folds).tolist() == [10, 10, 10]


def test_several_responses_share_the_one_se_choice(api):
    x, y = generate(40, 8, 2, noise=6)
    result = api.fit("pcr", x=x, y_matrix=y, select="one_se", cv={"folds": 5})
    by_fold = np.array(
        [
            (refit_each_fold("pcr", x, y, range(9), [split] * 2)[0] / y.var(axis=0)).sum(axis=1)
            for split in splits_of(result["cv"]["fold_of_row"])
        ]
    )
    total, se = by_fold.mean(axis=0), by_fold.std(axis=0) / 2
    assert result["components"] == np.argmax(total <= total.min() + se[total.argmin()]) < total.argmin()


def test_pls_doubles_its_grid_while_the_best_is_last(api):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 50)) * np.geomspace(1, 1e-3, 50) @ np.linalg.qr(rng.normal(size=(50, 50)))[0]
    result = api.fit("pls", x=x, y=x @ rng.normal(size=50) + 1e-7 * rng.normal(size=200))
    assert result["components"] > 40
    assert result["cv"]["grid"] == list(range(51))


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_the_grid_stops_at_the_smallest_training_rank(api, method):
    x, y = generate(20, 5)
    constant_in_one_training_set(x, y)
    assert api.fit(method, x=x, y_matrix=y, cv={"method": "loo"})["cv"]["grid"] == [0, 1, 2, 3, 4]
    assert "rank 4" in api.refused_fit(method, x=x, y_matrix=y, components=5, cv={"method": "loo"})["detail"]


@pytest.mark.parametrize("method", TUNED)
def test_a_response_that_is_constant_in_one_training_set(api, method):
    x, _ = generate(10, 3)
    result = api.fit(
        method, x=x, y=[0.1] * 9 + [1e-3], cv={"method": "groups", "groups": [0] * 5 + [1] * 5}, **fixed(method)
    )
    held_first = np.array(
        api.fit("predict", x=x[:5], model=api.fit(method, x=x[5:], y=[0.1] * 4 + [1e-3], **fixed(method))["model"])[
            "predictions"
        ][0]["values"]
    )
    assert result["cv"]["curves"][0]["mse"] == [pytest.approx((((held_first - 0.1) ** 2).sum() + 0.099**2) / 10)]


@pytest.mark.parametrize("method", TUNED)
def test_a_choice_at_the_callers_edge_is_flagged(api, method):
    x, y = generate(60, 6, noise=0.01)
    assert codes(api.fit(method, x=x, y_matrix=y, **grid(method))) == ["grid_edge"]
    assert codes(api.fit(method, x=x, y_matrix=y)) == []


def test_the_lassos_curve_on_noise_free_data(api):
    x = np.arange(1.0, 13)[:, None]
    assert_equals_refitting(
        api, "lasso", x, 2 * x, {"method": "loo"}, setting={"penalties": np.geomspace(0.1, 0.01, 30)}
    )
