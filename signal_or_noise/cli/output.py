"""What the analysis commands share: reading files, the output options and the exit status."""

import functools
import io
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from signal_or_noise.cli.roles import questions_json, questions_text
from signal_or_noise.language import LANGUAGES, voice
from stats_core.messages import InputError, msg
from stats_core.roles import OpenQuestions

if TYPE_CHECKING:
    from signal_or_noise.datasets import Dataset
    from signal_or_noise.reports.blocks import Report

CHECK_FAILED = 1
BAD_INPUT = 2


class Outcome(NamedTuple):
    """`failed` is true when a check that the caller opted into did not pass."""

    report: "Report"
    failed: bool = False


def load(path: str) -> "Dataset":
    """Read and filter a file with the running command's `reading_options`."""
    from signal_or_noise.datasets import Source, call, file_dataset
    from stats_core import read_table
    from stats_core.tables.filters import parse_condition

    options = dict(click.get_current_context().meta.get("reading", {}))
    filters = options.pop("where", ())
    whole = data = file_dataset(path, read_table(path, **options), options)
    for text in filters:
        column, conditions = parse_condition(text, whole.frame.columns)
        step = f".{call('where', column, **conditions)}"
        table, code = data.table.where(column, **conditions), Source(data.code + step)
        data = replace(data, table=table, code=code, key=data.key + step, whole_key=whole.key)
    return data


def reporting(analysis: Callable[..., Outcome]) -> Callable[..., None]:
    """Turn a function that gives a report into a command that prints it."""

    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
    @click.option("--html", type=click.Path(path_type=Path), help="Also write the report to this file.")
    @click.option("--language", type=click.Choice(list(LANGUAGES)), default="en", show_default=True)
    @functools.wraps(analysis)
    def run(*, as_json: bool, html: Path | None, language: str, **options: Any) -> None:
        from signal_or_noise.export.numbers import report_json
        from signal_or_noise.export.text import printable, report_text

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(
                encoding="utf-8"
            )  # a redirected stream on Windows lacks "−" and Vietnamese
        try:
            report, failed = analysis(**options)
            if html:
                _save(report, html, language)
        except OpenQuestions as asked:
            wording = questions_json if as_json else questions_text
            click.echo(wording(asked, voice(language)), err=not as_json)
            sys.exit(BAD_INPUT)
        except InputError as error:
            click.echo(voice(language).say(error.message, escape=printable), err=True)
            sys.exit(BAD_INPUT)
        click.echo((report_json if as_json else report_text)(report, voice(language)))
        sys.exit(CHECK_FAILED if failed else 0)

    return run


def _save(report: "Report", path: Path, language: str) -> None:
    from signal_or_noise.export.document import report_html

    if any(
        isinstance(each.name, str) and Path(each.name).resolve() == path.resolve() for each in report.sources
    ):
        raise InputError(msg("The report would overwrite the data in “{path}”.", path=str(path)))
    try:
        path.write_text(report_html(report, language), encoding="utf-8")
    except OSError as error:
        raise InputError(msg("The report cannot be written to “{path}”.", path=str(path))) from error
