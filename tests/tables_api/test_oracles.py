"""Where an oracle or the simulation shares a formula with the service, the formula is checked from first principles."""

import math

import numpy as np
import pytest
from numpy.polynomial import chebyshev
from scipy import linalg, stats
from statsmodels.tsa.stattools import adfuller, coint

from benchmarks import simulate_dickey_fuller as simulation
from tables_api.core.distributions import critical_value, p_value
from tests.oracles import distributions


@pytest.mark.parametrize(("d", "n", "k"), [(1.1, 12, 2), (0.0251, 20, 8), (2.9, 9, 1)])
def test_the_durbin_watson_oracle_agrees_with_imhof(d, n, k):
    weights = distributions.durbin_watson_weights("lower", d, "lower", n, k)
    assert distributions.negative_sum(weights) == pytest.approx(distributions.imhof(weights), rel=1e-12, abs=0)


@pytest.mark.parametrize(("f", "restrictions", "trim"), [(4, 2, 0.15), (3, 6, 0.4)])
def test_qlr_solves_its_diffusion_equation(f, restrictions, trim):
    """u(x, t), the chance of staying below z from x, has u_t = x·u″ + (b − x)·u′, and is 0 at z."""
    b, z, size = restrictions / 2, restrictions * f / 2, 30
    nodes = chebyshev.chebpts2(size)
    x, to_series = z * (1 + nodes) / 2, np.linalg.inv(chebyshev.chebvander(nodes, size - 1))
    slope = chebyshev.chebval(nodes, chebyshev.chebder(to_series)).T * 2 / z
    generator = x[:, None] * slope @ slope + (b - x)[:, None] * slope
    stays = np.append(linalg.expm(generator[:-1, :-1] * 2 * math.log(1 / trim - 1)).sum(axis=1), 0)
    chance = chebyshev.chebval(1, chebyshev.chebint(to_series @ (stays * stats.gamma.pdf(x, b)), lbnd=-1)) * z / 2
    assert p_value("qlr", f, restrictions=restrictions, trim=trim).p == pytest.approx(1 - chance, rel=1e-9)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("trend", "code"), [("none", "n"), ("constant", "c"), ("linear", "ct")])
def test_the_simulated_statistics_are_those_of_statsmodels(trend, code):
    n, walks = 20, np.random.default_rng(0).normal(size=(21, 6)).cumsum(axis=0)
    series = np.column_stack([np.ones(n + 1), np.arange(n + 1), walks])
    steps = np.diff(series, axis=0)
    sums = [each[..., None] for each in (series.T @ series, steps.T @ steps, series[0], series[-1])]
    ours = [simulation.dickey_fuller(*sums, n, simulation.TRENDS[trend])]
    ours += simulation.engle_granger(*sums, n, simulation.TRENDS[trend])
    theirs = [adfuller(walks[:, 0], 0, code, None)[0]]
    theirs += [coint(walks[:, last], walks[:, :last], code, maxlag=0, autolag=None)[0] for last in range(1, 6)]
    assert np.ravel(ours) == pytest.approx(theirs, rel=1e-9)


def test_dickey_fuller_levels_hold_in_a_fresh_simulation():
    """MacKinnon's values leave out the upper levels, and cointegration with no constant."""
    rng, trends, alpha = np.random.default_rng(1), tuple(simulation.TRENDS), np.array([0.03, 0.3, 0.6, 0.95])
    drawn = np.concatenate([simulation.statistics(rng, trends)[0] for _ in range(10)], axis=-1)
    for trend, of_trend in zip(trends, drawn, strict=True):
        values = critical_value("dickey-fuller", alpha, n=20, trend=trend, variables=np.arange(1, 7)[:, None]).value
        shares = (of_trend[:, None] < values[..., None]).mean(axis=-1)
        assert (np.abs(shares - alpha) < 4 * np.sqrt(alpha * (1 - alpha) / drawn.shape[-1])).all()
