"""The options that override how a command's files are read."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def reading_options(command: F) -> F:
    """Add the overrides to a command. `load` applies those that were given."""
    options = [
        _option("--sheet", metavar="NAME", help="The sheet, zip member or JSON list to read."),
        _option("--separator", metavar="CHAR", help="One character, or tab, spaces or none."),
        _option("--header-row", type=click.IntRange(0), metavar="N", help="The header's row. 0: no header."),
        _option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        _option("--day-first/--month-first", "day_first", help="How to read 01/02/2025."),
        _option("--encoding", metavar="NAME", help="Such as utf-8, cp1252 or cp1258."),
        _option("--quotes/--no-quotes", help="Whether quotation marks enclose cells."),
        _option("--missing", multiple=True, metavar="CODE", help="A further code for a blank. Repeatable."),
        _option("--keep-placeholders", is_flag=True, help="Take codes such as -200 or 9999 as real values."),
        _option(
            "--where",
            multiple=True,
            metavar="FILTER",
            help="Keep only these rows, as in country=VN,TH or 'day>=2025-03'. Also != > < <= and ~ "
            "(contains). Repeatable.",
        ),
        _option(
            "--column-type",
            "types",
            multiple=True,
            metavar="COLUMN=TYPE",
            help="number, yes_no, time, text or labels. Repeatable.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _option(*names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(*names, default=None, expose_value=False, callback=_store, **settings)


def _store(context: click.Context, option: click.Parameter, value: Any) -> None:
    given = context.meta.setdefault("reading", {})
    if value is None or value == ():
        return
    if option.name == "types":
        if not all("=" in pair for pair in value):
            raise click.BadParameter("Write it as COLUMN=TYPE, such as zip=text.")
        value = dict(pair.rsplit("=", 1) for pair in value)
    given[option.name] = list(value) if isinstance(value, tuple) else value
