"""The controls of the row filter, which every page then respects."""

from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.data.column import summarize
from signal_or_noise.web import controls, draw
from signal_or_noise.web.cache import compute
from signal_or_noise.web.data_file import DataFile
from stats_core.columns import Kind
from stats_core.messages import Number, msg
from stats_core.tables import ColumnSummary

_FEW_NUMBERS = 12


def filter_rows(file: DataFile, data: Dataset) -> None:
    """`data` is the file before any filter, whose values are the ones to choose from."""
    names = list(data.frame.columns)
    hint = msg("Every page then uses only these rows.")
    chosen = controls.choices(
        "filter", msg("Filter rows by"), names, help=hint, about=file.about(file.filter_resets)
    )
    wanted = {name: _conditions(compute(summarize, data, name), file) for name in chosen}
    file.keep_rows({name: conditions for name, conditions in wanted.items() if conditions})
    if file.filter_problem:
        draw.note(msg("{problem} This filter is not applied.", problem=file.filter_problem), "bad")


def _conditions(column: ColumnSummary, file: DataFile) -> dict[str, Any]:
    name, about = column.name, file.about(file.filter_resets, column.name, column.kind)
    listed = len(column.commonest) == column.distinct
    if column.kind is Kind.TIME and column.low is not None:
        first, last = str(column.low.date()), str(column.high.date())
        start = controls.text("from", msg("“{column}” from", column=name), first, about=about).strip()
        end = controls.text("to", msg("“{column}” up to", column=name), last, about=about).strip()
        return _changed(at_least=(start or first, first), at_most=(end or last, last))
    if column.kind is Kind.NUMBER and column.distinct > _FEW_NUMBERS:
        low, high = float(column.low), float(column.high)
        least = controls.number("least", msg("“{column}” from", column=name), low, low, high, about=about)
        most = controls.number("most", msg("“{column}” up to", column=name), high, low, high, about=about)
        return _changed(at_least=(least, low), at_most=(most, high))
    if not listed:
        text = controls.text("contains", msg("“{column}” contains", column=name), about=about)
        return _changed(contains=(text, ""))
    values: dict[str, Any] = {str(value): value for value in column.commonest} | dict.fromkeys(
        [""] * bool(column.missing)
    )
    wording = {code: _worded(value) for code, value in values.items()}
    picked = controls.choices("values", msg("“{column}” is one of", column=name), wording, about=about)
    if not picked:
        return {}
    others = controls.toggle("exclude", msg("Leave these out instead"), about=about)
    return {"none_of" if others else "one_of": [values[code] for code in picked]}


def _changed(**settings: tuple[object, object]) -> dict[str, object]:
    return {name: value for name, (value, default) in settings.items() if value != default}


def _worded(value: object) -> object:
    if value is None:
        return msg("(blank)")
    return value if isinstance(value, bool | str) else Number(value, ".15g")  # type: ignore[arg-type]
