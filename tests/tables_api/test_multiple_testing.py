from fractions import Fraction
from typing import get_args
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from tables_api.core.multiple_testing.adjustment import FixedMethod, Method, adjust, thresholds

STATSMODELS = {
    "bonferroni": "bonferroni",
    "sidak": "sidak",
    "holm": "holm",
    "hochberg": "simes-hochberg",
    "hommel": "hommel",
    "bh": "fdr_bh",
    "by": "fdr_by",
    "bky": "fdr_tsbky",
}
p_values = st.lists(
    st.floats(1e-300, 1) | st.floats(1e-5, 0.1) | st.sampled_from([0, 0.013, 0.5, 1]), min_size=1, max_size=40
)


@pytest.mark.parametrize("method", STATSMODELS)
@pytest.mark.filterwarnings("ignore:divide by zero")
@given(p=p_values, unsent=st.integers(0, 10))
def test_equals_statsmodels_with_the_unsent_as_ones(method, p, unsent):
    with mock.patch("gc.collect"):  # statsmodels' Holm calls it, which takes far longer than the test
        expected = multipletests(p + [1] * unsent, 0.0537, STATSMODELS[method])[1][: len(p)]
    assert_allclose(adjust(method, p, 0.0537, len(p) + unsent).adjusted, expected, rtol=1e-12)


@pytest.mark.parametrize("method", get_args(Method))
@given(p=p_values)
def test_the_threshold_separates_the_rejected(method, p):
    result = adjust(method, p, 0.0537)
    assert (result.rejected == (result.adjusted <= 0.0537)).all()
    assert (result.rejected == (np.array(p) <= result.p_threshold * (1 + 1e-15))).all()


@pytest.mark.parametrize("method", get_args(FixedMethod))
def test_p_values_on_the_published_thresholds_are_rejected(method):
    for tests in range(1, 120):
        on_the_line = thresholds(method, tests, np.arange(1, tests + 1))
        assert adjust(method, on_the_line).rejected.all()
        assert not adjust(method, on_the_line * (1 + 1e-12)).rejected.any()


@pytest.mark.parametrize("method", get_args(Method))
def test_a_missing_p_value_is_no_test(method):
    whole = adjust(method, [0.04, 0.001, 0.7])
    masked = np.ma.masked_equal([0.04, 0, 0.001, 0, 0.7], 0)
    for p in ([0.04, None, 0.001, np.nan, 0.7], pd.Series([0.04, None, 0.001, None, 0.7], dtype="Float64"), masked):
        result = adjust(method.upper(), p)
        assert (result.n_tests, result.p_threshold) == (3, whole.p_threshold)
        assert result.adjusted[::2].tolist() == whole.adjusted.tolist()
        assert np.isnan(result.adjusted[1::2]).all()
        assert not result.rejected[1::2].any()


def test_decimal_ties_are_rejected():
    for tests in (10, 20, 50, 100):
        for rank in range(1, tests):
            p = float(Fraction(rank, 20 * tests))
            assert adjust("bh", [p] * rank + [0.9] * (tests - rank)).rejected.sum() == rank


def test_storey_scales_bh_but_leaves_large_p_values():
    result = adjust("storey", [0.001] * 9 + [0.6])
    assert result.pi0 == 0.4
    assert_allclose(result.adjusted, [0.001 * 10 / 9 * 0.4] * 9 + [0.6])


@pytest.mark.parametrize("method", get_args(Method))
def test_a_huge_number_of_tests_needs_no_memory(method):
    assert adjust(method, [1e-20, 0.5], tests=10**15).rejected.tolist() == [True, False]


def test_hommel_on_a_long_convex_list():
    p = np.linspace(0, 1, 1500) ** 4
    assert_allclose(adjust("hommel", p).adjusted, multipletests(p, method="hommel")[1], rtol=1e-12)
