"""A report as JSON that needs neither its data nor the code that worded it. It is a stored format."""

import json
import math
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from signal_or_noise.datasets import Dataset
from signal_or_noise.export.document import MOST_ROWS
from signal_or_noise.export.text import rows_left_out
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import Style
from signal_or_noise.language import translator, verbatim
from signal_or_noise.reports.bars import Bars
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Code,
    Column,
    Folded,
    Grid,
    KeyFigure,
    Note,
    Report,
    Verdict,
    exported,
    holds_numbers,
)
from stats_core import Table
from stats_core.messages import Message, Number


def freeze(report: Report, language: str) -> dict[str, Any]:
    say = translator(language).say
    verdict = report.verdict
    return {
        "title": say(report.title),
        "verdict": [say(verdict.text), verdict.tone, say(verdict.detail or "")],
        "example": report.on_example,
        "figures": [[say(each.label), say(each.value), say(each.detail or "")] for each in report.figures],
        "blocks": list(_frozen(exported(report), language)),
        "method": [say(paragraph) for paragraph in report.method],
        "settings": [[say(name), say(value)] for name, value in report.settings],
        "sources": [[say(each.name), [say(note) for note in each.table.notes]] for each in report.sources],
        "snippet": report.snippet,
    }


def thaw(frozen: dict[str, Any]) -> Report:
    """A report that every output can draw, in the language that it was frozen in."""
    text, tone, detail = frozen["verdict"]
    return Report(
        title=verbatim(frozen["title"]),
        verdict=Verdict(verbatim(text), tone, _if_any(detail)),
        example=frozen["example"],
        figures=[KeyFigure(verbatim(name), value, _if_any(more)) for name, value, more in frozen["figures"]],
        blocks=[_thawed(block) for block in frozen["blocks"]],
        method=[verbatim(paragraph) for paragraph in frozen["method"]],
        settings=[(verbatim(name), value) for name, value in frozen["settings"]],
        sources=[
            Dataset(name, Table(pd.DataFrame(), notes=tuple(map(verbatim, notes))), key=name)
            for name, notes in frozen["sources"]
        ],
        snippet=frozen["snippet"],
    )


def _frozen(blocks: Sequence[Block], language: str) -> Iterator[list[Any]]:
    say = translator(language).say
    for block in blocks:
        match block:
            case Note():
                yield ["note", say(block.text), block.tone]
            case Chart():
                figure = json.loads(block.figure(Style(language)).to_json())
                yield ["chart", say(block.title), say(block.caption or ""), figure]
            case Grid():
                caption = " ".join(map(say, filter(None, [block.caption, rows_left_out(block, MOST_ROWS)])))
                head = block.frame.head(MOST_ROWS)
                columns = [
                    [say(column.label), _cells(head[name], column.spec, language)]
                    for name, column in block.columns.items()
                ]
                yield ["grid", say(block.title), caption, columns]
            case Code():
                yield ["code", say(block.title), block.text, block.language]
            case Folded():
                yield ["fold", say(block.title), list(_frozen(block.blocks, language))]


def _cells(column: pd.Series, spec: str, language: str) -> list[Any]:
    """Words, or for a column of numbers each one with its format."""
    say = translator(language).say
    if not holds_numbers(column):
        return [{"bars": cell.heights} if isinstance(cell, Bars) else say(cell, spec) for cell in column]

    def number(cell: Any) -> list[Any] | None:
        usual = spec or ("," if isinstance(cell, Integral) else "")
        value, shown = (cell.value, cell.spec) if isinstance(cell, Number) else (cell, usual)
        if pd.isna(value) or not math.isfinite(value):
            return None
        return [int(value) if isinstance(value, Integral) else float(value), shown]

    return [number(cell) for cell in column]


def _thawed(block: list[Any]) -> Block:
    match block:
        case ["chart", title, caption, figure]:
            return Chart(verbatim(title), lambda _: Figure(**figure), _if_any(caption))
        case ["grid", title, caption, columns]:
            cells = {str(at): list(map(_cell, column)) for at, (_, column) in enumerate(columns)}
            headings = {str(at): Column(heading) for at, (heading, _) in enumerate(columns)}
            return Grid(verbatim(title), pd.DataFrame(cells, dtype=object), headings, _if_any(caption))
        case ["code", title, text, language]:
            return Code(verbatim(title), text, language)
        case ["fold", title, inner]:
            return Folded(verbatim(title), [_thawed(each) for each in inner])
    _, text, tone = block
    return Note(verbatim(text), tone)


def _cell(cell: Any) -> object:
    if isinstance(cell, dict):
        return Bars(tuple(cell["bars"]))
    return Number(*cell) if isinstance(cell, list) else cell


def _if_any(text: str) -> Message | None:
    return verbatim(text) if text else None
