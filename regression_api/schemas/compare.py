"""Comparing the methods: the request and its response."""

from typing import Literal

from pydantic import Field

from regression_api.core.compare import MethodName
from regression_api.schemas.diagnostics import DataResult, Plots
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.model import Model
from regression_api.schemas.requests import FitRequest, Standardize
from statbook_kit.http.arrays import Integers
from statbook_kit.http.schemas import Items, Schema


class CompareRequest(FitRequest):
    """Send the data, with one response, in exactly one form."""

    model_config = example(x=X, y=Y, methods=["mean", "ols", "ridge"])

    standardize: Standardize = True
    methods: Items[MethodName] | None = None
    """Default: all. `mean` predicts the training rows' mean, as a baseline."""
    test_rows: Integers | None = None
    """Rows that no fit or fold sees, counting from 0."""
    test_fraction: float | None = Field(None, gt=0, le=0.99)
    """In place of `test_rows`: that share of the rows, in whole groups if there are any, and for `forward` the last."""
    include: Items[Literal["uncertainty", "plots"]] | None = None
    """What to return beyond the default."""


class ComparedMethod(Schema):
    """One method at its best setting."""

    method: str
    """Its name."""
    penalty: float | None = None
    """Ridge and lasso: the textbook λ chosen."""
    components: int | None = None
    """PCR and PLS: the number chosen."""
    cv_rmse: float
    """Its cross-validated root mean squared error."""
    cv_se: float
    """The standard error of that."""
    test_rmse: float | None = None
    """Its root mean squared error on the test rows, if there are any."""
    model: Model
    """Fitted to all but the test rows."""


class SkippedMethod(Schema):
    """A method that could not be fitted."""

    method: str
    """Its name."""
    reason: str
    """Why not."""


class CompareResult(DataResult):
    """The methods, all on the same folds. `n_rows` does not count the test rows."""

    methods: list[ComparedMethod]
    """In the order asked for."""
    best: str
    """The method with the least `cv_rmse`."""
    skipped: list[SkippedMethod]
    """The methods that the data do not allow."""
    test_rows: Integers | None = None
    """With `test_fraction`: the rows that were set aside."""
    plots: Plots = None
