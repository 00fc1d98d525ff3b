import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import KFold

import statbook
from tests.oracles.regression import generate

X, Y = generate(30, 3)


def test_a_loaded_model_does_not_guess_the_order_of_an_array():
    fitted = statbook.OLS(features=[2, 1, 0]).fit(X, Y[:, 0])
    loaded = statbook.from_json(fitted.to_json())
    with pytest.raises(statbook.InputError, match="ambiguous"):
        loaded.predict(X)
    assert_allclose(loaded.predict(pd.DataFrame(X, columns=["x1", "x2", "x3"])), fitted.predict(X))


def test_a_splitter_that_would_ignore_the_groups_is_refused():
    with pytest.raises(statbook.InputError, match="groups"):
        statbook.Ridge(cv=KFold(3)).fit(X, Y[:, 0], groups=[row // 5 for row in range(30)])
