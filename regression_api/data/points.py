"""Takes two columns of a table as the points that curves are fitted to."""

import numpy as np

from regression_api.core.algebra.sample import Sample
from regression_api.core.dataset import Dataset
from regression_api.data.usable_rows import complete_rows
from statbook_kit.reader import series
from statbook_kit.reader.columns.labels import RowLabels, find_label_column
from statbook_kit.reader.table import Table


def to_points(table: Table, x_column: str | None, y_column: str | None) -> Dataset:
    """A column that is not named is the only numeric one left, if there is just one."""
    chosen, notes = series.choose_columns(table, x_column=x_column, y_column=y_column), table.notes
    used = complete_rows(table, chosen, [], notes)
    points = series.numbers_of(table, chosen).T[used]
    return Dataset(
        Sample(points, np.ones(len(points)), n_features=1),
        feature_names=[table.names[chosen[0]]],
        target_names=[table.names[chosen[1]]],
        dropped_rows=np.flatnonzero(~used),
        excluded_rows=table.reading.exclude_rows,
        notes=notes,
        source=RowLabels(table, find_label_column(table, np.array(chosen))),
    ).with_dominant_rows(np.arange(2))
