"""The list of tables and distributions, with all that a client needs to build a form for each."""

from collections.abc import Iterable
from typing import Any, Literal

from statbook_kit.http.schemas import Schema
from tables_api.core.distributions import Tail
from tables_api.core.distributions.family import Family
from tables_api.core.distributions.registry import FAMILIES, GROUP_OF, PAGES
from tables_api.core.page import Page
from tables_api.core.parameters import Choice, Parameter, spell
from tables_api.core.planning.designs import DESIGNS


class ParameterEntry(Schema):
    """A query parameter. Its values are spelt as in a query, where infinity is `inf`."""

    name: str
    """The parameter's name in a query."""
    label: str
    """A label for the parameter in a form."""
    kind: Literal["number", "integer", "choice"]
    """The type of one value."""
    choices: list[str] | None = None
    """The values of a `choice`."""
    rule: str
    """The values that the parameter may take, in words."""
    default: list[str]
    """The default: one value, or a table's rows or columns. The list is empty if there is none."""
    required: bool
    """If true, the parameter must be given."""
    repeats: bool
    """If true, the parameter may be given several times, for several rows or columns."""
    example: str
    """One value that works beside the other parameters' examples."""


class TableEntry(Schema):
    """One of the tables."""

    name: str
    """The table's name in `/v1/tables/{name}`."""
    title: str
    """The title says what the table holds."""
    label: str
    """A short name for a menu."""
    group: str
    """The heading to list it under, such as "Time series"."""
    parameters: list[ParameterEntry]
    """The table's parameters, beside `digits`."""
    digits: int
    """The number of decimals that the table shows by default."""


class DistributionEntry(Schema):
    """One of the distributions."""

    name: str
    """The name to give as a look-up's `distribution`."""
    label: str
    """A short name for a menu."""
    group: str
    """The heading to list it under, such as "Time series"."""
    tails: list[Tail]
    """The distribution's tails. The first is the default."""
    parameters: list[ParameterEntry]
    """The distribution's parameters, beside `tail` and `alpha` or `statistic`."""
    discrete: bool
    """If true, the statistic is a whole number, and the critical value itself rejects."""
    example_statistic: float
    """A statistic that works beside the parameters' examples."""


class PowerTestEntry(Schema):
    """One of the tests whose power is known."""

    name: str
    """The name to give as `test`."""
    label: str
    """A short name for a menu."""
    effect: str
    """What the effect is, such as "Cohen's d"."""
    counted: str
    """What `n` counts, such as "in each group"."""
    parameters: list[ParameterEntry]
    """The test's parameters, beside `alpha`, `effect`, `n` and `power`."""


class TableList(Schema):
    """The tables and distributions that can be asked for."""

    tables: list[TableEntry]
    """The tables, group by group."""
    distributions: list[DistributionEntry]
    """The distributions that have critical values and p-values, group by group."""
    power_tests: list[PowerTestEntry]
    """The tests of `/v1/power`."""


def _parameter_entry(parameter: Parameter, default: Any, is_optional: bool = False) -> ParameterEntry:
    defaults = default if isinstance(default, tuple) else () if default is None else (default,)
    example = parameter.default if isinstance(parameter, Choice) else parameter.example
    return ParameterEntry(
        name=parameter.name,
        label=parameter.label,
        kind="choice" if isinstance(parameter, Choice) else "integer" if parameter.whole else "number",
        choices=list(parameter.choices) if isinstance(parameter, Choice) else None,
        rule=parameter.rule,
        default=list(map(spell, defaults)),
        required=not (defaults or is_optional or parameter.is_optional),
        repeats=isinstance(default, tuple),
        example=spell(defaults[0] if example is None else example),
    )


def _entries(parameters: Iterable[Parameter]) -> list[ParameterEntry]:
    return [_parameter_entry(parameter, parameter.default) for parameter in parameters]


def _table_entry(page: Page) -> TableEntry:
    parameters = [_parameter_entry(each, default, is_optional=True) for each, default in page.defaults.items()]
    return TableEntry(**vars(page) | {"group": GROUP_OF[page.name], "parameters": parameters})


def _distribution_entry(family: Family) -> DistributionEntry:
    parameters = _entries(family.parameters)
    return DistributionEntry(**vars(family) | {"group": GROUP_OF[family.name], "parameters": parameters})


CATALOGUE = TableList(
    tables=list(map(_table_entry, PAGES.values())),
    distributions=list(map(_distribution_entry, FAMILIES.values())),
    power_tests=[PowerTestEntry(**vars(each) | {"parameters": _entries(each.parameters)}) for each in DESIGNS.values()],
)
