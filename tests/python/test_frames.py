"""Data frames: text, truths, gaps, and columns by name."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal

from statbook import OLS, InputError, Ridge, StatbookWarning

pytestmark = pytest.mark.filterwarnings("error")

FORMS = {
    "pandas": lambda frame: frame,
    "indexed": lambda frame: frame.set_axis(pd.Index([f"r{row}" for row in range(len(frame))], name="price")),
    "nullable": lambda frame: frame.convert_dtypes(),
    "objects": lambda frame: frame.astype(object),
    "category": lambda frame: frame.astype({"region": "category"}),
    "polars": pl.from_pandas,
    "enum": lambda frame: pl.from_pandas(frame).cast({"region": pl.Categorical}),
    "arrow": pa.Table.from_pandas,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_of_frame_gives_statsmodels_fit(shop, form):
    frame, sales = shop
    expected = smf.ols("sales ~ price + region + open + staff", frame.assign(sales=sales)).fit()
    fit = OLS().fit(FORMS[form](frame), sales)
    assert fit.feature_names_ == ["price", "region=east", "region=west", "open=true", "staff"]
    assert list(fit.feature_names_in_) == list(frame)
    assert_allclose(fit.coef_, expected.params.iloc[[4, 1, 2, 3, 5]])
    shuffled = frame.iloc[:, ::-1].assign(sales="unknown", extra=1.0)
    assert_allclose(fit.predict(FORMS[form](shuffled)), expected.fittedvalues)


def test_an_array_may_hold_text(shop):
    frame, sales = shop
    expected = OLS().fit(frame, sales).predict(frame)
    for rows in (frame.to_numpy(), frame.to_numpy().tolist()):
        assert_allclose(OLS().fit(rows, sales).predict(rows), expected)


def test_codes_in_an_array_may_be_categorical(shop):
    frame, sales = shop
    rows = frame.assign(region=frame.region.map({"NA": 3, "east": 7, "west": 20})).to_numpy(float)
    for column in ("x2", 1):
        fit = OLS(categorical=[column]).fit(rows, sales)
        assert_allclose(fit.predict(rows), OLS().fit(frame, sales).predict(frame))


@pytest.mark.parametrize("names", [["a", "b"], [900, 902], [0, 1], ["x2", "x1"]])
def test_numeric_columns_go_by_name(shop, names):
    frame = shop[0][["price", "staff"]].set_axis(names, axis=1)
    fit = Ridge().fit(frame, shop[1])
    assert_allclose(fit.predict(frame.iloc[:, ::-1]), fit.predict(frame), rtol=1e-14)
    with pytest.raises(InputError, match=r"no column|has 1 features"):
        fit.predict(frame.iloc[:, :1])


def test_columns_go_by_position_only_with_a_warning(shop):
    frame, sales = shop[0].drop(columns="region"), shop[1]
    rows, expected = frame.to_numpy(float), OLS().fit(frame, sales).predict(frame)
    for fitted_to, new in ((frame, rows), (rows, frame)):
        fit = OLS().fit(fitted_to, sales)
        with pytest.warns(StatbookWarning, match="no column names") as caught:
            assert_allclose(fit.predict(new), expected)
        assert (caught[0].filename, caught[0].message.code) == (__file__, "unnamed_columns")


def test_a_truth_that_training_never_saw_is_still_predicted(shop):
    frame, sales = shop
    with pytest.warns(StatbookWarning, match="constant"):
        fit = OLS().fit(frame[~frame.open], sales[~frame.open])
    assert_array_equal(fit.predict(frame), fit.predict(frame.assign(open=False)))


@pytest.mark.parametrize("form", ["pandas", "nullable", "polars"])
@pytest.mark.parametrize("columns", [["price", "staff"], ["price", "region"], ["region", "price"]])
def test_a_gap_is_refused_by_its_place_or_skipped_on_request(shop, form, columns):
    frame, sales = shop[0][columns], shop[1]
    gaps = frame.copy()
    gaps.loc[4, columns[1]] = None
    gaps, fit = FORMS[form](gaps), OLS().fit(frame, sales)
    for use in (lambda: OLS().fit(gaps, sales), lambda: fit.predict(gaps)):
        with pytest.raises(InputError, match=f"'{columns[1]}' on row 4"):
            use()
    with pytest.warns(StatbookWarning, match="1 of 90 rows are skipped"):
        assert_allclose(fit.predict(gaps, skip_bad_rows=True), np.where(frame.index == 4, np.nan, fit.predict(frame)))


def test_a_row_that_looks_like_a_total_is_an_observation(shop):
    frame, sales = shop[0][["region", "price", "staff"]].copy(), shop[1].copy()
    frame.loc[90], sales.loc[90] = ["Total", frame.price.sum(), frame.staff.sum()], sales.sum()
    with pytest.warns(StatbookWarning, match="row 90") as caught:
        assert OLS().fit(frame, sales).result_.n_rows == 91
    assert [each.message.code for each in caught] == ["dominant_rows"]
    without = OLS(categorical=["region"]).fit(frame, sales, exclude_rows=[90])
    assert_array_equal(without.coef_, OLS().fit(frame[:90], sales[:90]).coef_)


def test_a_column_is_left_out_only_with_a_warning(shop):
    frame, sales = shop[0].assign(name=[f"shop {row}" for row in range(90)], shop_id=range(90)), shop[1]
    with pytest.warns(StatbookWarning, match="left out") as caught:
        fit = OLS().fit(frame, sales)
    assert [(each.filename, str(each.message).split()[0]) for each in caught] == [
        (__file__, "'name'"),
        (__file__, "'shop_id'"),
    ]
    assert_array_equal(fit.coef_, OLS(exclude=["name", "shop_id"]).fit(frame, sales).coef_)
    assert OLS(features=frame.columns[[0, -1]]).fit(frame, sales).model_.feature_names == ["price", "shop_id"]


@pytest.mark.parametrize("name", ["id", "Unnamed: 0"])
def test_a_numeric_frames_row_numbers_are_left_out_likewise(shop, name):
    frame = shop[0][["price", "staff"]].assign(**{name: range(90)})
    with pytest.warns(StatbookWarning, match="left out"):
        fit = OLS().fit(frame, shop[1])
    assert_allclose(fit.predict(frame), OLS().fit(frame.iloc[:, :2], shop[1]).predict(frame))


def test_a_response_may_carry_a_features_name(shop):
    frame = shop[0][["price", "staff"]]
    assert OLS().fit(frame, frame.price**2).model_.target_names == ["price (response)"]


def test_the_response_is_never_its_own_feature(shop):
    whole = shop[0].assign(sales=shop[1])
    with pytest.raises(InputError, match="'sales' is the response"):
        Ridge().fit(whole, whole.sales)
    assert Ridge(exclude=["sales"]).fit(whole, whole.sales).to_json() == Ridge().fit(*shop).to_json()


def test_binned_numbers_are_categories_and_other_columns_are_not_read(shop):
    frame, sales = pd.DataFrame({"band": pd.cut(shop[0].price, [0, 3, 6, 9])}), shop[1]
    fit = OLS().fit(frame, sales)
    assert fit.feature_names_ == ["band=(3, 6]", "band=(6, 9]"]
    assert_allclose(fit.predict(frame.assign(junk=[1, "a"] * 45)), sales.groupby(frame.band).transform("mean"))


def test_a_column_of_responses_is_warned_of(shop):
    frame, sales = shop
    with pytest.warns(StatbookWarning, match="flat"):
        assert OLS().fit(frame, sales.to_numpy()[:, None]).predict(frame).shape == (90,)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.set_axis(["a", "b", "a", "c"], axis=1), "'a' is used 2 times"),
        (lambda frame: frame.assign(staff=[1] * 89 + ["few"]), "staff"),
        (lambda frame: frame.assign(price=frame.price.where(frame.index != 3, np.inf)), "'price' on row 3"),
        (lambda frame: frame.assign(price=frame.price * 1j), "price"),
        (lambda frame: frame.iloc[1:], "89 rows, but y has 90"),
        (lambda frame: frame.iloc[:, :0], "90 × 0"),
        (lambda frame: frame.price, "2-dimensional"),
        (lambda frame: pl.from_pandas(frame).lazy(), "collect"),
        (lambda frame: np.ma.masked_less(frame[["price"]].to_numpy(), 2), "NaN"),
    ],
)
def test_bad_frames_are_refused_by_cause(shop, spoil, cause):
    with pytest.raises(InputError, match=cause):
        OLS().fit(spoil(shop[0]), shop[1])


def test_pandas_periods_serve_as_groups():
    days = pd.date_range("2020-01-01", periods=120, freq="W")
    x = np.random.default_rng(0).normal(size=(120, 3))
    by_period, by_year = (
        Ridge().fit(x, x.sum(axis=1) + np.cos(np.arange(120)), groups).cv_rmse_
        for groups in (days.to_period("Y"), days.year)
    )
    assert by_period == by_year
