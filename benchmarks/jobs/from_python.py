"""`import statbook` on pandas frames, beside the libraries on the same frames."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats import power
from statsmodels.stats.multitest import multipletests

import statbook
from benchmarks import distributions
from benchmarks.baseline import libraries
from benchmarks.data import as_frame, panel, polynomial_terms
from benchmarks.jobs import Job, generated


def on_frames(name, source, calls, results=None):
    """`calls` takes the features' frame and the response's series, and returns our call and the library's."""

    def prepare(_):
        frame = as_frame(*source.make())
        return calls(frame.drop(columns="y"), frame.y)

    return Job("Python", f"{name}, {source.name}", prepare, results, source.tolerance)


def fit(name, source, ours, theirs, results=None):
    return on_frames(name, source, lambda x, y: (partial(ours.fit, x, y), partial(theirs, x, y)), results)


def on_arrays(function, *settings):
    """Adapt one of the baseline's functions to frames. A setting that is a function is called with the features."""

    def call(x, y):
        x = x.to_numpy()
        return function(x, y.to_numpy()[:, None], *(each(x) if callable(each) else each for each in settings))

    return call


def ridge_pipeline(x, y):
    return make_pipeline(StandardScaler(), Ridge(2 * len(x) / (len(x) - 1))).fit(x, y)


def pcr_pipeline(x, y):
    return make_pipeline(StandardScaler(), libraries.quickest_pca(x, 5), LinearRegression()).fit(x, y)


def pca_pipeline(x, _):
    return make_pipeline(StandardScaler(), libraries.quickest_pca(x, 5)).fit(x)


def predictions(rows):
    def calls(x, y):
        fits = statbook.Ridge(penalty=2).fit(x, y), ridge_pipeline(x, y)
        return [partial(each.predict, x[:rows]) for each in fits]

    return calls


def comparison(x, y):
    return partial(statbook.compare, x, y), partial(on_arrays(libraries.compare, libraries.splits_of), x, y)


def slopes(ours, theirs):
    return ours.coef_, theirs[0]


def slopes_of_pipeline(ours, theirs):
    found = theirs[-1].coef_ if len(theirs) == 2 else theirs[-1].coef_ @ theirs[1].components_
    return ours.coef_, found / theirs[0].scale_


def standard_errors(ours, theirs):
    return ours.coef_table()["std_error"], theirs[0]


def held_out_errors(ours, theirs):
    return ours.result_.cv.mse[1:], theirs[0]


def both(ours, theirs):
    return ours, theirs


def fixed_jobs():
    small, large = generated(polynomial_terms, 90, 14), generated(polynomial_terms, 20_000, 130)
    for source in (small, large):
        # On the large table statsmodels' pseudo-inverse drops directions that the columns do have, so it disagrees.
        results = standard_errors if source is small else None
        yield fit("OLS, hc1", source, statbook.OLS(se_type="hc1"), partial(libraries.ols, se_type="hc1"), results)
        yield fit("OLS (LinearRegression has no inference)", source, statbook.OLS(), LinearRegression().fit)
        yield fit("Ridge, fixed", source, statbook.Ridge(penalty=2), ridge_pipeline, slopes_of_pipeline)
        yield fit("Lasso, fixed", source, statbook.Lasso(penalty=20), on_arrays(libraries.lasso, 20), slopes)
        yield fit("PCR, fixed", source, statbook.PCR(components=5), pcr_pipeline, slopes_of_pipeline)
        yield fit("PCA", source, statbook.PCA(components=5), pca_pipeline)
    yield fit("PLS, fixed (scikit-learn)", small, statbook.PLS(components=5), PLSRegression(5).fit)
    yield fit("PLS, fixed (ikpls)", large, statbook.PLS(components=5), on_arrays(libraries.pls, 5), slopes)
    yield on_frames("predict one row", small, predictions(1), both)
    yield on_frames("predict every row", large, predictions(20_000), both)
    for source, most in ((small, 14), (large, 20)):
        theirs = on_arrays(libraries.tuned_pls, most, libraries.splits_of)
        yield fit("PLS, tuned", source, statbook.PLS(max_components=most), theirs, held_out_errors)
    for source in (generated(polynomial_terms, 120, 25), generated(polynomial_terms, 1500, 150)):
        yield on_frames("compare", source, comparison)


def absorbing(rows, names, _):
    frame, effects = panel(rows), ["firm", "year"]
    frame = frame.assign(firm="F" + frame.firm.astype(str)) if names else frame
    ours = partial(statbook.OLS(absorb=effects, cluster_column="firm").fit, frame.drop(columns="y"), frame.y)
    return ours, partial(libraries.absorbed, frame, effects)


def dated_pls(x, y):
    ours = partial(statbook.PLS(max_components=20).fit, x.assign(day=pd.date_range("1990-01", periods=len(x))), y)
    return ours, partial(on_arrays(libraries.tuned_pls, 20, partial(libraries.splits_of, method="forward")), x, y)


def time_jobs():
    for rows, names in ((30_000, False), (800_000, False), (800_000, True)):
        name = f"OLS, two absorbed effects, {rows:,} rows" + ", firms as text" * names
        yield Job("Python", name, partial(absorbing, rows, names), standard_errors)
    yield on_frames("PLS, tuned forward, dated", generated(polynomial_terms, 4000, 70), dated_pls, held_out_errors)


def tuned_jobs(sources):
    folds = libraries.splits_of
    for source in sources:
        yield fit("Ridge, tuned (RidgeCV scales once)", source, statbook.Ridge(), on_arrays(libraries.ridge))
        yield fit("Lasso, tuned", source, statbook.Lasso(), on_arrays(libraries.lasso, None, folds))
        for name, theirs in (("PCR", libraries.tuned_pcr), ("PLS", libraries.tuned_pls)):
            ours = getattr(statbook, name)(max_components=20)
            yield fit(f"{name}, tuned", source, ours, on_arrays(theirs, 20, folds), held_out_errors)


def adjustments(count, _):
    p = np.random.default_rng(0).random(count) ** 2
    return lambda: statbook.adjust("bh", p).adjusted, lambda: multipletests(p, method="fdr_bh")[1]


def table_jobs():
    for name, *calls in distributions.JOBS:
        yield Job("Python", f"distributions, {name}", lambda _, calls=calls: list(filter(None, calls)), uses_blas=False)
    for count in (20, 1_000_000):
        yield Job("Python", f"adjust, bh, {count:,} tests", partial(adjustments, count), both)


def planning_jobs():
    usual = {"alpha": 0.05, "power": 0.8}
    for test, options, theirs in (
        ("two-sample-t", {"effect": 0.35}, partial(power.TTestIndPower().solve_power, 0.35)),
        ("anova", {"effect": 0.15, "groups": 5}, partial(power.FTestAnovaPower().solve_power, 0.15, k_groups=5)),
        ("chi2", {"effect": 0.1, "df": 6}, partial(power.GofChisquarePower().solve_power, 0.1, n_bins=7)),
    ):
        calls = partial(statbook.power, test, **options, **usual), partial(theirs, **usual)
        yield Job("Python", f"a sample size, {test}", lambda _, calls=calls: calls, uses_blas=False)
    for boundary in ("pocock", "obrien-fleming-spending"):
        call = partial(statbook.sequential, boundary, 20)
        yield Job("Python", f"twenty looks, {boundary}", lambda _, call=call: [call], uses_blas=False)


def jobs(tuned_sources):
    return [*table_jobs(), *planning_jobs(), *fixed_jobs(), *time_jobs(), *tuned_jobs(tuned_sources)]
