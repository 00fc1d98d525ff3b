"""The command itself: its service commands, and how it refuses."""

import gc
import json
import os
import shlex
import sys
from itertools import starmap
from typing import Any

import click


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="statbook", message="statbook %(version)s")
def statbook() -> None:
    """Statistical tables, planning and multiple testing, and the service that also fits regressions."""


@statbook.command()
@click.option("--host", help="The address to listen on; default 127.0.0.1")
@click.option("--port", type=int, help="The port; default 8000")
@click.option("--workers", type=int, help="Processes kept ready to compute; default one a core, up to 8")
def serve(**options: Any) -> None:
    """Start the service."""
    from statbook import server, settings

    server.serve(settings.checked(**{name: value for name, value in options.items() if value is not None}))


@statbook.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from statbook.app import describe_api

    print(json.dumps(describe_api().openapi(), indent=2))


def main() -> None:
    if sys.argv[1:2] != ["serve"]:  # the service starts its workers before it imports scipy
        # Most of a look-up's time goes on imports, which BLAS's threads and the garbage collector would only slow.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.disable()
        from statbook.cli.commands import COMMANDS

        gc.freeze()
        gc.enable()
        statbook.commands.update({command.name: command for command in COMMANDS if command.name})
    from statbook_kit.errors import InputError

    try:
        statbook(prog_name="statbook")
    except InputError as error:
        click.echo("\n  ".join([f"statbook: {error}", *starmap(_as_options, error.remedies)]), err=True)
        sys.exit(2)


def _as_options(description: str, fields: dict[str, Any]) -> str:
    """Write a remedy as the options to add. A name that is no option is already in its description."""
    words = []
    for name, value in fields.items():
        option = "--" + name.replace("_", "-")
        if value is None:
            words += [f"leave out {option}"] * any(word.partition("=")[0] == option for word in sys.argv)
        elif name not in ("distribution", "name", "test", "method"):
            words += [f"{option} {shlex.quote(str(each))}" for each in (value if isinstance(value, list) else [value])]
    return f"{description}: {' '.join(words)}" if words else description
