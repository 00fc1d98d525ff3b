"""Series and panels: their folds, their benchmarks, and least squares' errors."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from statsmodels.stats.stattools import durbin_watson

import statbook
from tests.regression_api.calls import TUNED, codes

pytestmark = pytest.mark.filterwarnings("ignore::statbook.StatbookWarning")

RANDOM = np.random.default_rng(3)
WALKS = pd.DataFrame(RANDOM.normal(0.3, 1, size=(120, 3)).cumsum(axis=0), columns=["a", "b", "y"])
WALKS["date"] = pd.date_range("2001-01", periods=120, freq="MS")
PANEL = pd.DataFrame({"firm": np.repeat(range(101, 113), 15), "year": np.tile(range(2001, 2016), 12)})
PANEL = PANEL.assign(a=RANDOM.normal(size=180), y=RANDOM.normal(size=(12, 15)).cumsum(axis=1).ravel())
ROLES = {"time_column": "year", "entity_column": "firm"}


def table(frame, **options):
    return {"csv": frame.to_csv(index=False), "targets": ["y"], **options}


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def by_method(result):
    return {entry["method"]: entry for entry in result["methods"]}


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize(
    ("periods", "expected"),
    [(3, [-1, 0, 1]), (5, [-1, -1, -1, 0, 1]), (15, [-1] * 8 + [0, 1, 2, 2, 3, 4, 4])],
)
def test_the_first_training_set_is_half_of_the_periods(api, periods, expected):
    rows = shuffled(PANEL[PANEL.year <= 2000 + periods])
    result = api.fit("ols", **table(rows, **ROLES), cv={})
    assert_array_equal(result["cv"]["fold_of_row"], np.array(expected)[rows.year - 2001])
    assert result["model"]["feature_names"] == ["a"]


def test_a_panel_sorted_by_firm_and_a_series_with_a_slip_run_forward(api):
    slipped = WALKS.assign(y=RANDOM.normal(size=120)).iloc[[1, 0, *range(2, 120)]]
    for rows, column in ((PANEL.assign(y=RANDOM.normal(size=180)), "year"), (slipped, "date")):
        assert api.fit("ridge", **table(rows))["cv"]["date_column"] == column


def test_a_year_beside_a_month_is_a_date(api):
    rows = shuffled(WALKS.drop(columns="date").assign(Year=WALKS.date.dt.year, Month=WALKS.date.dt.month))
    apart, whole = (api.fit("compare", **table(each), features=["a"]) for each in (rows, shuffled(WALKS)))
    assert apart["methods"] == whole["methods"]


def test_too_few_periods_are_refused_only_if_the_time_was_named(api):
    rows = PANEL[PANEL.year < 2003]
    (ignoring_time,) = api.remedied("/v1/regression/ridge", table(rows, **ROLES), "impossible_folds")
    assert ignoring_time.status_code == 200
    by_firm = api.fit("ridge", **table(rows, entity_column="firm"))["cv"]
    assert by_firm["kept_whole"] == "entities"
    assert len(set(zip(rows.firm, by_firm["fold_of_row"], strict=True))) == 12


def test_a_date_that_cannot_be_read_is_refused_only_if_time_is_needed(api):
    rows = table(WALKS.assign(date=WALKS.date.astype(str).mask(WALKS.index == 9, "unknown")))
    responses = api.remedied("/v1/regression/ridge", rows, "not_a_date")
    assert {each.json()["cv"]["method"] for each in responses} == {"forward", "kfold"}
    assert api.refused_fit("ols", **rows, se_type="hac", lags=2)["code"] == "not_a_date"
    plain = api.fit("ols", **rows)
    assert (plain["fits"][0]["durbin_watson"], codes(plain)[-1]) == (None, "doubtful_dates")


@pytest.mark.parametrize("operation", ["ols", "compare", *TUNED])
def test_undated_neighbours_that_are_alike_are_held_out_in_stretches(api, operation):
    x, y = WALKS[["a", "b"]].to_numpy()[:117], WALKS.y.to_numpy()[:117]
    result = api.fit(operation, x=x, y=y, cv={})
    assert_array_equal(result["cv"]["fold_of_row"], np.repeat(range(10), [12] * 7 + [11] * 3))
    remedies = next(each["remedies"] for each in result["warnings"] if each["code"] == "dependent_rows")
    assert [each["fields"]["cv"]["method"] for each in remedies] == ["forward", "kfold"]
    if operation == "ols":
        expected = rms(y - cross_val_predict(LinearRegression(), x, y, cv=KFold(10)))
        assert result["fits"][0]["cv_rmse"] == pytest.approx(expected)


def test_test_rows_are_whole_stretches_too(api):
    tested = np.array(api.fit("compare", **table(WALKS.drop(columns="date")), test_fraction=0.2)["test_rows"])
    assert set(np.bincount(tested // 12)) == {0, 12}
    scattered = api.fit("compare", **table(WALKS.drop(columns="date")), test_rows=list(range(0, 120, 5)))
    assert "test_rows_related" in codes(scattered)


@pytest.mark.parametrize("column", ["a", "y"])
def test_a_sorted_cross_section_is_still_shuffled(api, column):
    rows = pd.DataFrame(RANDOM.normal(size=(200, 3)), columns=["a", "b", "y"]).eval("y = y + a + b")
    result = api.fit("ols", **table(rows.sort_values(column)), cv={})
    assert (result["cv"]["method"], codes(result)) == ("kfold", [])


def test_errors_that_are_next_to_nothing_are_no_evidence(api):
    rows = WALKS.drop(columns="date").assign(y=WALKS.a + WALKS.b + np.sin(np.arange(120) / 9) / 100)
    assert api.fit("ridge", **table(rows))["cv"]["method"] == "kfold"


@pytest.mark.parametrize("gap", [0, 3])
def test_random_walks_lose_to_the_last_value(api, gap):
    result = api.fit("compare", **table(shuffled(WALKS)), cv={"gap": gap}, test_fraction=0.2)
    last, changes = by_method(result)["last"], WALKS.y.diff(gap + 1)
    assert [entry["method"] for entry in result["methods"][:3]] == ["mean", "last", "ols"]
    assert last["test_rmse"] == pytest.approx(rms(changes[96:]))
    assert last["cv_rmse"] == pytest.approx(rms(changes[(97 - gap) // 2 : 96 - gap]))
    assert last["model"]["equations"][0]["intercept"] == pytest.approx(WALKS.y[95 - gap])
    assert (result["best"], codes(result)[-1]) == ("last", "no_better_than_last")
    assert min(entry.get("p_value", 1) for entry in result["methods"]) > 0.2


def test_the_last_values_standard_error_is_that_of_the_folds(api):
    squared = (WALKS.y.diff()[60:].to_numpy() ** 2).reshape(5, 12).mean(axis=1)
    last = by_method(api.fit("compare", **table(WALKS)))["last"]
    assert last["cv_se"] == pytest.approx(squared.std(ddof=1) / np.sqrt(5) / (2 * last["cv_rmse"]))


def test_a_real_forecast_beats_both(api):
    result = api.fit("compare", **table(WALKS.assign(a=WALKS.y + RANDOM.normal(size=120) / 5)), test_fraction=0.3)
    assert by_method(result)[result["best"]]["p_value"] < 0.05
    assert not any(code.startswith("no_better") for code in codes(result))


def test_the_last_value_is_the_entitys_own_or_else_the_periods_mean(api):
    rows = PANEL[(PANEL.firm != 101) | (PANEL.year > 2011)].drop(index=[25, 26, 179])  # late, with a hole, and gone
    of_period = rows.year.map(rows.groupby("year").y.mean().shift())
    own = rows.groupby("firm").y.shift().fillna(of_period)
    for roles, latest in ((ROLES, own), ({"time_column": "year", "exclude": ["firm"]}, of_period)):
        (last,) = api.fit("compare", **table(shuffled(rows), **roles), methods=["last"])["methods"]
        assert last["cv_rmse"] == pytest.approx(rms((rows.y - latest)[rows.year > 2008]))

    found = statbook.compare(rows.drop(columns="y"), rows.y, ["last"], **ROLES)
    new = pd.DataFrame({"firm": [112, 103, 999], "a": 0.0})
    expected = [PANEL.y[178], PANEL.y[44], rows.y[rows.year == 2015].mean()]
    model = json.loads(found.best_estimator.to_json())
    assert_allclose(found.best_estimator.predict(new), expected)
    assert_allclose(statbook.from_json(model).predict(new), expected)
    assert_allclose(api.fit("predict", model=model, csv=new.to_csv(index=False))["predictions"][0]["values"], expected)
    assert api.refused_fit("predict", model=model, x=[[1.0]])["code"] == "unknown_column"


def test_without_forward_folds_the_last_value_is_skipped(api):
    result = api.fit("compare", **table(WALKS), methods=["last", "ols"], cv={"method": "kfold"})
    assert [each["method"] for each in result["skipped"]] == ["last"]


def test_lags_and_durbin_watson_go_by_time(api):
    expected = sm.OLS(WALKS.y, sm.add_constant(WALKS[["a", "b"]])).fit(
        cov_type="HAC", cov_kwds={"maxlags": 3, "use_correction": True}
    )
    result = api.fit("ols", **table(shuffled(WALKS)), se_type="hac", lags=3)
    assert_allclose(result["fits"][0]["std_errors"], expected.bse)
    assert result["fits"][0]["durbin_watson"] == pytest.approx(durbin_watson(expected.resid))
    assert "serial_correlation" not in codes(result)


def test_a_panels_lags_count_periods_and_its_durbin_watson_stays_within_entities(api):
    expected = sm.OLS(PANEL.y, sm.add_constant(PANEL.a)).fit(
        cov_type="hac-groupsum", cov_kwds={"time": PANEL.year.to_numpy() - 2001, "maxlags": 2}
    )
    (fit,) = api.fit("ols", **table(shuffled(PANEL), **ROLES), se_type="hac", lags=2)["fits"]
    assert_allclose(fit["std_errors"], expected.bse)
    assert_allclose(fit["p_values"], 2 * stats.t.sf(np.abs(expected.tvalues), 14))
    steps = expected.resid.groupby(PANEL.firm).diff()
    assert fit["durbin_watson"] == pytest.approx((steps**2).sum() / expected.ssr)


def test_lags_count_rows_in_a_sorted_table_whose_years_repeat(api):
    rows = WALKS.drop(columns="date")
    result = api.fit("ols", **table(rows.assign(year=WALKS.date.dt.year), exclude=["year"]), se_type="hac", lags=3)
    assert result["fits"] == api.fit("ols", **table(rows), se_type="hac", lags=3)["fits"]
    assert codes(result) == ["not_in_time_order"]


@pytest.mark.parametrize(
    ("rows", "roles", "code", "se_type"),
    [
        (shuffled(WALKS), {}, "serial_correlation", "hac"),
        (WALKS.drop(columns="date"), {}, "dependent_rows", "hac"),
        (shuffled(PANEL), ROLES, "serial_correlation", "cluster"),
        (
            PANEL.assign(y=np.tile([3, -3, -3, 3, 0] * 3, 12) + RANDOM.normal(size=180)),
            ROLES,
            "serial_correlation",
            "hac",
        ),
    ],
)
def test_correlated_residuals_are_named_with_the_errors_that_allow_for_them(api, rows, roles, code, se_type):
    warning = api.fit("ols", **table(rows, **roles))["warnings"][-1]
    fields = warning["remedies"][0]["fields"]
    assert (warning["code"], fields["se_type"]) == (code, se_type)
    assert code not in codes(api.fit("ols", **table(rows, **roles, **fields)))


def test_python_takes_the_time_and_the_entity_from_columns_or_the_index(api):
    served = api.fit("pls", **table(shuffled(PANEL), **ROLES))["fits"][0]["cv_rmse"]
    for frame in (shuffled(PANEL), shuffled(PANEL).set_index(["firm", "year"])):
        fitted = statbook.PLS(**ROLES).fit(frame.drop(columns="y"), frame.y)
        assert fitted.cv_rmse_ == pytest.approx(served)
        assert len(fitted.predict(frame)) == 180


def test_time_needs_a_table(api):
    assert api.refused_fit("ridge", x=[[1], [2], [4]], y=[1, 2, 2], time_column="x1")["code"] == "not_applicable"


@pytest.mark.parametrize("test", [{}, {"test_fraction": 0.2}])
def test_a_firm_s_dummy_variable_is_no_forecast_of_its_random_walk(api, test):
    rows = PANEL.assign(firm="F" + PANEL.firm.astype(str))
    found, named = (api.fit("compare", **table(rows, **roles), **test) for roles in ({}, ROLES))
    assert (found["best"], "entity_found" in codes(found)) == ("last", True)
    for figure in ("cv_rmse", "test_rmse"):
        assert by_method(found)["last"].get(figure) == by_method(named)["last"].get(figure)
    predicted = [
        api.fit("predict", model=by_method(each)["last"]["model"], csv=rows.to_csv(index=False))["predictions"]
        for each in (found, named)
    ]
    assert predicted[0] == predicted[1]


def test_a_period_s_mean_stays_the_benchmark_where_it_is_the_harder(api):
    rows = PANEL.assign(firm="F" + PANEL.firm.astype(str), y=PANEL.a.to_numpy()[::-1])
    found, without = (api.fit("compare", **table(rows, exclude=names)) for names in ([], ["firm"]))
    assert "entity_found" not in codes(found)
    assert by_method(found)["last"]["cv_rmse"] == by_method(without)["last"]["cv_rmse"]
