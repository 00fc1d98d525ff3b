"""The fields that the schemas share, and those made from the parameters that the distributions and tables declare."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, create_model

from statbook_kit.arrays import LARGEST_COUNT
from statbook_kit.http.arrays import Vector
from tables_api.core.distributions.registry import FAMILIES, PAGES
from tables_api.core.parameters import Choice, Parameter, described
from tables_api.core.planning.designs import DESIGNS

Model = TypeVar("Model", bound=BaseModel)
Uses = list[tuple[str, Parameter]]  # each parameter of one name, with the distribution or table that takes it

Alpha = Annotated[float, Field(gt=0, lt=1, description="The significance level, as a fraction: 0.05 is 5%.")]
Count = Annotated[int, Field(ge=1, le=LARGEST_COUNT)]
QueryDf = Annotated[float, Field(allow_inf_nan=True)]
_Whole = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]


def given(request: BaseModel, *left_out: str) -> dict[str, Any]:
    """Return the fields of a request that have a value, apart from those `left_out`."""
    return {name: value for name, value in vars(request).items() if value is not None and name not in left_out}


def lookup_parameters(schema: type[Model]) -> type[Model]:
    """Add every distribution's parameters, as single values."""
    return _extended(schema, _of_distributions(), _query_type)


def power_parameters(schema: type[Model]) -> type[Model]:
    """Add the parameters of every test whose power is known."""
    return _extended(schema, [(name, each) for name in DESIGNS for each in DESIGNS[name].parameters], _query_type)


def batch_parameters(schema: type[Model]) -> type[Model]:
    """Add every distribution's parameters, the numeric ones as arrays."""
    return _extended(schema, _of_distributions(), lambda uses: _choices(uses) or Vector)


def table_parameters(schema: type[Model]) -> type[Model]:
    """Add every table's parameters. Those that make any table's rows or columns may be repeated."""
    declared = [(page.name, each, default) for page in PAGES.values() for each, default in page.defaults.items()]
    repeated = {parameter.name for _, parameter, default in declared if isinstance(default, tuple)}

    def field_type(uses: Uses) -> Any:
        single = _query_type(uses)
        return list[single] if uses[0][1].name in repeated else single  # type: ignore[valid-type]

    return _extended(schema, [(page, parameter) for page, parameter, _ in declared], field_type)


def describe_distributions() -> str:
    return "The distribution, in any letter case. " + " ".join(
        f"`{family.name}`: {family.label}"
        + (f", with {', '.join(f'`{each.name}`' for each in family.parameters)}." if family.parameters else ".")
        for family in FAMILIES.values()
    )


def describe_tails() -> str:
    tails = _grouped((", ".join(family.tails), family.name) for family in FAMILIES.values())
    return f"The tail of the test. Two-sided puts α/2 in each tail. The first listed is the default. {tails}"


def _of_distributions() -> Uses:
    return [(family.name, parameter) for family in FAMILIES.values() for parameter in family.parameters]


def _extended(schema: type[Model], declared: Uses, field_type: Callable[[Uses], Any]) -> type[Model]:
    fields: dict[str, Any] = {}
    for name in dict.fromkeys(parameter.name for _, parameter in declared):
        uses = [(owner, parameter) for owner, parameter in declared if parameter.name == name]
        description = _grouped((described(parameter), owner) for owner, parameter in uses)
        fields[name] = (field_type(uses) | None, Field(None, description=description))
    return create_model(
        schema.__name__, __base__=schema, __doc__=schema.__doc__, __module__=schema.__module__, **fields
    )


def _choices(uses: Uses) -> Any:
    words = [word for _, parameter in uses if isinstance(parameter, Choice) for word in parameter.choices]
    return Annotated[Literal[tuple(words)], BeforeValidator(_lowered)] if words else None


def _lowered(word: object) -> object:
    return word.lower() if isinstance(word, str) else word


def _query_type(uses: Uses) -> Any:
    numbers = [parameter for _, parameter in uses if not isinstance(parameter, Choice)]
    if any(number.may_be_infinite for number in numbers):
        return QueryDf
    return _choices(uses) or (_Whole if all(number.whole for number in numbers) else float)


def _grouped(texts: Iterable[tuple[str, str]]) -> str:
    """Write each text once, after the names of all that it holds for."""
    owners = dict[str, list[str]]()
    for text, owner in texts:
        owners.setdefault(text, []).append(f"`{owner}`")
    return " ".join(f"{', '.join(names)}: {text}." for text, names in owners.items())
