"""The commands that need no server. Their names, options and help come from the registries.

pydantic and FastAPI take longer to import than a look-up takes in all, so only `--json` and `adjust` load them.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, get_args, get_type_hints
from urllib.parse import quote, urlencode

import click

from statbook_kit.errors import InputError
from tables_api.core.distributions import lookups
from tables_api.core.distributions.answers import number_alone
from tables_api.core.distributions.family import Family
from tables_api.core.distributions.registry import FAMILIES, PAGES, family_named, page_named
from tables_api.core.page import Page
from tables_api.core.parameters import Choice, Number, Parameter, described
from tables_api.core.planning.designs import ALPHA, DESIGNS, EFFECT, POWER, Design, N, design_named
from tables_api.core.planning.power import power

_AS_JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print the service's whole answer")


class _Menu(click.Group):
    """A command with a subcommand for each entry of a registry."""

    def __init__(
        self, name: str, entries: Mapping[str, Any], find: Callable[[str], Any], command_for: Callable[..., Any]
    ) -> None:
        super().__init__(name, help=command_for.__doc__, subcommand_metavar="NAME [OPTIONS]")
        self._entries, self._find, self._command_for = entries, find, command_for

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._entries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self._command_for(self._find(cmd_name))


def _command(
    about: str, parameters: Iterable[Parameter], as_text: Callable[..., str], operation: str, **named: str
) -> click.Command:
    """Make a command that prints `as_text` of its options or, with --json, the answer of the service's `operation`."""

    def run(as_json: bool, **options: tuple[Any, ...]) -> None:
        given = named | {name: list(each) if each[1:] else each[0] for name, each in options.items() if each}
        click.echo(_served(operation, given) if as_json else as_text(**given).rstrip("\n"))

    options = [
        click.Option(
            [f"--{each.name}"], type=str if isinstance(each, Choice) else float, multiple=True, help=described(each)
        )
        for each in parameters
    ]
    return click.Command(None, params=[*options, _AS_JSON], callback=run, help=about)


def _served(operation: str, given: dict[str, Any]) -> bytes:
    from statbook import settings
    from statbook_kit.http.problems import ProblemError
    from statbook_kit.http.query_reader import read_query
    from statbook_kit.http.schemas import to_json
    from tables_api.routes import ROUTERS

    routes: list[Any] = [route for router in ROUTERS for route in router.routes]
    endpoint = next(route.endpoint for route in routes if route.name == operation)
    others = {"name": given.pop("name"), "limits": settings.checked()} if "name" in given else {}
    try:
        query = read_query(urlencode(given, doseq=True, quote_via=quote).encode(), get_type_hints(endpoint)["query"])
    except ProblemError as error:
        raise InputError(str(error), remedies=error.remedies) from None
    return to_json(endpoint(query=query, **others))


def _tail(family: Family) -> Choice:
    return Choice("tail", "Tail", family.tails, family.tails[0])


def _critical_value(family: Family) -> click.Command:
    """Print the value beyond which a test rejects."""

    def as_text(**given: Any) -> str:
        found = lookups.critical_value(**_one_of_each(given))
        if found.bounds:
            click.echo("The test is inconclusive from {} to {}.".format(*found.bounds), err=True)
        return number_alone(found)

    levels = replace(family.alpha, default=0.05), lookups.CONFIDENCE, lookups.TESTS
    parameters = (*family.parameters, _tail(family), *levels)
    return _command(family.label, parameters, as_text, "critical_value", distribution=family.name)


def _p_value(family: Family) -> click.Command:
    """Print the p-value of a statistic."""

    def as_text(statistic: float | None = None, **given: Any) -> str:
        if statistic is None:
            raise click.UsageError("Give the observed value with --statistic.")
        found = lookups.p_value(**_one_of_each(given | {"statistics": statistic}))
        if found.p_is_bound or not found.p:
            given.pop("tail", None)
            click.echo(lookups.explain(found=found, asked=statistic, **given).text, err=True)
        return number_alone(found)

    parameters = (lookups.STATISTIC, *family.parameters, _tail(family))
    return _command(family.label, parameters, as_text, "p_value", distribution=family.name)


def _table(page: Page) -> click.Command:
    """Print a table. Repeat an option for several rows or columns."""
    from tables_api.core.tables.compute import table
    from tables_api.core.tables.render import TRUSTED_DIGITS, Format

    def as_text(format: Format = "plain", **given: Any) -> str:
        return table(**given).text(format)

    digits = Number("digits", "Decimals", 0, TRUSTED_DIGITS, whole=True, default=page.digits)
    parameters = (*page.defaults, digits, Choice("format", "Format", get_args(Format), "plain"))
    return _command(page.title, parameters, as_text, "get_table", name=page.name)


def _power(design: Design) -> click.Command:
    """Print whichever of the effect, n and the power is not given."""

    def as_text(**given: Any) -> str:
        return next(str(value) for name, value in power(**given)._asdict().items() if name not in given)

    about = f"{design.label}. The effect is {design.effect}, and n is {design.counted}."
    return _command(about, (EFFECT, N, POWER, ALPHA, *design.parameters), as_text, "power", test=design.name)


def _one_of_each(given: dict[str, Any]) -> dict[str, Any]:
    for name in (name for name, value in given.items() if isinstance(value, list)):
        raise InputError(f"{name} is given twice. Give it once, or ask for a table.")
    return given


class _Adjust(click.Command):
    """Its options come from the request's schema, which is loaded only once this command has been chosen."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from statbook.cli import adjust

        self.params, self.callback = [*adjust.parameters(), _AS_JSON], adjust.run
        return super().parse_args(ctx, args)


COMMANDS = (
    _Menu("critical-value", FAMILIES, family_named, _critical_value),
    _Menu("p-value", FAMILIES, family_named, _p_value),
    _Menu("table", PAGES, page_named, _table),
    _Menu("power", DESIGNS, design_named, _power),
    _Adjust("adjust", help="Adjust the p-values in FILE, or in standard input for -, and print them as CSV."),
)
