"""With no cv.method, the folds are those that can't flatter a fit."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import TimeSeriesSplit

from tests.oracles.regression import generate
from tests.regression_api.calls import TUNED, codes, estimates

X, Y = generate(48, 3)
MONTHS = pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=Y, month=pd.date_range("2015-01", periods=48, freq="MS"))


def table(frame):
    return {"csv": frame.to_csv(index=False), "targets": ["y"]}


def forward(rows, folds=None):
    fold_of_row = np.full(rows, -1)
    for fold, (_, held) in enumerate(TimeSeriesSplit(folds).split(range(rows)) if folds else ()):
        fold_of_row[held] = fold
    for fold in () if folds else range(5):
        fold_of_row[math.ceil(rows / 2) + fold * (rows // 2) // 5 :] = fold
    return fold_of_row


def scans(sample):
    """Near copies of each sample's spectrum, and a response that is pure noise."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(sample.max() + 1, 12))[sample] + 0.01 * rng.normal(size=(len(sample), 12))
    return pd.DataFrame(x).add_prefix("band").assign(y=rng.normal(size=sample.max() + 1)[sample])


def shares_folds(result, sample):
    return len(set(zip(sample, result["cv"]["fold_of_row"], strict=True))) == len(set(sample))


@pytest.mark.parametrize("method", ["ols", *TUNED])
def test_dated_rows_are_validated_forward_from_either_end(api, method):
    oldest, newest = (api.fit(method, **table(rows), cv={}) for rows in (MONTHS, MONTHS[::-1]))
    assert_array_equal(oldest["cv"]["fold_of_row"], forward(48))
    assert_array_equal(newest["cv"]["fold_of_row"], forward(48)[::-1])
    assert [newest["cv"][field] for field in ("method", "folds", "date_column")] == ["forward", 5, "month"]
    assert "time_order" in codes(newest)
    assert_allclose(estimates(oldest), estimates(newest))


def test_folds_and_a_gap_keep_the_default_method(api):
    default = api.fit("ridge", **table(MONTHS), cv={"folds": 3, "gap": 2})
    named = api.fit("ridge", x=X, y_matrix=Y, cv={"method": "Forward", "folds": 3, "gap": 2})
    assert_allclose(default["cv"]["curves"][0]["mse"], named["cv"]["curves"][0]["mse"])


def test_forward_finds_the_dates_of_shuffled_rows_and_the_default_does_not(api):
    order = np.random.default_rng(0).permutation(48)
    rows = table(MONTHS.iloc[order])
    assert_array_equal(api.fit("pls", **rows, cv={"method": "forward"})["cv"]["fold_of_row"], forward(48)[order])
    assert api.fit("pls", **rows)["cv"]["method"] == "kfold"


def test_a_remedy_for_two_columns_of_dates_keeps_the_rest_of_cv(api):
    rows = MONTHS.assign(paid=MONTHS.month.to_numpy()[::-1]).sample(frac=1, random_state=0)
    body = table(rows) | {"cv": {"method": "forward", "folds": 3}}
    by_month, by_paid, _ = (each.json()["cv"] for each in api.remedied("/v1/regression/ridge", body, "which_column"))
    assert_array_equal(by_month["fold_of_row"], forward(48, 3)[rows.index])
    assert_array_equal(by_paid["fold_of_row"], forward(48, 3)[::-1][rows.index])


def test_a_panel_is_split_by_whole_dates(api):
    panel = MONTHS.assign(month=np.repeat(MONTHS.month[:12].to_numpy(), 4))
    assert_array_equal(api.fit("ridge", **table(panel))["cv"]["fold_of_row"], np.repeat(forward(12), 4))


def test_two_dates_are_no_time_series(api):
    before_and_after = MONTHS.assign(month=np.repeat(MONTHS.month[:2].to_numpy(), 24))
    assert api.fit("ridge", **table(before_and_after))["cv"]["method"] == "kfold"


def test_a_fit_that_does_not_cross_validate_says_nothing_of_time(api):
    assert "time_order" not in codes(api.fit("ridge", **table(MONTHS), penalty=1))


def test_a_test_fraction_takes_the_latest_rows(api):
    assert api.fit("compare", **table(MONTHS), test_fraction=0.25)["test_rows"] == list(range(36, 48))
    assert api.fit("compare", **table(MONTHS[::-1]), test_fraction=0.25)["test_rows"] == list(range(12))
    for rows, looks_ahead in (([0, 1, 2], True), ([45, 46, 47], False)):
        assert ("test_rows_related" in codes(api.fit("compare", **table(MONTHS), test_rows=rows))) == looks_ahead


@pytest.mark.parametrize(
    "options",
    [{"cv": {}}, {"cv": {"folds": 4, "seed": 3}}, {"cv": {}, "row_weights": np.linspace(1, 30, 72)}],
)
def test_replicates_share_a_fold_whenever_no_method_is_named(api, options):
    sample = np.arange(72) % 24
    result = api.fit("ols", **table(scans(sample)), **options)
    assert codes(result) == ["replicate_rows"]
    assert shares_folds(result, sample)
    assert result["cv"]["folds"] == options["cv"].get("folds", 10)


def test_a_method_is_warned_of_only_if_it_parts_replicates(api):
    sample = np.arange(72) % 24
    for method in ("kfold", "loo", "forward"):
        assert "replicate_rows" in codes(api.fit("ridge", **table(scans(sample)), cv={"method": method}))
    for groups, parted in ((sample, False), (np.arange(72) // 6, True)):
        result = api.fit("ridge", **table(scans(sample)), cv={"method": "groups", "groups": groups})
        assert ("replicate_rows" in codes(result)) == parted


@pytest.mark.parametrize(
    ("sample", "days", "method"),
    [(np.arange(75) // 3, np.arange(75), "forward"), (np.arange(75) % 25, np.arange(75) // 25, "groups")],
)
def test_dated_replicates_share_a_fold_too(api, sample, days, method):
    result = api.fit("ridge", **table(scans(sample).assign(day=np.datetime64("2020-01-01") + days)), exclude=["day"])
    assert result["cv"]["method"] == method
    assert shares_folds(result, sample)


def test_dated_samples_that_only_share_a_response_keep_their_own_dates(api):
    frame = scans(np.arange(72) // 3).assign(day=pd.date_range("2020-01-01", periods=72))
    frame.loc[69:, "y"] = frame.y[0]
    assert_array_equal(api.fit("ridge", **table(frame))["cv"]["fold_of_row"], np.repeat(forward(24), 3))


def stacked_panel(shared):
    """Twenty firms, one below the other. The features are noise, but they tell the months apart."""
    rng = np.random.default_rng(0)
    firms = pd.concat([MONTHS] * 20)
    return firms.assign(y=shared * np.tile(rng.normal(size=48), 20) + rng.normal(size=960))


def test_rows_that_are_alike_in_time_are_shuffled_only_on_request(api):
    walk = MONTHS.assign(y=np.random.default_rng(1).normal(size=48).cumsum())
    for ordered in (stacked_panel(0.5), walk, walk.assign(born=MONTHS.month.sample(frac=1, random_state=1).to_numpy())):
        rows = table(ordered[ordered.columns[::-1]].sample(frac=1, random_state=0))
        for operation in ("compare", "ridge"):
            assert api.fit(operation, **rows)["cv"]["date_column"] == "month"
            assert "dependent_rows" in codes(api.fit(operation, **rows, cv={"method": "kfold"}))


def test_dates_that_tell_nothing_of_the_response_are_not_warned_of(api):
    rows = stacked_panel(0).assign(a=lambda frame: frame.y + np.random.default_rng(1).normal(size=960) / 100)
    assert "dependent_rows" not in codes(api.fit("ridge", **table(rows.sort_values("a")), exclude=["month"]))


def test_dates_are_dummy_variables_only_on_request_and_with_a_warning(api):
    panel = table(stacked_panel(1))
    assert codes(api.fit("ridge", **panel)) == ["column_left_out", "time_order"]
    assert codes(api.fit("ridge", **panel, categorical=["month"])) == ["time_order", "dates_as_categories"]


@pytest.mark.parametrize("method", ["pcr", "pls"])
@pytest.mark.parametrize("slopes", [[1, 2, 3, 4], [0, 0, 0, 0]])
def test_a_short_first_fold_is_named_whenever_it_limits_the_components(api, method, slopes):
    x = np.random.default_rng(0).normal(size=(24, 5)) * [4, 3, 2, 1, 0.01]
    frame = pd.DataFrame(x[:, :4]).add_prefix("c").assign(y=x @ [*slopes, 1], month=MONTHS.month)
    rows = table(frame) | {"cv": {"folds": 5}}
    cut = api.fit(method, **rows)
    assert (cut["cv"]["grid"], codes(cut)[-1]) == ([0, 1, 2, 3], "grid_cut")
    whole = api.fit(method, **rows | cut["warnings"][-1]["remedies"][0]["fields"])
    assert whole["cv"]["grid"] == [0, 1, 2, 3, 4]
    assert "grid_cut" not in codes(whole)
    fewer, by_halves, shuffled = api.remedied(
        f"/v1/regression/{method}", rows | {"components": 4}, "too_many_components"
    )
    assert (fewer.json()["components"], by_halves.json()["components"]) == (3, 4)
    assert shuffled.json()["cv"]["method"] == "kfold"


@pytest.mark.parametrize("cv", [{}, {"method": "kfold"}])
def test_test_rows_that_repeat_the_training_rows_are_warned_of_whatever_the_folds(api, cv):
    result = api.fit("compare", **table(scans(np.arange(72) % 36)), test_rows=list(range(36, 72)), cv=cv)
    assert ("replicate_rows" if cv else "test_rows_related") in codes(result)
