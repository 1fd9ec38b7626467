"""Reports as Markdown and for the terminal."""

import re
import textwrap

from signal_or_noise.reports.blocks import Chart, Grid, Note, Report, exported, unfolded
from stats_core.messages import Message, Translator, labelled, msg, plural

TERMINAL_ROWS = 20
_ESCAPES = {ord(mark): f"\\{mark}" for mark in "\\`*_[]<>$~|&#"}


def markdown(value: object, translator: Translator) -> str:
    """Word a value as Markdown. The user's text goes in a code span, where nothing is parsed."""
    return translator.say(value, escape=lambda text: text.translate(_ESCAPES), quote=_span)


def _span(text: str) -> str:
    text = " ".join(text.splitlines()) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"`{text}`" if len(fence) == 1 else f"{fence} {text} {fence}"


def report_markdown(report: Report, translator: Translator) -> str:
    """The verdict and key figures, to paste in a ticket."""
    paragraphs = [f"**{markdown(report.verdict.text, translator)}**"]
    if report.mark:
        paragraphs.append(f"*{markdown(report.mark, translator)}*")
    if report.verdict.detail:
        paragraphs.append(markdown(report.verdict.detail, translator))
    paragraphs.append("\n".join(f"- {markdown(line, translator)}" for line in _key_lines(report)))
    paragraphs += [
        markdown(note.text, translator)
        for note in _notes(report)
        if note.tone or note.text in report.left_out
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def report_text(report: Report, translator: Translator) -> str:
    """The verdict, key figures, notes and first table."""

    def say(value: object) -> str:
        return translator.say(value, escape=printable)

    paragraphs = [
        "\n".join(say(line) for line in (report.verdict.text, report.verdict.detail, report.mark) if line),
        "\n".join(f"  {say(line)}" for line in _key_lines(report)),
        *(say(note.text) for note in _notes(report)),
    ]
    grid = next((block for block in unfolded(exported(report)) if isinstance(block, Grid)), None)
    if grid:
        paragraphs.append(_table(grid, translator))
    settings = [labelled(label, value) for label, value in report.settings]
    reading = report.by_file(lambda table: table.notes)
    paragraphs += [textwrap.indent("\n".join(map(say, lines)), "  ") for lines in (settings, reading)]
    return "\n\n".join(filter(None, paragraphs))


def printable(text: str) -> str:
    """Keep control characters in the user's text from steering the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def cells(grid: Grid, translator: Translator, rows: int) -> list[list[str]]:
    """The first rows of a grid, in words."""
    specs = [column.spec for column in grid.columns.values()]
    shown = grid.frame.head(rows)[list(grid.columns)].itertuples(index=False, name=None)
    return [[translator.say(value, spec) for value, spec in zip(row, specs, strict=True)] for row in shown]


def rows_left_out(grid: Grid, rows: int) -> object:
    left = len(grid.frame) - rows
    return plural("{n} more row is not shown.", "{n} more rows are not shown.", n=left) if left > 0 else None


def _notes(report: Report) -> list[Note]:
    return [block for block in exported(report) if isinstance(block, Note)]


def _key_lines(report: Report) -> list[Message]:
    charts = [block for block in exported(report) if isinstance(block, Chart) and block.is_finding]
    return [chart.title for chart in charts] + [
        msg("{label}: {value} ({detail})", label=each.label, value=each.value, detail=each.detail)
        if each.detail
        else labelled(each.label, each.value)
        for each in report.figures
    ]


def _table(grid: Grid, translator: Translator) -> str:
    header = [translator.say(column.label) for column in grid.columns.values()]
    rows = [[printable(cell) for cell in row] for row in (header, *cells(grid, translator, TERMINAL_ROWS))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    left = rows_left_out(grid, TERMINAL_ROWS)
    return "\n".join(
        [translator.say(grid.title, escape=printable), *lines, *([translator.say(left)] if left else [])]
    )
