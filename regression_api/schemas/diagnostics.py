"""The responses of the operations beside the fits."""

from typing import Annotated

from pydantic import Field

from regression_api.core.collinearity import Severity
from regression_api.schemas.model import Model
from statbook_kit.http.arrays import Integers, Matrix, Vector, VectorWithNulls
from statbook_kit.http.schemas import Note, Schema


class Plot(Schema):
    """A plot of the result."""

    name: str
    """Which plot it is, such as `trace` or `cv`."""
    svg: str
    """A whole SVG document."""


Plots = Annotated[list[Plot] | None, Field(description="The plots, if `include` asks for them.")]


class RowLabels(Schema):
    """How the user knows a table's rows. Each list has an entry for each row sent, dropped rows included."""

    lines: Integers | None = None
    """Each row's line in the text, or its row in the sheet. It is absent for formats that have neither."""
    label_column: str | None = None
    """The first column of names or ids that is not in use, if there is one."""
    labels: list[str] | None = None
    """The cells of that column."""


Rows = Annotated[
    RowLabels | None, Field(description="The line and the label of each row of a table, if `include` asks for them.")
]


class DataResult(Schema):
    n_rows: int
    """The number of rows used."""
    dropped_rows: Integers
    """The rows that were left out, as for a missing value or by `exclude_rows`. They count from 0 over the non-empty
    data rows."""
    dominant_rows: Integers | None = None
    """The rows that the warning `dominant_rows` names, numbered in the same way. It is absent without that warning."""
    warnings: list[Note]
    """What to know before relying on the result."""
    rows: Rows = None


class Pca(Schema):
    """Principal components. A constant feature has weight, loading and communality 0."""

    eigenvalues: Vector
    """The variance of every component, up to the rank."""
    proportion: Vector
    """Each component's share of the total variance."""
    cumulative: Vector
    """The running sum of those shares."""
    weights: Matrix
    """A unit vector for each component kept, with its largest entry positive."""
    loadings: Matrix
    """A row for each component kept, which holds its correlations with the features."""
    communalities: Vector
    """The share of each feature's variance that the kept components explain."""
    scores: Matrix | None = None
    """The scores of each row used, if `include` asks for them."""


class PcaResult(Pca, DataResult):
    """Principal components of the features."""

    feature_names: list[str]
    """The features, dummy variables included."""
    model: Model
    """A model with the equations PC1, PC2 and so on. Send it to `/predict` to score new rows with this sample's means,
    scales and weights."""
    plots: Plots = None


class Dependency(Schema):
    """A combination of standardised features that is nearly, or exactly, 0."""

    eigenvalue: float
    """The combination's variance, which is 0 if the dependency is exact."""
    features: list[str]
    """The features that take part."""
    weights: Vector
    """The features' entries in the combination's unit vector."""


class Elimination(Schema):
    """One step of dropping the feature with the largest VIF."""

    feature: str
    """The feature dropped."""
    vif: float | None
    """The feature's VIF at that step. It is null if it is infinite."""


class CollinearityResult(DataResult):
    """How collinear the features are."""

    feature_names: list[str]
    """The features, dummy variables included."""
    vif: VectorWithNulls
    """Each feature's variance inflation factor. It is null if it is infinite, or the feature is constant."""
    mean_vif: float | None
    """The mean of the VIFs. It is null if it is infinite."""
    eigenvalues: Vector
    """The eigenvalues of the correlation matrix, largest first."""
    condition_number: float | None
    """The largest eigenvalue over the smallest. It is null if it is infinite."""
    severity: Severity
    """The collinearity is `weak` under a condition number of 100, `strong` up to 1000, and then `severe`."""
    dependencies: list[Dependency]
    """The exact and near dependencies, tightest first."""
    elimination: list[Elimination]
    """What to drop, in order, until no VIF is above `max_vif`."""


class Mspe(Schema):
    """The mean squared prediction error of least squares."""

    approximate: float
    """The large-sample approximation, (1 + k/n)·σ²."""
    exact_gaussian: float
    """The exact error for normal predictors, (1 + k/(n − k − 1))·σ²."""
