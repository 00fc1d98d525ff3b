import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from statsmodels.stats.outliers_influence import variance_inflation_factor

from tests.oracles.regression import generate
from tests.regression_api.calls import by_target, codes


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("rows", "features"), [(30, 5), (6, 12)])
def test_pca_equals_scikit_learn(api, standardize, rows, features):
    x = generate(rows, features)[0]
    result = api.fit("pca", x=x, components=3, standardize=standardize, include=["scores"])
    scaled = x / x.std(axis=0, ddof=1) if standardize else x
    expected = PCA(5, svd_solver="full").fit(scaled)
    correlations = np.corrcoef(expected.transform(scaled)[:, :3].T, x.T)[:3, 3:]
    assert_allclose(result["eigenvalues"], expected.explained_variance_)
    assert_allclose(result["cumulative"], expected.explained_variance_ratio_.cumsum())
    assert_allclose(result["weights"], expected.components_[:3])
    assert_allclose(result["scores"], expected.transform(scaled)[:, :3])
    assert_allclose(result["loadings"], correlations)
    assert_allclose(result["communalities"], (correlations**2).sum(axis=0))


def test_of_equal_weights_the_first_is_positive(api):
    assert np.all(np.array(api.fit("pca", x=generate(20, 2)[0])["weights"])[:, 0] > 0)


@pytest.mark.parametrize("responses", [1, 3])
def test_pls_factors_equal_scikit_learn(api, responses):
    x, y = generate(30, 6, responses)
    result = api.fit("pls", x=x, y_matrix=y, components=3, include=["scores"])
    expected = PLSRegression(3, tol=1e-28, max_iter=5000).fit(x, y)
    for field, value in (
        ("weights", expected.x_weights_.T),
        ("loadings", expected.x_loadings_.T),
        ("scores", expected.x_scores_),
    ):
        assert_allclose(result[field], value, atol=1e-8)
    shares = np.corrcoef(expected.x_scores_.T, y.T)[:3, 3:] ** 2
    assert_allclose(by_target(result["fits"], "explained_y"), shares, atol=1e-9)
    assert_allclose(result["explained_x"], (np.corrcoef(expected.x_scores_.T, x.T)[:3, 3:] ** 2).mean(axis=1))
    assert_allclose(result["vip"], np.sqrt(6 * expected.x_weights_**2 @ shares.sum(axis=1) / shares.sum()))


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_no_components_predicts_the_mean(api, method):
    x, y = generate(12, 3)
    result = api.fit(method, x=x, y_matrix=y, components=0, include=["fitted", "scores", "plots"])
    assert_allclose(result["fits"][0]["fitted"], y.mean())


def test_pcr_by_variance_warns_when_y_lies_in_what_is_left_out(api):
    x = generate(50, 2)[0] @ [[1, 1], [0, 0.05]]
    scaled = x / x.std(axis=0)
    result = api.fit("pcr", x=x, y=scaled[:, 0] - scaled[:, 1], select="variance")
    assert (result["components"], codes(result)) == (1, ["dropped_components_matter"])
    assert codes(api.fit("pcr", x=x, y=x[:, 0], select="variance")) == []


def test_a_cut_between_equal_components_is_flagged(api):
    assert "tied_components" in codes(
        api.fit("pcr", x=[[1, 1], [1, -1], [-1, 1], [-1, -1]], y=[1, 2, 3, 5], components=1)
    )


def vifs(x):
    return [variance_inflation_factor(np.column_stack([x, np.ones(len(x))]), column) for column in range(x.shape[1])]


def test_collinearity_finds_the_dependencies_and_eliminates_by_refitting(api):
    x = np.random.default_rng(0).normal(size=(60, 7))
    x[:, 2] = x[:, 0] + x[:, 1] + 0.01 * x[:, 2]
    x[:, 5] = x[:, 4] + 0.1 * x[:, 5]
    result = api.fit("collinearity", x=x)
    assert_allclose(result["vif"], vifs(x))
    assert result["condition_number"] == pytest.approx(np.linalg.cond(np.corrcoef(x.T)))
    assert result["severity"] == "severe"
    assert [each["features"] for each in result["dependencies"]] == [["x1", "x2", "x3"], ["x5", "x6"]]
    names, expected = list(result["feature_names"]), []
    while max(now := vifs(x)) > 10:
        expected.append({"feature": names.pop(np.argmax(now)), "vif": pytest.approx(max(now))})
        x = np.delete(x, np.argmax(now), axis=1)
    assert result["elimination"] == expected


def test_exact_dependence_and_constants_have_no_vif(api):
    x = np.random.default_rng(0).normal(size=(20, 5))
    x[:, 3], x[:, 4] = x[:, 0] - x[:, 2], 7
    result = api.fit("collinearity", x=x)
    assert result["vif"] == [None, pytest.approx(vifs(x[:, :3])[1]), None, None, None]
    assert (result["condition_number"], result["mean_vif"]) == (None, None)
    assert result["dependencies"][0]["features"] == ["x1", "x3", "x4"]
    assert result["elimination"] == [{"feature": "x4", "vif": None}]


def test_wide_data_is_eliminated_to_independent_features(api):
    x = generate(8, 30)[0]
    dropped = [int(step["feature"][1:]) - 1 for step in api.fit("collinearity", x=x)["elimination"]]
    assert max(vifs(np.delete(x, dropped, axis=1))) <= 10


def test_mspe(api):
    assert api.ok("/v1/regression/mspe?n=101&k=50&sigma2=3") == {
        "approximate": pytest.approx(3 * 151 / 101),
        "exact_gaussian": 6,
    }
    assert api.refused("/v1/regression/mspe?n=10&k=9")["errors"][0]["parameter"] == "k"


@pytest.mark.parametrize(("condition", "severity"), [(99, "weak"), (101, "strong"), (999, "strong"), (1001, "severe")])
def test_collinearity_is_graded_by_its_condition_number(api, condition, severity):
    r = (condition - 1) / (condition + 1)  # two features have the eigenvalues 1 + r and 1 − r
    block = {"n": 50, "means": [0, 0], "covariance": [[1, r], [r, 1]]}
    answer = api.fit("collinearity", blocks=[block], feature_names=["a", "b"])
    assert (answer["condition_number"], answer["severity"]) == (pytest.approx(condition), severity)
