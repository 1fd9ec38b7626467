"""A file at a glance: its size, its columns, its first rows and the notes on how it was read."""

import math
from typing import Any

import numpy as np
import pandas as pd

from signal_or_noise.datasets import Dataset, Source, call
from signal_or_noise.reports.bars import Bars
from signal_or_noise.reports.blocks import Block, Column, Download, Grid, Note, Report, Verdict
from signal_or_noise.reports.data.wording import TYPES, brief, how_read
from signal_or_noise.reports.snippets import snippet
from stats_core import tables
from stats_core.columns import Kind, is_postcode
from stats_core.messages import Message, Number, msg, plural, quoted
from stats_core.tables import ColumnSummary, Overview

_SPARK_BARS = 18
_MOST_DOUBTS = 3
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 10, 60


def overview_report(data: Dataset, *, rows_first: bool = False) -> Report:
    summary = tables.overview(data.frame)
    table = data.table
    doubts = [*table.doubts, *_placeholders(data)]
    size = msg(
        "The table has {rows} and {columns}.",
        rows=plural("{n} row", "{n} rows", n=table.rows),
        columns=plural("{n} column", "{n} columns", n=len(summary.columns)),
    )
    check = plural("There is {n} thing to check.", "There are {n} things to check.", n=len(doubts))
    # The page asks about doubtful codes itself, so they need no caution above its question.
    shown = [*table.filters, *table.doubts[:_MOST_DOUBTS]]
    plain = [note for note in table.notes if note not in doubts]
    rest = [note for note in [*doubts, *plain] if note not in (*shown, *table.steps)]
    lead, last = (_columns(data, summary), _preview(data))[:: -1 if rows_first else 1]
    blocks: list[Block] = [*(Note(line, "caution") for line in shown), lead]
    if rest:
        heading = msg("Left out, converted or assumed")
        blocks.append(Grid.of(msg("How the file was read"), [heading], [[note] for note in rest]))
    blocks += [
        last,
        Download(
            msg("Download the sample") if table.is_sample else msg("Download the table as read"),
            "table.csv",
            data.frame.copy,
        ),
    ]
    return Report(
        title=msg("Data"),
        verdict=Verdict(size, "caution", check) if doubts else Verdict(size),
        blocks=blocks,
        method=[
            msg(
                "A column’s type is decided from all of its cells. Whatever was left out or assumed is noted."
            ),
            msg("Each small chart is a histogram, or for text the counts of the most common labels."),
        ],
        settings=[(msg("Format"), how_read(table))],
        sources=[data],
        result=summary,
        snippet=snippet(table=data.code, result=call("tables.overview", Source("table.frame"))),
    )


def share(part: float) -> Number:
    """A share with enough decimals that it never rounds to none or all unless it is."""
    gap = min(part, 1 - part)
    return Number(part, f".{max(1, math.ceil(-math.log10(gap * 100))) if gap else 0}%")


def is_plain(column: ColumnSummary) -> bool:
    """Whether a column's numbers are years, IDs or postcodes, which take no thousands separator."""
    if column.kind is not Kind.NUMBER or column.low is None:
        return False
    years = 1800 <= column.low <= column.high <= 2200 and column.high % 1 == 0
    return years or column.is_identifier or is_postcode(column.name)


def _columns(data: Dataset, summary: Overview) -> Grid:
    rows = [
        (
            each.name,
            _type(each, data.table.units.get(each.name)),
            share(each.missing / max(summary.rows, 1)),
            each.distinct,
            _range(each),
            _spark(each),
        )
        for each in summary.columns
    ]
    headings = [msg("Column"), msg("Type"), msg("Blank"), msg("Distinct"), msg("Values"), msg("Distribution")]
    return Grid.of(msg("Columns"), headings, rows, sortable=len(rows) > 15)


def _type(column: ColumnSummary, unit: str | None) -> Message:
    if not column.distinct:
        return msg("Empty")
    kind = msg("ID") if column.is_identifier else TYPES[column.kind]
    return msg("{type} ({unit})", type=kind, unit=unit) if unit else kind


def _range(column: ColumnSummary) -> object:
    if column.low is not None:
        low, high = (brief(end, plain=is_plain(column)) for end in (column.low, column.high))
        return low if low == high else msg("{low} to {high}", low=low, high=high)
    if column.kind is Kind.YES_NO and column.distinct:
        return msg("{share} yes", share=share(column.commonest.get(True, 0) / sum(column.commonest.values())))
    values = [brief(value) for value in list(column.commonest)[:3]]
    if len(values) == column.distinct and sum(len(str(value)) for value in values) < 40:
        return values or None
    return msg("such as {value}", value=values[0])


def _spark(column: ColumnSummary) -> Bars:
    if column.counts:
        starts = np.unique(np.arange(_SPARK_BARS) * len(column.counts) // _SPARK_BARS)
        heights = np.add.reduceat(column.counts, starts) / np.diff(starts, append=len(column.counts))
    else:
        heights = np.array(list(column.commonest.values())[: _SPARK_BARS // 2], float)
    heights = np.pad(heights, (0, max(_SPARK_BARS // 3 - len(heights), 0)))  # or two bars would be slabs
    return Bars(
        () if column.is_identifier or not heights.any() else tuple((heights / heights.max()).tolist())
    )


def _preview(data: Dataset) -> Grid:
    """Numbers are shown in full, so that they can be held against the file."""
    head = data.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    cells = {
        f"{at} {name}": list(map(_in_full, column.tolist())) for at, (name, column) in enumerate(head.items())
    }
    columns = {key: Column(str(name)) for key, name in zip(cells, head.columns, strict=True)}
    cut = data.frame.shape[1] > _PREVIEW_COLUMNS
    caption = msg("The first {n} columns are shown.", n=_PREVIEW_COLUMNS) if cut else None
    return Grid(msg("First rows"), pd.DataFrame(cells, dtype=object), columns, caption, raw=True)


def _in_full(cell: Any) -> object:
    if isinstance(cell, int) and abs(cell) >= 1e15:  # as a number it would be rounded
        return str(cell)
    return None if pd.isna(cell) else cell if isinstance(cell, pd.Timestamp) else brief(cell, plain=True)


def _placeholders(data: Dataset) -> list[Message]:
    columns: dict[float, list[Message]] = {}
    for found in data.table.codes or ():
        columns.setdefault(found.code, []).append(quoted(found.column))
    return [
        msg(
            "{code} lies far from the other values in {columns}. It may stand for “not measured”.",
            code=Number(code, ".15g"),
            columns=names,
        )
        for code, names in columns.items()
    ]
