"""Decides which of a table's columns are features."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from regression_api.core.transforms.spectra import find_spectra
from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.notes import Note
from statbook_kit.reader.columns.kinds import HOLDS_DATES, Verdict, is_only_a_count, verdicts
from statbook_kit.reader.table import Table
from statbook_kit.reader.thresholds import FEW_BESIDE_SPECTRUM

_MOST_NOTES = 20


class Features(NamedTuple):
    columns: Indices  # in their order
    categories: set[int]  # those that become dummy variables


class Choices(NamedTuple):
    """The request's own lists of columns, from which remedies are made."""

    table: Table
    exclude: Sequence[str]
    categorical: Sequence[str]

    def leaving_out(self, columns: Sequence[int]) -> Remedy:
        return _leaving_out([self.table.names[column] for column in columns], self.exclude)

    def as_categories(self, columns: Sequence[int]) -> Remedy:
        names = [self.table.names[column] for column in columns]
        description = f"Treat each value of {quote_all(names, 3)} as a category"
        return Remedy(description, {"categorical": [*self.categorical, *names]})

    def using(self, description: str, columns: Sequence[int]) -> Remedy:
        """Name the features, with a range for each long run, so that a wide table's remedy stays short."""
        features = list[str]()
        for _, run in groupby(enumerate(columns), key=lambda pair: pair[1] - pair[0]):
            names = [self.table.names[column] for _, column in run]
            features += names if len(names) < 20 else [f"{names[0]}:{names[-1]}"]
        return Remedy(description, {"features": features})


def default_features(
    choices: Choices, taken: set[int], forced: set[int], rows: Mask, notes: list[Note], ask: bool, may_be_none: bool
) -> Features:
    """Choose the columns that are not `taken` and can be used, and say in `notes` why any other is left out."""
    table, is_chosen = choices.table, np.ones(len(choices.table.names), dtype=bool)
    found = verdicts(table, rows, lambda column: column not in taken)
    unused = {at: each for at, each in found.items() if each.why_unused and (at not in forced or each.kind == "empty")}
    if len(taken) + len(unused) == len(table.names):
        counts = [column for column, verdict in unused.items() if is_only_a_count(table, column, verdict)]
        unused = {column: verdict for column, verdict in unused.items() if column not in counts[-1:]}
    is_chosen[[*taken, *unused]] = False
    columns = is_chosen.nonzero()[0]
    said = [at for at, verdict in unused.items() if table.is_named(at) or verdict.kind != "empty"]
    left_out = [_why_left_out(table, column, unused[column]) for column in said[:_MOST_NOTES]]
    usable = [at for at in said[:3] if table.is_named(at) and unused[at].kind == "number"]
    if not len(columns) and not (may_be_none and all(unused[at].why_unused == HOLDS_DATES for at in usable)):
        remedies = [choices.using(f"Use {quote(table.names[at])} as a feature", [at]) for at in usable]
        remedies += [choices.leaving_out(usable)._replace(description="Estimate only the means")] if may_be_none else []
        detail = " ".join(["There are no features. Send a column to predict from.", *left_out[:3]])
        raise InputError(detail, "features", code="no_features", remedies=remedies)
    if ask and len(columns) > 1 and (doubtful := [at for at in found if found[at].doubtful and at not in forced]):
        names = quote_all(table.names[column] for column in doubtful)
        detail = f"The values of {names} count the rows. Leave out a row number, but keep a real measurement."
        remedies = [choices.leaving_out(doubtful), choices.using(f"Use {names} as a feature", columns.tolist())]
        raise InputError(detail, "features", code="doubtful_column", remedies=remedies)
    for column, message in zip(said, left_out, strict=False):
        notes.append(Note("column_left_out", message, _ways_to_use(choices, column, unused[column], columns)))
    if len(said) > _MOST_NOTES:
        notes.append(Note("column_left_out", f"{len(said) - _MOST_NOTES:,} more columns are left out likewise."))
    categories = {column for column, verdict in found.items() if verdict.kind == "category"} | forced
    return Features(columns, categories - unused.keys())


def asked_features(choices: Choices, asked: list[int], forced: set[int]) -> Features:
    table = choices.table
    found = verdicts(table, table.observed, set(asked).__contains__)
    if not asked:
        raise InputError("There are no features. Name a column to predict from.", "features", code="no_features")
    for column in found:
        # Numbers that a file declares as text are names only until they are asked for.
        is_names = found[column].kind == "identifier" and column not in forced and table.counts.words[column] > 0
        if is_names or found[column].kind == "empty":
            advice = "Leave it out" + (", or treat it as a category." if is_names else ".")
            remedies = [choices.leaving_out([column]), *[choices.as_categories([column])] * bool(is_names)]
            detail = f"The feature {quote(table.names[column])} {found[column].why_unused}. {advice}"
            raise InputError(detail, "features", code="unusable_column", remedies=remedies)
    categories = {column for column, verdict in found.items() if verdict.kind == "category"}
    return Features(np.array(asked, dtype=np.intp), (categories | forced).intersection(asked))


def notes_on_spectrum(names: Sequence[str], exclude: Sequence[str] = ()) -> list[Note]:
    """Warn of a few numeric default features beside a spectrum, since they may be other reference values."""
    in_spectra = {at for spectrum in find_spectra(names) for at in spectrum}
    others = [name for at, name in enumerate(names) if at not in in_spectra]
    if not 0 < len(others) <= FEW_BESIDE_SPECTRUM * len(names):
        return []
    message = (
        f"Beside the spectrum, these columns are features too: {quote_all(others)}. If they are reference values that "
        "a new sample won't have, the errors shown are too small."
    )
    return [Note("beside_spectrum", message, [_leaving_out(others, exclude)])]


def _leaving_out(names: Sequence[str], exclude: Sequence[str]) -> Remedy:
    return Remedy(f"Leave out {quote_all(names, 3)}", {"exclude": [*exclude, *names]})


def _why_left_out(table: Table, column: int, verdict: Verdict) -> str:
    if not table.is_named(column):
        return f"Column {column + 1} {verdict.why_unused}, so it is left out."
    if verdict.why_unused == HOLDS_DATES:
        return f"{quote(table.names[column])} holds dates, so it is left out of the features."
    return f"{quote(table.names[column])} {verdict.why_unused}, so it is left out."


def _ways_to_use(choices: Choices, column: int, verdict: Verdict, features: Indices) -> list[Remedy]:
    if verdict.kind == "empty" or verdict.why_unused == HOLDS_DATES or not choices.table.is_named(column):
        return []
    if verdict.kind == "identifier":
        return [choices.as_categories([column])]
    with_it = np.union1d(features, [column]).tolist()
    return [choices.using(f"Use {quote(choices.table.names[column])} as a feature", with_it)]
