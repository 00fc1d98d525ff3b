"""An estimator from a model that was fitted elsewhere."""

import json
from collections.abc import Mapping
from typing import Any

from regression_api.core.dataset import default_names
from regression_api.core.model import Model
from regression_api.data.new_rows import columns_of_levels
from statbook.estimators.methods import PLS, REGRESSORS
from statbook.estimators.pca import PCA
from statbook.estimators.regressor import Regressor
from statbook_kit.errors import InputError, quote


def from_json(model: str | bytes | Mapping[str, Any]) -> Any:
    """Return a fitted estimator from `to_json()`, or from the `model` in the service's answer, as text or as a dict.

    It predicts as the service does; a model of principal components gives a `PCA`, which transforms. Its options are
    the defaults, since a model holds only what predicting needs.
    """
    found = _validated(model)
    columns = _columns_of(found)
    estimator = PCA(found.components) if found.method == "pca" else regressor_for(found)
    estimator._adopt(found, columns, is_named=columns != default_names("x", len(columns)))
    return estimator


def regressor_for(model: Model) -> Regressor:
    """Return an estimator of the model's method, which is not yet fitted."""
    if model.method in ("mean", "last"):
        return PLS(0)
    if model.method not in REGRESSORS:
        detail = f"The model's method is {quote(model.method)}, which is not known here."
        raise InputError(detail, "model", "method", code="invalid_model")
    return REGRESSORS[model.method]()


def _validated(model: str | bytes | Mapping[str, Any]) -> Model:
    from pydantic import ValidationError

    from regression_api.schemas.model import Model as StoredModel
    from regression_api.stored_model import from_stored

    try:
        return from_stored(StoredModel.model_validate(json.loads(model) if isinstance(model, str | bytes) else model))
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        detail = f"{'.'.join(map(str, ('model', *first['loc'])))}: {first['msg']}."
    except (json.JSONDecodeError, UnicodeError) as error:
        detail = f"model must be JSON text, not a file's name, or a dict. {error}."
    raise InputError(detail, "model", code="invalid_model")


def _columns_of(model: Model) -> list[str]:
    """Return the columns that the model was fitted to, with each category in the place of its dummy variables."""
    source = {name: category.column for category in model.categories for name in category.feature_names}
    columns = [source.get(name, name) for name in model.input_names]
    return list(dict.fromkeys(columns + columns_of_levels(model)))
