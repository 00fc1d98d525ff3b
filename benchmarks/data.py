"""Data to time fits on. Each function returns X and Y, with one column a response.

Independent random columns are the easy case, and not what ridge, PCR and PLS are for, so two kinds here are collinear.
"""

import math
from itertools import combinations

import numpy as np
import pandas as pd


def spectra(rows, features, responses=1, noise=7e-6):
    """Like near-infrared absorbances: a drifting baseline, and overlapping bands that get weaker as they get narrower.

    At the default noise and 240 × 100, X′X has a condition number near 1e13, as spectra of meat have.
    """
    rng, bands = np.random.default_rng(rows + features), 40
    widths, strengths = np.geomspace(0.4, 0.02, bands)[:, None], np.geomspace(0.1, 1e-4, bands)
    shapes = np.exp(-(((np.linspace(0, 1, features) - rng.random((bands, 1))) / widths) ** 2))
    amounts = rng.normal(size=(rows, bands))
    x = rng.normal(3, 0.5, (rows, 1)) + amounts * strengths @ shapes + rng.normal(0, noise, (rows, features))
    return x.round(7), amounts[:, :8] @ rng.normal(size=(8, responses)) + rng.normal(0, 0.3, (rows, responses))


def noisy_spectra(rows, features, responses=1):
    """As spectra of petrol are."""
    return spectra(rows, features, responses, noise=1e-2)


def polynomial_terms(rows, features, responses=1):
    """Like a survey's columns with their squares, cubes and products: skewed amounts, and shares that add up to 1."""
    rng, count = np.random.default_rng(rows + features), 4
    while 3 * count + math.comb(count, 2) < features:
        count += 1
    hidden = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, count)) / 3 + rng.normal(size=(rows, count)) * 0.6
    amounts, parts = np.split(np.exp(hidden * rng.uniform(0.2, 0.9, count)), [-max(count // 4, 3)], axis=1)
    shares = parts / parts.sum(axis=1, keepdims=True)
    x = np.hstack([(amounts * 10 ** rng.uniform(1, 3.5, amounts.shape[1])).round(), shares.round(3)])
    signal = hidden @ rng.normal(size=(count, responses)) / np.sqrt(count)
    return _terms(x)[:, :features], signal + rng.normal(0, 0.8, (rows, responses))


def independent(rows, features, responses=1):
    """Eight common factors under as much independent noise: well conditioned."""
    rng = np.random.default_rng(rows + features)
    x = rng.normal(size=(rows, 8)) @ rng.normal(size=(8, features)) / 2 + rng.normal(size=(rows, features))
    y = x @ rng.normal(size=(features, responses)) / np.sqrt(features) + rng.normal(size=(rows, responses))
    return x.round(5) if x.size > 4e6 else x, y  # rounded to stay within the body limit


def panel(rows, years=12, features=4):
    """An unbalanced panel, sorted by firm, whose features move with both the firms' and the years' effects."""
    rng, firms = np.random.default_rng(rows), round(rows / years / 0.85)
    firm, year = np.divmod(np.sort(rng.choice(firms * years, rows, replace=False)), years)
    effects = rng.normal(size=firms)[firm] + rng.normal(size=years)[year]
    x = rng.normal(size=(rows, features)) + effects[:, None]
    y = x.sum(axis=1, keepdims=True) + (effects + rng.normal(size=rows))[:, None]
    return as_frame(x, y).assign(firm=10_001 + firm, year=2001 + year)


def from_file(path, target, rows=None, expand=False, leave_out=()):
    """A CSV file's numeric columns, from a random choice of `rows`; with `expand`, their polynomial terms."""
    table = pd.read_csv(path).select_dtypes("number").drop(columns=list(leave_out)).dropna()
    table = table.sample(rows, random_state=0) if rows else table
    x = table.drop(columns=target).to_numpy(float)
    return _terms(x) if expand else x, table[[target]].to_numpy(float)


def as_frame(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(y=y[:, 0])


def _terms(x):
    return np.column_stack([x, x**2, x**3, *(first * second for first, second in combinations(x.T, 2))])
