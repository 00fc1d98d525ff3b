"""The control limits on a new row's leverage, or Hotelling's T², and on its squared residual Q (Jackson 1991).

The limits are cross-validated: each row's distances are from a fit that left it out. A row is nearer to a fit that has
seen it, above all in wide data, so the usual in-sample limits would be too low.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regression_api.core.algebra.design import Design
from regression_api.core.fitting.fit import Fit
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds import Split
from regression_api.core.folds.assignment import deal, make_folds
from regression_api.core.folds.training_sets import Folds
from regression_api.core.tuning.cross_validation import Validator
from regression_api.core.uncertainty import Distances, Region, Uncertainty
from statbook_kit.arrays import Floats, Indices

FALSE_ALARMS = 0.01
_GROSS_OUTLIER = 2  # times the limit that the nearer rows set
_FEWEST_DF = 10  # or a few rows would set no limit to speak of
_ROUNDING = 1e-16  # of a row's squared length: a smaller Q is no distance at all


@dataclass(frozen=True)
class Calibration:
    """A region with its limits, and each training row's distances from the fold that left it out."""

    region: Region
    held_out: Distances


def region_along(design: Design, rotations: Floats, score_squares: Floats, loadings: Floats | None = None) -> Region:
    """Make the region that these components of the design's X describe."""
    features = design.features
    scale = features.scale / design.unit
    return Region(design.kept, features.centre, scale, rotations, score_squares * design.unit**2, loadings)


def principal_region(design: Design, components: int | None = None, penalty: float = 0.0) -> Region:
    """Make the region along the leading principal components or, by default, all of them."""
    spectrum = design.spectrum
    region = region_along(design, spectrum.directions.T[:components], spectrum.values[:components] ** 2)
    beyond = penalty if penalty and spectrum.rank < design.p else None
    return replace(region, score_squares=region.score_squares + penalty, penalty=beyond)


def subset_region(design: Design, features: Indices) -> Region:
    """Make the region of only some of the sample's features."""
    columns = np.append(features, design.sample.n_features)  # a design needs a response
    region = principal_region(Design(design.sample.of_columns(columns, len(features)), design.standardize))
    return replace(region, features=features[region.features])


def calibrate(
    setup: Setup, region_of: Callable[[Design], Region], with_q: bool = False, rate: float = FALSE_ALARMS
) -> Calibration:
    """Make the design's region, with limits that flag about `rate` of new rows that are like the training rows."""
    design, folds, rows = setup.design, _folds(setup), setup.data.sample.rows
    leverage, q = np.empty((2, design.n))
    for fold, training in Validator(design, folds).training_designs(list(range(len(folds.held)))):
        held = folds.held[fold]
        leverage[held], q[held] = region_of(training).distances(rows[held])
        leverage[held] *= training.n / design.n  # the mean leverage is k/n, and the fold's n is smaller
    region = replace(region_of(design), leverage_limit=_limit(leverage, rate / 2 if with_q else rate))
    if with_q:
        rounding = _ROUNDING * design.features.squares.sum() * design.unit**2 / design.n
        region = replace(region, q_limit=max(_limit(q, rate / 2), rounding))
    return Calibration(region, Distances(leverage, q))


def with_uncertainty(
    fit: Fit, setup: Setup, found: Sequence[Calibration], used_df: Floats | float, error_sd: Floats | None = None
) -> Fit:
    """Add to the fit's model what intervals and flags need.

    `used_df` is what the fit spent beside the intercept. `error_sd` defaults to the held-out error.
    """
    design, error_sd = setup.design, fit.cv_rmse if error_sd is None else error_sd
    assert error_sd is not None
    df = np.maximum(np.full(design.q, float(design.divisor)) - used_df, 1)
    uncertainty = Uncertainty(design.n, design.intercept, error_sd, df, [each.region for each in found])
    return replace(fit, model=replace(fit.model, uncertainty=uncertainty))


def _folds(setup: Setup) -> Folds:
    """Make at most ten folds, whatever `cv` says, with groups kept whole."""
    groups = setup.scheme.group_of_row
    return make_folds(setup.data, Split()) if groups is None else deal(groups)


def _limit(distances: Floats, rate: float) -> float:
    """Estimate the limit that a new row's distance passes with probability `rate`."""
    distances, count = np.sort(distances), len(distances)
    if count * rate >= 2:  # enough for an order statistic, as in conformal prediction
        return float(distances[math.ceil((count + 1) * (1 - rate)) - 1])
    # Trim up to a tenth as gross outliers, which would mask themselves and every new row like them.
    for kept in range(count - count // 10, count):
        if distances[kept] > _GROSS_OUTLIER * (limit := _chi2_limit(distances[:kept], rate)):
            return limit
    return _chi2_limit(distances, rate)


def _chi2_limit(distances: Floats, rate: float) -> float:
    """Take the quantile of the scaled χ² that has the distances' mean and variance (Box 1954)."""
    mean = float(distances.mean())
    relative_variance = float((distances / mean).var(ddof=1)) if mean else 0.0
    if relative_variance < 1e-12:
        return mean * (1 + 1e-5)
    df, count = 2 / relative_variance, len(distances)
    # Both were estimated, so widen as a t prediction interval does. Excess kurtosis makes the variance less sure.
    df_of_variance = max((count - 1) / (1 + 6 / df), _FEWEST_DF)
    deviations = special.stdtrit(df_of_variance, rate) * math.sqrt(1 + 1 / count)
    return mean / df * float(special.chdtri(df, special.ndtr(deviations)))
