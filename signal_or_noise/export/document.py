"""Blocks as HTML: pieces for the page, and a whole report in one file that opens offline."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from signal_or_noise.export.names import file_stem
from signal_or_noise.export.text import cells, rows_left_out
from signal_or_noise.figures.style import CONFIG, Style
from signal_or_noise.language import translator
from signal_or_noise.reports.bars import Bars
from signal_or_noise.reports.blocks import Chart, Grid, Report, exported, holds_numbers, unfolded
from stats_core.messages import Message, Translator, msg

TEMPLATES = Path(__file__).parent / "templates"
MOST_ROWS = 500
FONT = "system-ui, sans-serif"
HEADINGS = {
    "method": msg("Method"),
    "settings": msg("Settings"),
    "reading": msg("How the data was read"),
    "python": msg("Reproduce in Python"),
    "png": msg("Download as PNG"),
    "product": msg("Made with Signal or Noise"),
}

_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _unbroken(text: str) -> Markup:
    """Keep the likes of "n = 342" and "20.3 ms" on one line."""
    phrase = r"\b\w = [−\d.,]*\d|\d[\d.,]* [mµn]?s\b"
    return Markup(re.sub(phrase, r'<span class="sn-unbroken">\g<0></span>', str(escape(text))))


def _cells(grid: Grid, spoken: Translator) -> list[list[str]]:
    rows = cells(grid, spoken, MOST_ROWS)
    for at, name in enumerate(grid.columns):
        for row, value in zip(rows, grid.frame[name], strict=False):
            if isinstance(value, Bars):
                bars = "".join(f'<i style="height:{math.ceil(100 * each)}%"></i>' for each in value.heights)
                row[at] = Markup(f'<span class="sn-bars" aria-hidden="true">{bars}</span>')
    return rows


@cache
def pieces(language: str) -> Any:
    """The macros of `blocks.html`, speaking one language."""
    spoken = translator(language)

    return _environment.get_template("blocks.html").make_module(
        {
            "say": spoken.say,
            "for_plotly": Style(language).say,
            "unbroken": _unbroken,
            "cells": lambda grid: _cells(grid, spoken),
            "left_out": lambda grid: rows_left_out(grid, MOST_ROWS),
            "numeric": lambda grid: [holds_numbers(grid.frame[name]) for name in grid.columns],
            "headings": HEADINGS,
        }
    )


@dataclass(frozen=True)
class Chapter:
    """A report within a document, under its own `title`, with when it was made and the user's `note`."""

    report: Report
    title: object
    provenance: Message | None = None
    note: str = ""


def report_html(report: Report, language: str) -> str:
    return collection_html(report.title, [Chapter(report, report.title)], language)


def collection_html(
    title: object, chapters: Sequence[Chapter], language: str, lead: Grid | None = None
) -> str:
    """One file for any number of reports. Several start with their verdicts, and with the `lead`."""
    from plotly.io import to_html
    from plotly.offline import get_plotlyjs

    def chart(block: Chart) -> str:
        parts = block.figure(Style(language)).to_dict()
        parts["layout"] = parts["layout"] | {"font": parts["layout"].get("font", {}) | {"family": FONT}}
        return str(
            to_html(parts, CONFIG, auto_play=False, include_plotlyjs=False, full_html=False, validate=False)
        )

    has_charts = any(
        isinstance(block, Chart) for each in chapters for block in unfolded(exported(each.report))
    )
    return _environment.get_template("report.html").render(
        title=title,
        chapters=chapters,
        lead=lead,
        font=FONT,
        exported=exported,
        stem=lambda block, report: file_stem(block.title, translator(language), report),
        language=language,
        say=translator(language).say,
        pieces=pieces(language),
        headings=HEADINGS,
        kind=lambda block: type(block).__name__,
        chart=chart,
        plotly=get_plotlyjs() if has_charts else "",
    )
