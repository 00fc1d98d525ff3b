"""Planning an experiment, and looking at it early."""

from typing import Annotated

from fastapi import Query

from statbook_kit.http.operation import operations
from tables_api.core import multiple_testing
from tables_api.core.planning import power as planning
from tables_api.schemas import planning as schemas
from tables_api.schemas.fields import given

router = operations("/v1", "planning")


@router.get("/power")
def power(query: Annotated[schemas.PowerQuery, Query()]) -> schemas.Power:
    """Solve for a test's power, sample size or least effect.

    Give two of `effect`, `n` and `power`. The answer has all three.
    """
    plan = planning.power(**given(query, "curve"))
    answer = schemas.Power(**plan._asdict())
    if query.curve:
        experiment = planning.Experiment(**given(query, "curve", *plan._fields))
        answer.curve_n, answer.curve_power = experiment.curve(plan.effect, plan.n)
    return answer


@router.get("/multiple-testing/sequential")
def sequential(query: Annotated[schemas.SequentialQuery, Query()]) -> schemas.SequentialBoundaries:
    """Find the hurdles for looking at one growing sample several times.

    The chance of passing any of them, if there is no effect, is `alpha`.
    """
    return schemas.SequentialBoundaries(**multiple_testing.sequential(**given(query))._asdict())
