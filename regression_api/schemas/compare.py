"""Comparing the methods: the request and its response."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from regression_api.core.compare import METHOD_NAMES, method_name
from regression_api.core.trial import CompareOptions
from regression_api.schemas.diagnostics import DataResult, Plots
from regression_api.schemas.examples import X, Y, example
from regression_api.schemas.fits import FoldsUsed
from regression_api.schemas.model import Model
from regression_api.schemas.requests import INCLUDE, FitRequest
from statbook_kit.http.arrays import Integers
from statbook_kit.http.schemas import Items, Schema

MethodName = Annotated[str, BeforeValidator(method_name), Field(json_schema_extra={"enum": [*METHOD_NAMES]})]


class CompareRequest(FitRequest, CompareOptions):
    """Send the data, with one response, as a matrix or as a table. Moments can't be compared."""

    model_config = example(x=X, y=Y, methods=["mean", "ols", "ridge"])

    methods: Items[MethodName] | None = None
    test_rows: Integers | None = None
    include: Annotated[Items[Literal["uncertainty", "rows", "plots"]] | None, INCLUDE] = None


class ComparedMethod(Schema):
    """One method at its best setting."""

    method: str
    """The method's name."""
    penalty: float | None = None
    """The textbook's λ that ridge or the lasso chose."""
    components: int | None = None
    """The number of components that PCR or PLS chose."""
    cv_rmse: float
    """The method's cross-validated root mean squared error."""
    cv_se: float
    """The standard error of `cv_rmse`."""
    cv_r_squared: float
    """1 − the method's held-out squared errors over those of the training mean. Below 0, the mean does better."""
    test_rmse: float | None = None
    """The method's root mean squared error on the test rows, if there are any."""
    test_r_squared: float | None = None
    """1 − the method's squared errors on the test rows over those of the training mean. It is absent if there are no
    test rows, or the mean makes no error on them."""
    p_value: float | None = None
    """The p-value of a one-sided paired t test that the method's squared errors are smaller than the mean's, on the
    test rows if there are any and else on the held-out rows. With forward folds it is the larger of that and the same
    test against `last`. It allows for groups and for serial correlation. It is absent for `mean` and `last`, and if the
    test rows are a single row, group or period."""
    model: Model
    """The method's model, fitted to all but the test rows."""


class SkippedMethod(Schema):
    """A method that could not be fitted."""

    method: str
    """The method's name."""
    reason: str
    """Why the data do not allow it."""


class CompareResult(DataResult):
    """The methods, all on the same folds. `n_rows` does not count the test rows."""

    methods: list[ComparedMethod]
    """The methods that were fitted, in the order asked for."""
    best: str
    """The method with the least `cv_rmse`. But if on the held-out rows it beats the mean, or with forward folds the
    last value, by no more than one standard error, there is the warning `no_better_than_mean` or `no_better_than_last`.
    This is then the better of `mean` and `last`, if either was among the methods."""
    skipped: list[SkippedMethod]
    """The methods that the data do not allow."""
    cv: FoldsUsed
    """How the rows that the methods were fitted to were held out."""
    test_rows: Integers | None = None
    """The rows that `test_fraction` set aside."""
    plots: Plots = None
