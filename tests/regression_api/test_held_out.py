import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import RepeatedKFold, ShuffleSplit

from regression_api.core import ridge
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.core.folds.replicates import find_replicates
from tests.oracles.regression import generate, refit, refit_each_fold, splits_of
from tests.regression_api.calls import TUNED, by_target, codes, estimates, fixed


@pytest.mark.parametrize("method", ["ols", *TUNED])
@pytest.mark.parametrize("cv", [{"folds": 4}, {"method": "loo"}])
def test_held_out_predictions_are_those_of_a_refit_at_the_chosen_setting(api, method, cv):
    x, y = generate(30, 6, noise=4)
    result = api.fit(
        method, x=x, y_matrix=y, cv=cv, include=["held_out"], **({} if method == "ols" else {"select": "one_se"})
    )
    oracle = ("pcr", 6) if method == "ols" else (method, result.get("penalty", result.get("components")))
    expected = np.empty_like(y)
    for train, held in splits_of(result["cv"]["fold_of_row"]):
        expected[held] = refit(oracle[0], x[train], y[train], oracle[1])(x[held])
    assert_allclose(by_target(result["fits"], "held_out"), expected, rtol=1e-7)
    assert result["fits"][0]["cv_rmse"] == pytest.approx(np.mean((expected - y) ** 2) ** 0.5)


def test_rows_that_no_fold_holds_out_have_no_prediction(api):
    x, y = generate(12, 2)
    fit = api.fit("ols", x=x, y_matrix=y, cv={"method": "forward", "folds": 2}, include=["held_out"])["fits"][0]
    assert [value is None for value in fit["held_out"]] == [True] * 4 + [False] * 8


@pytest.mark.parametrize(
    "splitter", [ShuffleSplit(4, random_state=0), RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)]
)
def test_any_listed_folds(splitter):
    x, y = generate(30, 4)
    pairs = list(splitter.split(x))
    fit = ridge.fit(Dataset.from_arrays(x, y), penalties=[9, 1], cv=Split(pairs=pairs))
    assert_allclose([fit.cv.mse, fit.cv.se], refit_each_fold("ridge", x, y, [9, 1], pairs))


def test_mistyped_responses_are_listed_by_their_rows_as_sent(api):
    x, y = generate(200, 2, noise=0.1)
    y[[7, 150], 0] += [15, -30]
    rows = [{"a": a, "b": b, "y": value} for (a, b), value in zip(x, y[:, 0], strict=True)]
    rows[2]["a"] = None
    assert api.fit("ridge", records=rows, targets=["y"])["fits"][0]["outlying_rows"] == [150, 7]
    assert api.fit("ols", x=x, y=x @ [1, 2], cv={})["fits"][0]["outlying_rows"] == []


def test_replicate_scans_share_a_fold(api):
    rng = np.random.default_rng(0)
    sample = rng.permutation(np.repeat(np.arange(30), rng.integers(1, 5, 30)))
    x, y = rng.normal(size=(30, 80))[sample] + 0.02 * rng.normal(size=(len(sample), 80)), rng.normal(size=30).round(1)
    result = api.fit("pls", x=x, y=y[sample])
    assert codes(result) == ["replicate_rows"]
    assert len(set(zip(sample, result["cv"]["fold_of_row"], strict=True))) == 30
    assert result["fits"][0]["cv_rmse"] > 0.8 * y.std()  # the response is pure noise
    assert api.fit("pls", x=x, y=y[sample], cv={"method": "kfold"})["fits"][0]["cv_rmse"] < 0.5 * y.std()


@pytest.mark.parametrize("rows", [12, 60, 2000])
@pytest.mark.parametrize("features", [1, 2, 30])
def test_rounded_and_binary_responses_are_no_replicates(rows, features):
    rng = np.random.default_rng(1)
    for _ in range(10):
        x = rng.normal(size=(rows, features))
        for y in (x[:, :1] > 0, (4 * x[:, :1]).round(), rng.integers(0, 2, (rows, 1))):
            assert find_replicates(x, y.astype(float)) is None


@pytest.mark.parametrize("method", ["ols", *TUNED])
def test_shuffled_folds_on_overlapping_returns_are_flagged(api, method):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200, 4)).cumsum(axis=0), np.convolve(rng.normal(size=211), np.ones(12), "valid")
    order = rng.permutation(200)
    assert "dependent_rows" in codes(api.fit(method, x=x, y=y, cv={}, **fixed(method)))
    assert "dependent_rows" not in codes(api.fit(method, x=x, y=y, cv={"method": "forward"}, **fixed(method)))
    assert "dependent_rows" not in codes(api.fit(method, x=x[order], y=y[order], cv={}, **fixed(method)))


def test_a_tuned_lasso_fits_each_response_as_it_would_alone(api):
    x, y = generate(40, 12, 2)
    y *= [1e4, 1e-3]
    both = api.fit("lasso", x=x, y_matrix=y)
    for target in range(2):
        alone = api.fit("lasso", x=x, y=y[:, target])
        assert_allclose(estimates(both, target), estimates(alone))
        assert_allclose(both["cv"]["curves"][target]["grid"], alone["cv"]["grid"])
        assert both["fits"][target]["penalty"] == pytest.approx(alone["penalty"])
        assert both["fits"][target]["cv_rmse"] == pytest.approx(alone["fits"][0]["cv_rmse"])


@pytest.mark.parametrize("method", ["ridge", "lasso"])
def test_penalties_set_the_trace_of_a_given_penalty(api, method):
    x, y = generate(20, 3)
    result = api.fit(method, x=x, y_matrix=y, penalty=2, penalties=[1, 5], include=["trace"])
    assert (result["penalty"], result["trace"]["penalties"], codes(result)) == (2, [5, 1], [])


@pytest.mark.parametrize("drift", [0.01, 0.1, 3])
def test_scans_that_differ_by_an_offset_and_a_gain_are_replicates_too(drift):
    rng = np.random.default_rng(0)
    sample, bands = np.repeat(np.arange(40), 3), np.sin(np.outer(np.arange(1, 13), np.linspace(0, 3, 90)))
    x = (5 * bands[0] + 0.1 * rng.normal(size=(40, 12)) @ bands)[sample]
    x = x * (1 + drift * rng.normal(size=(120, 1)) / 5) + drift * rng.normal(size=(120, 1))
    groups = find_replicates(x - x.mean(axis=0) + 1e-3 * rng.normal(size=x.shape), rng.normal(size=(40, 1))[sample])
    assert len(set(zip(sample, groups, strict=True))) == 40


@pytest.mark.parametrize("features", [60, 200])
def test_slow_features_that_absorb_the_dependence_are_flagged_too(api, features):
    rng = np.random.default_rng(features)
    x, y = rng.normal(size=(120, features)).cumsum(axis=0), np.convolve(rng.normal(size=131), np.ones(12), "valid")
    assert "dependent_rows" in codes(api.fit("ridge", x=x, y=y))
    assert "dependent_rows" not in codes(api.fit("ridge", x=x[:, :5], y=x[:, :5].sum(axis=1) + rng.normal(size=120)))


def test_a_choice_where_one_rare_row_cuts_the_grid_is_flagged(api):
    x = np.random.default_rng(0).normal(size=(60, 4))
    x[:, 3] = np.arange(60) == 7
    assert "grid_cut" in codes(api.fit("pcr", x=x, y=x[:, :3].sum(axis=1) + 0.01 * np.sin(np.arange(60) ** 2)))
