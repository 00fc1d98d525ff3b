import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.oracles.regression import generate
from tests.regression_api.calls import codes, estimates

X, Y = generate(60, 5, noise=3)
Y = Y[:, 0]


def test_each_method_is_its_own_fit_of_the_training_rows(api):
    options = {"cv": {"folds": 4}, "transforms": [{"kind": "polynomial"}]}
    result = api.fit("compare", x=X, y=Y, test_rows=list(range(45, 60)), **options)
    assert [entry["method"] for entry in result["methods"]] == ["mean", "ols", "ridge", "lasso", "pcr", "pls"]
    assert result["best"] == min(result["methods"], key=lambda entry: entry["cv_rmse"])["method"]
    assert result["methods"][0]["test_rmse"] == pytest.approx(np.mean((Y[45:] - Y[:45].mean()) ** 2) ** 0.5)
    for entry in result["methods"][1:]:
        alone = api.fit(entry["method"], x=X[:45], y=Y[:45], **options)
        assert_allclose(estimates(entry), estimates(alone), rtol=1e-8, atol=1e-12)
        assert entry["cv_rmse"] == pytest.approx(alone["fits"][0]["cv_rmse"])
        scored = api.fit("predict", model=entry["model"], x=X[45:], y=Y[45:])["predictions"][0]
        assert entry["test_rmse"] == pytest.approx(scored["rmse"])


def test_nothing_of_the_test_rows_reaches_a_model(api):
    x = np.column_stack([X, np.arange(60) % 2])
    spoiled_x, spoiled_y = x.copy(), Y.copy()
    spoiled_x[:10], spoiled_y[:10] = 7, 0
    options = {"test_rows": list(range(10)), "transforms": [{"kind": "polynomial"}], "methods": ["ridge", "pls"]}
    first, second = api.fit("compare", x=x, y=Y, **options), api.fit("compare", x=spoiled_x, y=spoiled_y, **options)
    assert [entry["model"] for entry in first["methods"]] == [entry["model"] for entry in second["methods"]]


def test_a_fraction_respects_groups_time_and_replicates(api):
    def tested(x=X, y=Y, **cv):
        fields = {"cv": cv} if cv else {}
        return api.fit("compare", x=x, y=y, methods=["mean"], test_fraction=0.25, **fields)

    groups = np.arange(60) % 12
    assert len(tested()["test_rows"]) == 15
    assert tested()["test_rows"] != tested(seed=1)["test_rows"]
    assert len(set(groups[tested(method="groups", groups=groups)["test_rows"]])) == 3
    assert set(groups[tested(method="forward", groups=groups)["test_rows"]]) == {9, 10, 11}
    assert tested(method="forward", gap=2)["n_rows"] == 43
    assert len(set(groups[tested(X[groups] + 1e-3 * X[::-1], Y[groups])["test_rows"]])) == 3


def test_a_method_that_the_data_do_not_allow_is_skipped(api):
    x, y = generate(12, 30)
    result = api.fit("compare", x=x, y_matrix=y, methods=["pls", "ols", "mean"])
    assert [entry["method"] for entry in result["methods"]] == ["pls", "mean"]
    assert [(each["method"], "12 rows" in each["reason"]) for each in result["skipped"]] == [("ols", True)]
    assert "one response" in api.refused_fit("compare", x=x, y_matrix=x[:, :2])["detail"]


def test_test_rows_that_part_replicates_are_flagged(api):
    sample = np.arange(60) // 3
    for rows, flagged in (([0, 3, 6], True), ([0, 1, 2], False)):
        result = api.fit("compare", x=X[sample] + 1e-3 * X, y=Y[sample], methods=["ridge"], test_rows=rows)
        assert ("test_rows_related" in codes(result)) == flagged
