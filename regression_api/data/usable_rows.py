"""Finds the rows that a fit can use, once its columns are known."""

from collections.abc import Callable, Sequence

import numpy as np

from statbook_kit.arrays import Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote
from statbook_kit.notes import Note
from statbook_kit.reader.table import SUMMARY, Table


def complete_rows(
    table: Table,
    needed: list[int],
    features: Sequence[int] | Indices,
    notes: list[Note],
    leaving_out: Callable[[list[int]], Remedy] | None = None,
) -> Mask:
    """Return the observations that have no gap in those columns, or refuse them if any is in doubt.

    Only `features` could be done without, and `leaving_out` gives the remedy that does so.
    """
    gaps, columns = table.counts.gaps, np.concatenate([needed, features]).astype(np.intp)
    with_gaps = columns[gaps[columns] > 0]
    used = table.observed & ~table.missing[with_gaps].any(axis=0) if len(with_gaps) else table.observed
    if table.doubts and used[list(table.doubts)].any():
        raise _doubtful_rows_error(table)
    if not len(with_gaps):
        return used
    worst = list(dict.fromkeys(with_gaps[np.argsort(-gaps[with_gaps], kind="stable")[:5]].tolist()))
    counts = ", ".join(f"{gaps[column]:,} in {quote(table.names[column])}" for column in worst)
    kept, sent = np.count_nonzero(used), np.count_nonzero(table.observed)
    could_keep_more = np.count_nonzero(table.observed & ~table.missing[needed].any(axis=0)) > kept
    advice = " To keep more rows, fill the gaps or leave out such a feature." if could_keep_more else ""
    if kept < 2:
        detail = f"Fewer than 2 rows remain without the rows that have missing values ({counts})."
        remedies = [leaving_out(np.setdiff1d(with_gaps, needed).tolist())] if leaving_out and could_keep_more else []
        detail += advice or " Fill them in."
        raise InputError(detail, table.origin.field, code="too_few_rows", remedies=remedies)
    message = f"{sent - kept:,} of {sent:,} rows are left out for missing values ({counts}).{advice}"
    costliest = [column for column in worst if column not in needed][:1]
    can_be_spared = could_keep_more and costliest and len(features) > 1
    notes.append(Note("dropped_rows", message, [leaving_out(costliest)] if leaving_out and can_be_spared else []))
    return used


def _doubtful_rows_error(table: Table) -> InputError:
    """Rows that are doubted for different reasons may have different answers, so each kind is also offered alone."""
    reasons = dict.fromkeys(table.doubts.values())
    kinds = [[row for row, why in table.doubts.items() if why == reason] for reason in reasons if len(reasons) > 1]
    summaries = [row for row, what in table.set_aside.items() if what == SUMMARY]
    keeping = {"keep_all_rows": True} | (table.leaving_out(summaries).fields if summaries else {})
    kept = "Keep it as an observation" if len(table.doubts) == 1 else "Keep them as observations"
    remedies = [Remedy(kept, keeping), *map(table.leaving_out, [list(table.doubts), *kinds])]
    detail = f"{table.doubt} Keep every row, or leave out what is not data."
    return InputError(detail, table.origin.field, code="doubtful_rows", remedies=remedies)
