"""What the rows' order in time means for least squares: the lags of `hac` errors, and serial correlation."""

import math

import numpy as np

from regression_api.core.algebra.numerics import length_of
from regression_api.core.dataset import Dataset, Factor
from regression_api.core.fitting.setup import Setup
from regression_api.core.folds.evidence import is_clear
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.times import share_one_way

Rows = Indices | slice


def periods_for_lags(data: Dataset, lags: int | None) -> tuple[Indices | None, list[Note]]:
    """Return each row's period, or None if lags count rows. Refuse a number of `lags` that the periods can't have."""
    periods, notes = None, []
    if times := data.times:
        if times.doubt:
            raise times.doubt
        periods = times.periods
        # Years that repeat in a sorted table may have their weeks or days in another column.
        if times.are_years and times.n_periods < len(periods) and share_one_way(periods) == 1 and not data.entities:
            message = f"Several rows share each {quote(times.column)}, so lags count rows. That is wrong for a panel."
            remedy = Remedy("Count the lags in years", {"time_column": times.column})
            periods, notes = None, [Note("not_in_time_order", message, [remedy])]
    count = data.sample.n if periods is None else int(periods.max()) + 1
    if lags is None or lags >= count:
        usual = _usual_lags(count)
        cause = "Newey and West's errors need a number of lags"
        cause += "" if lags is None else f" that is less than the {count} periods, and lags is {lags}"
        detail = f"{cause}. Stock and Watson's rule, 0.75·n^(1/3) − 1 rounded up, gives {usual}."
        raise InputError(detail, "lags", remedies=[Remedy(f"Set lags to {usual}", {"lags": usual})])
    return periods, notes


def successive_rows(data: Dataset) -> tuple[Rows, Rows] | None:
    """Pair each row with its entity's next in time, as the earlier rows and the later. None if that is not known."""
    times, entities = data.times, data.entities
    if data.block_of_row is not None or (times and times.doubt):
        return None
    if entities:
        order = np.lexsort((times.periods, entities.codes) if times else (entities.codes,))
        goes_on = np.diff(entities.codes[order]) == 0
        return (order[:-1][goes_on], order[1:][goes_on]) if goes_on.any() else None
    # Where rows share their dates, only their own order says which follows which, as in a panel sorted by entity.
    if times is None or (times.n_periods < data.sample.n and times.runs_one_way):
        return slice(None, -1), slice(1, None)
    order = np.argsort(times.periods, kind="stable")
    return order[:-1], order[1:]


def durbin_watson(residuals: Floats, pairs: tuple[Rows, Rows] | None) -> float:
    if pairs is None:
        return math.nan
    return (length_of(residuals[pairs[1]] - residuals[pairs[0]]) / length_of(residuals)) ** 2


def notes_on_correlation(setup: Setup, target: int, residuals: Floats, pairs: tuple[Rows, Rows] | None) -> list[Note]:
    """Warn if residuals that are close in time are clearly correlated, for errors that take them to be independent."""
    if pairs is None:
        return []
    data, times = setup.data, setup.data.times
    lags = max(_usual_lags(times.n_periods if times else data.sample.n), 1)
    remedy = Remedy(f"Allow for correlation up to {lags} periods apart", {"se_type": "hac", "lags": lags})
    effects = [*data.absorbed, *data.categories_as_factors]
    if correlation := _clear_correlation(residuals, pairs, effects):
        if data.entities:
            by_entity = {"se_type": "cluster", "cluster_column": data.entities.column}
            remedy = Remedy(f"Cluster the errors by {quote(data.entities.column)}", by_entity)
    elif times and 1 < times.n_periods < data.sample.n:  # a panel's entities may share each period's shock
        order = np.argsort(times.periods, kind="stable")
        correlation = _clear_correlation(residuals, (order[:-1], order[1:]), effects)
    if not correlation:
        return []
    finding = f"residuals of {quote(data.target_names[target])} have a correlation of {correlation:.2f}"
    if times or setup.split.method == "forward":
        advice = "If the series wander or trend, no standard error can mend that: fit their changes instead."
        message = f"Close in time, the {finding}, so the standard errors and p-values are wrong. {advice}"
        return [Note("serial_correlation", message, [remedy])]
    if share_one_way(setup.design.y[:, target]) == 1:  # residuals rise with the response by which rows were sorted
        return []
    message = f"From row to row, the {finding}. If the rows are a series, the standard errors and p-values are wrong."
    return [Note("dependent_rows", message, [remedy])]


def _clear_correlation(residuals: Floats, pairs: tuple[Rows, Rows], effects: list[Factor]) -> float | None:
    unit = length_of(residuals)
    earlier, later = residuals[pairs[0]] / unit, residuals[pairs[1]] / unit
    correlation = float(earlier @ later) / (math.sqrt((earlier @ earlier) * (later @ later)) or 1)
    beyond_the_effects = correlation - sum(_induced_correlation(each.codes, pairs) for each in effects)
    return beyond_the_effects if is_clear(beyond_the_effects, len(earlier)) else None


def _induced_correlation(level_of_row: Indices, pairs: tuple[Rows, Rows]) -> float:
    """A level's m residuals sum to 0, so even with independent errors any two have a correlation of −1/(m − 1)."""
    earlier, later = level_of_row[pairs[0]], level_of_row[pairs[1]]
    leverage = 1 / np.bincount(level_of_row)[earlier]
    return -float(leverage[earlier == later].sum() / ((1 - leverage).sum() or 1))


def _usual_lags(periods: int) -> int:
    return math.ceil(0.75 * periods ** (1 / 3)) - 1
