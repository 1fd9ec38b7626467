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
from signal_or_noise.language import LANGUAGES, translator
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


def load(*paths: str) -> "Dataset":
    """One table from the files, by the running command's `reading_options` and `preparing_options`.

    A filter applies to each file that has its column, or else to the table that they make.
    """
    meta = click.get_current_context().meta
    options = dict(meta.get("reading", {}))
    filters, later = options.pop("where", ()), []
    datasets = [_read(path, options, among_others=len(paths) > 1) for path in dict.fromkeys(paths)]
    for text in filters:
        fitting = [each for each in datasets if _can_filter(each, text)]
        datasets = [_filtered(each, text) if each in fitting else each for each in datasets]
        later += [] if fitting else [text]
    data = meta["prepare"](datasets) if "prepare" in meta else datasets[0]
    return functools.reduce(_filtered, later, data)


def _read(path: str, options: dict[str, Any], *, among_others: bool) -> "Dataset":
    from signal_or_noise.datasets import Dataset, call, file_dataset
    from stats_core import engines, read_table
    from stats_core.engines.files import is_large

    if is_large(Path(path)) or (":" in path[2:] and not Path(path).exists()):
        if options.keys() - {"separator", "decimal", "missing", "keep_placeholders"}:
            raise InputError(
                msg(
                    "Of the options for reading, a table in an engine takes only --where, "
                    "--separator, --decimal, --missing and --keep-placeholders."
                )
            )
        table, code = engines.open_table(path, **options), call("engines.open_table", path, **options)
        return Dataset(path, table, code, key=code)
    if among_others and "types" in options:
        untyped = {name: value for name, value in options.items() if name != "types"}
        columns = read_table(path, **untyped).frame.columns
        options = options | {"types": {name: to for name, to in options["types"].items() if name in columns}}
    return file_dataset(path, read_table(path, **options), options)


def _can_filter(data: "Dataset", text: str) -> bool:
    from stats_core.tables.filters import parse_condition

    try:
        return parse_condition(text, data.frame.columns)[0] in data.frame
    except InputError:
        return False


def _filtered(data: "Dataset", text: str) -> "Dataset":
    from signal_or_noise.datasets import Source, call
    from stats_core.tables.filters import parse_condition

    column, conditions = parse_condition(text, data.frame.columns)
    step = f".{call('where', column, **conditions)}"
    table, code = data.table.where(column, **conditions), Source(data.code + step)
    return replace(data, table=table, code=code, key=data.key + step, whole_key=data.whole_key or data.key)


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
            click.echo(wording(asked, translator(language)), err=not as_json)
            sys.exit(BAD_INPUT)
        except InputError as error:
            click.echo(translator(language).say(error.message, escape=printable), err=True)
            sys.exit(BAD_INPUT)
        click.echo((report_json if as_json else report_text)(report, translator(language)))
        sys.exit(CHECK_FAILED if failed else 0)

    return run


def _save(report: "Report", path: Path, language: str) -> None:
    from signal_or_noise.export.document import report_html

    files = [name for each in report.sources for name in each.names if isinstance(name, str)]
    if path.resolve() in (Path(name).resolve() for name in files):
        raise InputError(msg("The report would overwrite the data in “{path}”.", path=str(path)))
    try:
        path.write_text(report_html(report, language), encoding="utf-8")
    except OSError as error:
        raise InputError(msg("The report cannot be written to “{path}”.", path=str(path))) from error
