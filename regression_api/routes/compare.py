"""The comparison of the methods."""

from regression_api import intake, responses
from regression_api.core import compare as core
from regression_api.core.trial import CompareOptions
from regression_api.schemas.compare import ComparedMethod, CompareRequest, CompareResult, SkippedMethod
from regression_api.schemas.fits import FoldsUsed
from regression_api.stored_model import to_stored
from statbook_kit.http.operation import CurrentLimits, operations

router = operations("/v1/regression", "regression")


@router.post("/compare")
def compare(body: CompareRequest, limits: CurrentLimits) -> CompareResult:
    """Compare the methods.

    Each is tuned on the same folds, and tested against the mean and, if the folds run forward, the last value.
    """
    data, include = intake.dataset(body, limits), body.include or ()
    options = intake.keywords(body, CompareOptions, draws_details=False)
    found = core.compare(data, transforms=intake.steps(body), max_cells=limits.max_cells, **options)
    methods = [
        ComparedMethod(
            **vars(entry) | {"model": to_stored(entry.model)},
            penalty=entry.model.penalty,
            components=entry.model.components,
        )
        for entry in found.methods
    ]
    return CompareResult(
        **responses.of_data(data, found.notes, include) | {"n_rows": found.n_rows},
        methods=methods,
        best=found.best,
        skipped=[SkippedMethod(method=name, reason=reason) for name, reason in found.skipped.items()],
        cv=FoldsUsed(**responses.of_folds(found.scheme, found.fold_of_row, data)),
        test_rows=None if body.test_fraction is None else found.test_rows,
        plots=responses.plots(include, found, data),
    )
