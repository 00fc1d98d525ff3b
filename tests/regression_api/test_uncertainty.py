import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA

from benchmarks import coverage
from regression_api.core import ols
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from tests.oracles.regression import generate
from tests.regression_api.calls import TUNED, codes, fixed


def fit_and_predict(api, method, x, y, rows, **options):
    fit = api.fit(method, x=x[:rows], y_matrix=y[:rows], include=["uncertainty"], **options)
    return fit, api.fit("predict", model=fit["model"], x=x[rows:], level=0.8)


def standardised(x, rows, standardize=True):
    z = (x - x[:rows].mean(axis=0)) / (x[:rows].std(axis=0, ddof=1) if standardize else 1)
    return z[:rows], z[rows:]


@pytest.mark.parametrize("intercept", [True, False])
def test_least_squares_intervals_equal_statsmodels(api, intercept):
    x, y = generate(30, 4)
    prediction = fit_and_predict(api, "ols", x, y, 20, intercept=intercept)[1]["predictions"][0]
    x = sm.add_constant(x) if intercept else x
    expected = sm.OLS(y[:20], x[:20]).fit().get_prediction(x[20:]).conf_int(obs=True, alpha=0.2)
    assert_allclose([prediction["lower"], prediction["upper"]], expected.T)


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("features", [5, 40])
@pytest.mark.parametrize("standardize", [True, False])
def test_penalised_leverage_and_intervals(api, method, features, standardize):
    x, y = generate(30, features)
    fit, new = fit_and_predict(api, method, x, y, 20, penalty=30, standardize=standardize)
    used = np.flatnonzero(fit["model"]["equations"][0]["coefficients"])
    z, z_new = standardised(x[:, used], 20, standardize)
    inverse = np.linalg.inv(z.T @ z + 30 * (method == "ridge") * np.eye(len(used)))
    leverage = 1 / 20 + np.einsum("ij,jk,ik->i", z_new, inverse, z_new)
    t = stats.t.ppf(0.9, max(19 - fit.get("effective_df", len(used)), 1))
    assert_allclose(new["leverage"], leverage)
    prediction = new["predictions"][0]
    assert_allclose(
        np.subtract(prediction["upper"], prediction["values"]), t * fit["fits"][0]["cv_rmse"] * np.sqrt(1 + leverage)
    )


@pytest.mark.parametrize(("method", "peer"), [("pcr", PCA(3)), ("pls", PLSRegression(3, scale=False))])
@pytest.mark.parametrize("standardize", [True, False])
def test_t2_and_q_equal_scikit_learns(api, method, peer, standardize):
    x, y = generate(30, 25)
    new = fit_and_predict(api, method, x, y, 20, components=3, standardize=standardize)[1]
    z, z_new = standardised(x, 20, standardize)
    scores = peer.fit(z, y[:20]).transform(z_new)
    assert_allclose(new["t2"], (scores**2 / peer.transform(z).var(axis=0, ddof=1)).sum(axis=1))
    assert_allclose(new["q"], ((z_new - peer.inverse_transform(scores)) ** 2).sum(axis=1))


@pytest.mark.parametrize("method", ["ols", *TUNED])
def test_a_row_that_breaks_the_features_pattern_is_outside(api, method):
    x, y = coverage.draw(np.random.default_rng(0), 82, 20)
    x[80], x[81] = x[:80].mean(axis=0), 1.5 * x[81, ::-1]
    new = fit_and_predict(api, method, x, y[:, None], 80, **fixed(method, components=5))[1]
    assert (new["outside"], codes(new)) == ([False, True], ["outside_rows"])


@pytest.mark.parametrize(("method", "shape"), [("OLS", (300, 10)), ("ridge", (60, 200)), ("PLS", (30, 400))])
def test_intervals_cover_and_like_rows_are_seldom_flagged(method, shape):
    covered, flagged = coverage.rates(coverage.METHODS[method], *shape, trials=12)
    assert 0.92 < covered < 0.99
    assert 0.001 < flagged < 0.03


@pytest.mark.parametrize(("method", "setting"), [("pls", {"components": 0}), ("lasso", {"penalty": 1e9})])
def test_the_mean_alone_has_an_interval(api, method, setting):
    assert fit_and_predict(api, method, *generate(21, 3), 20, **setting)[1]["leverage"] == [1 / 20]


def test_a_level_needs_a_model_that_can_honour_it(api):
    x, y = generate(20, 3)
    model = api.fit("pls", x=x, y_matrix=y, components=2, include=["uncertainty"])["model"]
    model["uncertainty"]["regions"][0]["features"][0] = 3
    assert "as it was returned" in api.refused_fit("predict", model=model, x=x)["detail"]
    del model["uncertainty"]
    assert "uncertainty" in api.refused_fit("predict", model=model, x=x, level=0.9)["detail"]


@pytest.mark.parametrize("method", ["ridge", "pcr", "pls"])
def test_one_gross_training_row_does_not_blind_the_flag(api, method):
    x, y = coverage.draw(np.random.default_rng(0), 52, 60)
    x[5] = 10 * x[5, ::-1]
    x[50], x[51] = np.median(x[:50], axis=0), 3 * np.roll(x[51], 7)
    assert fit_and_predict(api, method, x, y[:, None], 50, **fixed(method, components=6))[1]["outside"] == [False, True]


def test_the_limit_on_leverage_comes_from_held_out_rows_brought_to_the_whole_sample_s_size():
    x = np.random.default_rng(0).normal(size=(300, 3))
    groups, held_out = np.arange(300) % 3, np.empty(300)
    for group in range(3):
        training, held = x[groups != group], x[groups == group] - x[groups != group].mean(axis=0)
        inverse = np.linalg.inv(np.cov(training.T) * (len(training) - 1))
        held_out[groups == group] = np.einsum("ij,jk,ik->i", held, inverse, held) * len(training) / 300
    fit = ols.fit(
        Dataset.from_arrays(x, x.sum(axis=1) + x[::-1, 0]), cv=Split("groups", groups=groups), uncertainty=True
    )
    assert fit.model.uncertainty.regions[0].leverage_limit == pytest.approx(np.sort(held_out)[297])
