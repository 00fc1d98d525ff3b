"""Converts a model to the form that clients store, and back."""

from dataclasses import replace

import numpy as np

from regression_api.core.dataset import Category
from regression_api.core.model import Effects, Model
from regression_api.core.transforms.pipeline import Pipeline, transform_from
from regression_api.core.uncertainty import Region, Uncertainty
from regression_api.schemas import model as stored
from statbook_kit.errors import InputError


def to_stored(model: Model) -> stored.Model:
    pipeline, uncertainty = model.pipeline, model.uncertainty
    intercepts, remainders = model.intercepts.tolist(), model.intercept_remainders.tolist()
    each = zip(model.target_names, intercepts, model.coefficients, remainders, strict=True)
    return stored.Model(
        format_version=stored.format_for(pipeline, model.effects),
        method=model.method,
        penalty=model.penalty,
        components=model.components,
        feature_names=model.feature_names,
        categories=[stored.Category(column=column, levels=levels) for column, levels in model.categories],
        equations=[
            stored.Equation(target=target, intercept=intercept, coefficients=slopes, intercept_remainder=rest or None)
            for target, intercept, slopes, rest in each
        ],
        input_names=pipeline.input_names if pipeline else None,
        transforms=[stored.StoredTransform(kind=step.kind, **vars(step)) for step in pipeline.steps]
        if pipeline
        else None,
        effects=[stored.Effects(**each._asdict()) for each in model.effects] or None,
        centre=model.centre,
        uncertainty=_stored_uncertainty(uncertainty) if uncertainty else None,
    )


def from_stored(sent: stored.Model) -> Model:
    return Model(
        method=sent.method,
        feature_names=sent.feature_names,
        categories=[Category(category.column, category.levels) for category in sent.categories],
        target_names=[equation.target for equation in sent.equations],
        intercepts=np.array([equation.intercept for equation in sent.equations]),
        coefficients=np.array([equation.coefficients for equation in sent.equations]),
        intercept_remainders=np.array([equation.intercept_remainder or 0.0 for equation in sent.equations]),
        penalty=sent.penalty,
        components=sent.components,
        pipeline=_pipeline(sent),
        effects=[Effects(**vars(each)) for each in sent.effects or ()],
        centre=sent.centre,
        uncertainty=_uncertainty(sent.uncertainty) if sent.uncertainty else None,
    )


def _pipeline(sent: stored.Model) -> Pipeline | None:
    if not (sent.transforms and sent.input_names):
        return None
    try:
        pipeline = Pipeline(sent.input_names, [transform_from(vars(step)) for step in sent.transforms])
        if pipeline.output_names(most=len(sent.feature_names)) != sent.feature_names:
            raise InputError("They don't give its feature_names.")
    except InputError as error:
        detail = f"The model's transforms are damaged. {error} Send the model as it was returned."
        raise InputError(detail, "model", "transforms", code="invalid_model") from None
    return pipeline


def _stored_uncertainty(found: Uncertainty) -> stored.Uncertainty:
    regions = [stored.Region(**vars(region)) for region in found.regions]
    return stored.Uncertainty(
        n_rows=found.n_rows, intercept=found.intercept, error_sd=found.error_sd, df=found.df, regions=regions
    )


def _uncertainty(sent: stored.Uncertainty) -> Uncertainty:
    return Uncertainty(sent.n_rows, sent.intercept, sent.error_sd, sent.df, list(map(_region, sent.regions)))


def _region(sent: stored.Region) -> Region:
    shape = len(sent.score_squares), len(sent.features)  # JSON keeps no shape for an empty matrix
    loadings = None if sent.loadings is None else sent.loadings.reshape(shape)
    return replace(Region(**vars(sent)), rotations=sent.rotations.reshape(shape), loadings=loadings)
