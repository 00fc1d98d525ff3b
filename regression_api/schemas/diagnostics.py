"""The responses of the operations beside the fits."""

from typing import Annotated

from pydantic import Field

from regression_api.core.collinearity import Severity
from statbook_kit.http.arrays import Integers, Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Note, Schema


class Plot(Schema):
    """A picture."""

    name: str
    """Which plot it is, such as `trace` or `cv`."""
    svg: str
    """A whole SVG document."""


Plots = Annotated[list[Plot] | None, Field(description="On request.")]


class RowLabels(Schema):
    """How the user knows a table's rows. Each list has an entry for each row sent, dropped rows included."""

    lines: Integers | None = None
    """The line in the text, or the row in the sheet. Absent for formats that have neither."""
    label_column: str | None = None
    """The first column of names or ids that is not in use, if there is one."""
    labels: list[str] | None = None
    """Its cells."""


Rows = Annotated[RowLabels | None, Field(description="On request, for a table.")]


class DataResult(Schema):
    n_rows: int
    """The number of rows used."""
    dropped_rows: Integers
    """The rows left out for a missing value, counting from 0 over the non-empty data rows."""
    warnings: list[Note]
    """What to know before relying on the result."""


class Pca(Schema):
    """Principal components. A constant feature has weight, loading and communality 0."""

    eigenvalues: Vector
    """The variance of every component, up to the rank."""
    proportion: Vector
    """Each one's share of the total."""
    cumulative: Vector
    """The running sum of those shares."""
    weights: Matrix
    """One unit vector for each component kept, with its largest entry positive."""
    loadings: Matrix
    """One row for each component kept: its correlations with the features."""
    communalities: Vector
    """The share of each feature's variance that the kept components explain."""
    scores: Matrix | None = None
    """On request: one row for each row used."""


class PcaResult(Pca, DataResult):
    """Principal components of the features."""

    feature_names: list[str]
    """The features, dummy variables included."""
    plots: Plots = None


class Dependency(Schema):
    """A combination of standardised features that is nearly, or exactly, 0."""

    eigenvalue: float
    """Its variance; 0 if it is exact."""
    features: list[str]
    """The features that take part."""
    weights: Vector
    """Their entries in the combination's unit vector."""


class Elimination(Schema):
    """One step of dropping the feature with the largest VIF."""

    feature: str
    """The feature dropped."""
    vif: float | None
    """Its VIF at that step. Null if infinite."""


class CollinearityResult(DataResult):
    """How collinear the features are."""

    feature_names: list[str]
    """The features, dummy variables included."""
    vif: VectorWithNulls
    """Each feature's variance inflation factor. Null if it is infinite, or the feature is constant."""
    mean_vif: float | None
    """Their mean. Null if infinite."""
    eigenvalues: Vector
    """Of the correlation matrix, largest first."""
    condition_number: float | None
    """The largest eigenvalue over the smallest. Null if infinite."""
    severity: Severity
    """`weak` under a condition number of 100, `strong` up to 1000, then `severe`."""
    dependencies: list[Dependency]
    """The exact and near dependencies, tightest first."""
    elimination: list[Elimination]
    """What to drop, in order, until no VIF is above `max_vif`."""


class Mspe(Schema):
    """The mean squared prediction error of least squares."""

    approximate: float
    """(1 + k/n)·σ²."""
    exact_gaussian: float
    """(1 + k/(n − k − 1))·σ², for normal predictors."""
