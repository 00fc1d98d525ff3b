"""How often 95% prediction intervals cover new rows, and how often `outside` flags rows like the training rows."""

import argparse

import numpy as np

from regression_api.core import lasso, ols, pcr, pls, ridge
from regression_api.core.dataset import Dataset

METHODS = {"OLS": ols, "ridge": ridge, "lasso": lasso, "PCR": pcr, "PLS": pls}
SHAPES = [(300, 10), (50, 15), (60, 200), (30, 400)]
NEW_ROWS = 200


def draw(rng, rows, features):
    """Five factors and noise make the features, and the factors and noise make the response."""
    factors = rng.normal(size=(rows, 5))
    x = factors @ rng.normal(size=(5, features)) + 0.5 * rng.normal(size=(rows, features))
    return x, factors @ rng.normal(size=5) + 0.5 * rng.normal(size=rows)


def rates(method, rows, features, trials):
    """The shares of new rows that are covered, and that are flagged, over fresh training sets."""
    rng, found = np.random.default_rng(rows), []
    for _ in range(trials):
        x, y = draw(rng, rows + NEW_ROWS, features)
        new = method.fit(Dataset.from_arrays(x[:rows], y[:rows]), uncertainty=True).model.assess(x[rows:])
        found.append([((new.lower[:, 0] <= y[rows:]) & (y[rows:] <= new.upper[:, 0])).mean(), new.outside.mean()])
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    print(f"| Training rows × features | {' | '.join(METHODS)} |\n|---|{'--:|' * len(METHODS)}")
    for rows, features in SHAPES:
        cells = [
            ""
            if method is ols and features >= rows
            else "{:.1%}; {:.1%}".format(*rates(method, rows, features, trials))
            for method in METHODS.values()
        ]
        print(f"| {rows} × {features} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
