"""The comparison's test of each method against the mean."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from regression_api.core.compare import compare
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from tests.oracles.regression import generate
from tests.regression_api.calls import codes

X, Y = generate(72, 3, noise=6)
Y = Y[:, 0]


def squared_errors(api, cv):
    """Return the held-out squared errors of the mean and of least squares."""
    fits = (
        api.fit("pls", x=X, y=Y, components=0, cv=cv, include=["held_out"]),
        api.fit("ols", x=X, y=Y, cv=cv, include=["held_out"]),
    )
    return [(np.array(fit["fits"][0]["held_out"], dtype=float) - Y) ** 2 for fit in fits]


def verdict(api, **options):
    return api.fit("compare", **{"x": X, "y": Y, "methods": ["mean", "ols"]} | options)["methods"][1]


def test_independent_rows_get_the_paired_t_test(api):
    of_mean, of_ols = squared_errors(api, {})
    assert verdict(api)["cv_r_squared"] == pytest.approx(1 - of_ols.sum() / of_mean.sum())
    assert verdict(api)["p_value"] == pytest.approx(stats.ttest_rel(of_mean, of_ols, alternative="greater").pvalue)


def test_test_rows_take_over_the_p_value(api):
    of_mean = (Y[50:] - Y[:50].mean()) ** 2
    of_ols = (Y[50:] - sm.OLS(Y[:50], sm.add_constant(X[:50])).fit().predict(sm.add_constant(X[50:]))) ** 2
    found = verdict(api, test_rows=list(range(50, 72)))
    assert found["test_r_squared"] == pytest.approx(1 - of_ols.sum() / of_mean.sum())
    assert found["p_value"] == pytest.approx(stats.ttest_rel(of_mean, of_ols, alternative="greater").pvalue)
    assert "p_value" not in verdict(api, test_rows=[71])


def test_groups_get_a_clustered_error(api):
    cv = {"method": "groups", "groups": np.sqrt(np.arange(72)).astype(int)}
    gains = np.subtract(*squared_errors(api, cv))
    t = sm.OLS(gains, np.ones(72)).fit(cov_type="cluster", cov_kwds={"groups": cv["groups"]}).tvalues[0]
    assert verdict(api, cv=cv)["p_value"] == pytest.approx(stats.t.sf(t, 8))


def test_forward_folds_get_the_equal_weighted_cosine_error_against_both_benchmarks(api):
    cv = {"method": "forward", "folds": 5}
    of_mean, of_ols = (errors[12:] for errors in squared_errors(api, cv))
    cosines = np.sqrt(2 / 60) * np.cos(np.pi * np.outer(np.arange(1, 7), np.arange(60) + 0.5) / 60)
    gains = np.array([of_mean, np.diff(Y)[11:] ** 2]) - of_ols
    t = gains.mean(axis=1) / np.sqrt(np.mean((gains @ cosines.T) ** 2, axis=1) / 60)
    assert verdict(api, cv=cv)["p_value"] == pytest.approx(stats.t.sf(t, 6).max())


@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_the_verdict_does_not_depend_on_the_unit(api, unit):
    assert verdict(api, y=Y * unit, test_fraction=0.3)["p_value"] == pytest.approx(
        verdict(api, test_fraction=0.3)["p_value"]
    )


def test_the_mean_wins_unless_it_is_clearly_beaten():
    rng, methods = np.random.default_rng(0), ["mean", "ridge", "pls"]
    found = [compare(Dataset.from_arrays(rng.normal(size=(40, 8)), rng.normal(size=40)), methods) for _ in range(40)]
    by_chance = [each for each in found if max(entry.cv_r_squared for entry in each.methods) > 1e-9]
    assert len(by_chance) > 10
    assert sum(each.best != "mean" for each in found) < len(by_chance) / 2
    for each in found:
        assert (each.best == "mean") == ("no_better_than_mean" in [note.code for note in each.notes])


def test_without_the_mean_among_the_methods_there_is_still_the_warning(api):
    result = api.fit("compare", x=X, y=np.random.default_rng(1).normal(size=72), methods=["OLS", "Pls"])
    assert (result["best"], codes(result)) == ("pls", ["no_better_than_mean"])
    assert (result["methods"][1]["components"], result["methods"][1]["p_value"]) == (0, 1)


def test_listed_folds_that_run_forward_count_as_forward():
    pairs = [(np.arange(end), np.arange(end, end + 12)) for end in range(12, 72, 12)]
    listed, named = (
        compare(Dataset.from_arrays(X, Y), ["ols"], cv=cv) for cv in (Split(pairs=pairs), Split("forward", 5))
    )
    assert listed.methods[0].p_value == pytest.approx(named.methods[0].p_value)


def test_a_test_fraction_keeps_the_gap_of_listed_folds():
    pairs = [(np.arange(end - 5), np.arange(end, end + 12)) for end in range(12, 72, 12)]
    found = compare(Dataset.from_arrays(X, Y), ["ols"], cv=Split(pairs=pairs), test_fraction=0.25)
    assert (found.n_rows, found.test_rows[0]) == (49, 54)


def test_a_test_fraction_beside_listed_forward_folds_takes_the_last_groups_whatever_their_labels():
    pairs = [(np.arange(end), np.arange(end, end + 12)) for end in range(12, 72, 12)]
    cv = Split(pairs=pairs, groups=np.repeat(list("fedcba"), 12))
    assert compare(Dataset.from_arrays(X, Y), ["ols"], cv=cv, test_fraction=0.17).test_rows[0] == 60


def test_a_method_that_predicts_the_mean_has_an_r_squared_of_exactly_0(api):
    for seed in range(5):
        noise = np.random.default_rng(seed).normal(size=72) + 7
        assert api.fit("lasso", x=X, y=noise, penalty=1e9)["fits"][0]["r_squared"] == 0
        for entry in api.fit("compare", x=X, y=noise, test_fraction=0.2)["methods"]:
            if entry.get("components") == 0:
                assert entry["cv_r_squared"] == entry["test_r_squared"] == 0
