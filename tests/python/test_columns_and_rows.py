"""Each column of X keeps its place, and the rows' dates and exclusions mean what they do to the service."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import TimeSeriesSplit

from statbook import OLS, PLS, InputError, Ridge, StatbookWarning, compare
from tests.oracles.regression import generate

pytestmark = pytest.mark.filterwarnings("ignore::statbook.StatbookWarning")

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(60, 3)), columns=["noise", "strong", "weak"])
y = 5 * FRAME.strong + FRAME.weak + 0.1 * RANDOM.normal(size=60)
WITH_ID = pd.concat([pd.Series(range(60), name="id"), FRAME], axis=1)
DAYS = pd.date_range("2020-01-01", periods=60)


@pytest.mark.parametrize(
    "selector",
    [
        SelectFromModel(Ridge(1), max_features=1, threshold=0),
        RFE(Ridge(1, exclude=[0]), n_features_to_select=1, step=3, importance_getter=lambda fit: fit.coef_),
    ],
)
def test_selectors_choose_the_right_column_after_one_that_was_left_out(selector):
    if isinstance(selector, RFE):  # its last fit sees only the chosen columns, of which the first is excluded again
        selector.set_params(n_features_to_select=2, step=2)
    chosen = selector.fit(WITH_ID, y).get_feature_names_out().tolist()
    assert chosen == ["strong", "weak"][: len(chosen)]


def test_coefficients_follow_the_columns_of_x_whatever_features_says():
    fit = OLS(features=["weak", "strong"]).fit(WITH_ID, y)
    assert fit.feature_names_ == ["id", "noise", "strong", "weak"]
    assert_allclose(WITH_ID @ fit.coef_ + fit.intercept_, fit.predict(WITH_ID))


def test_a_category_has_its_dummies_in_its_place_and_one_importance():
    frame = WITH_ID.assign(noise=list("abc") * 20)
    response = y + 40 * (frame.noise == "c")
    fit = OLS(transforms=[{"kind": "polynomial", "columns": ["weak"]}]).fit(frame, response)
    assert fit.feature_names_ == ["id", "noise=b", "noise=c", "strong", "weak", "weak^2"]
    assert_allclose(fit.coef_, [0, 0, 40, 5, 1, 0], atol=0.1)
    selector = SelectFromModel(OLS(), max_features=2, threshold=0, importance_getter="feature_importances_")
    assert selector.fit(frame, response).get_feature_names_out().tolist() == ["noise", "strong"]


@pytest.mark.parametrize(
    "dated",
    [
        FRAME.assign(day=DAYS),
        pl.from_pandas(FRAME.assign(day=DAYS)),
        FRAME.set_axis(DAYS),
        FRAME.set_axis(DAYS.to_period("D")),
        FRAME.set_axis(DAYS.strftime("%Y-%m-%d")),
        FRAME.set_axis(DAYS.strftime("%Y%m%d").astype(int).rename("trade_date")),
        FRAME.set_axis(pd.MultiIndex.from_arrays([["a", "b"] * 30, DAYS])),
    ],
)
def test_dates_in_a_column_or_the_index_give_the_services_verdict(api, dated):
    csv = FRAME.assign(day=DAYS, y=y).to_csv(index=False)
    served = api.fit("compare", csv=csv, targets=["y"], test_fraction=0.2)
    with pytest.warns(StatbookWarning) as caught:
        found = compare(dated, y, test_fraction=0.2)
    assert "time_order" in [each.message.code for each in caught]
    assert (found.best, found.result.test_rows.tolist()) == (served["best"], served["test_rows"])
    for figure in ("cv_r_squared", "test_r_squared", "p_value"):
        assert_allclose(found.table[figure][2:], [each[figure] for each in served["methods"][2:]], rtol=1e-6)


@pytest.mark.parametrize("index", [[f"shop {row}" for row in range(60)], [(), 1, "a"] * 20, pd.interval_range(0, 60)])
def test_another_index_changes_nothing(index):
    assert (
        Ridge().fit(FRAME.set_axis(pd.Index(index, tupleize_cols=False)), y).cv_rmse_ == Ridge().fit(FRAME, y).cv_rmse_
    )


def test_a_splitter_that_runs_forward_has_the_last_rows_tested():
    assert_array_equal(compare(FRAME, y, cv=TimeSeriesSplit(3), test_fraction=0.1).result.test_rows, range(54, 60))


def test_a_number_of_folds_keeps_replicates_together():
    sample = np.arange(60) % 20
    x, noise = RANDOM.normal(size=(20, 40))[sample] + 0.01 * RANDOM.normal(size=(60, 40)), RANDOM.normal(size=20)
    assert PLS(cv=5).fit(x, noise[sample]).cv_rmse_ > 0.7 * noise.std()


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame])
def test_excluded_rows_may_have_gaps_and_keep_their_numbers(convert):
    x, response = generate(80, 2, noise=0.1)
    x[3, 0], response[5], response[40] = np.nan, np.nan, response[40] + 30
    fit = Ridge().fit(convert(x), response[:, 0], exclude_rows=[5, 3])
    alone = Ridge().fit(np.delete(x, [3, 5], axis=0), np.delete(response, [3, 5]))
    assert_allclose(fit.coef_, alone.coef_)
    assert_allclose(fit.held_out_, np.insert(alone.held_out_, [3, 4], np.nan))
    assert fit.outlying_rows_[0] == 40


def test_a_gap_is_refused_with_the_rows_to_exclude():
    frame = FRAME.mask(FRAME > 2)
    with pytest.raises(InputError) as refusal:
        OLS().fit(frame, y)
    assert refusal.value.code == "missing_value"
    assert OLS().fit(frame, y, **refusal.value.remedies[0].fields).result_.n_rows == len(frame.dropna())


@pytest.mark.parametrize("kind", ["Float64", "float64[pyarrow]", "float32"])
@pytest.mark.parametrize("beside", [{}, {"shop": list("ab") * 30}])
def test_a_gap_in_any_kind_of_number_is_found(kind, beside):
    frame = FRAME.mask(FRAME > 2).astype(kind).assign(**beside)
    predictions = OLS().fit(FRAME.assign(**beside), y).predict(frame, skip_bad_rows=True)
    assert_array_equal(np.isnan(predictions), frame.isna().any(axis=1))


def test_remedies_name_only_options_that_python_has():
    with pytest.raises(InputError) as refusal:
        OLS().fit(FRAME.assign(noise=[*FRAME.noise[:59], "n/a"]).to_numpy(), y)
    assert [remedy.fields for remedy in refusal.value.remedies] == [{"exclude": ["x1"]}]  # and no `missing`


def test_a_time_series_splitter_is_warned_of_if_the_newest_rows_come_first():
    for days, is_warned in ((DAYS, False), (DAYS[::-1], True)):
        notes = Ridge(cv=TimeSeriesSplit()).fit(FRAME.set_axis(days), y).result_.notes
        assert ("not_in_time_order" in [note.code for note in notes]) == is_warned


def test_a_comparison_says_if_its_best_method_fails_on_the_test_rows():
    for sign, fails in ((1, False), (-1, True)):
        found = compare(FRAME, y * np.where(FRAME.index < 50, 1, sign), test_rows=range(50, 60))
        assert ("does not beat the mean" in repr(found)) == fails
