"""The parts of a report. They hold messages and numbers, so one report serves every language and output."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, TypeAlias

import pandas as pd

from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.engines import engine_line
from stats_core import Table
from stats_core.messages import Message, Number, labelled, msg, quoted
from stats_core.roles import Understanding
from stats_core.tables.layout import doubts_about_rows

Tone: TypeAlias = Literal["good", "bad", "caution", "neutral"]
EXAMPLE_MARK = msg("Example data, not yours")
SAMPLE_MARK = msg("On a random sample")


@dataclass(frozen=True)
class Verdict:
    """The answer: one plain sentence with its uncertainty, and at most a line more."""

    text: Message
    tone: Tone = "neutral"
    detail: Message | None = None


@dataclass(frozen=True)
class KeyFigure:
    label: Message
    value: object
    detail: Message | None = None


@dataclass(frozen=True)
class Note:
    """A paragraph. With a tone it stands out as a finding or a warning."""

    text: Message
    tone: Tone | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """`draw` runs only when the chart is shown. With a `key`, the page reports clicks under that name.

    Where the title `is_finding`, outputs that have no charts still say it.
    """

    title: Message
    draw: Callable[[Style], Figure]
    caption: Message | None = None
    key: str | None = None
    is_finding: bool = False
    _drawn: dict[Style, Figure] = field(default_factory=dict, init=False, repr=False)

    def figure(self, style: Style) -> Figure:
        if style not in self._drawn:
            self._drawn[style] = self.draw(style)
        return self._drawn[style]


@dataclass(frozen=True)
class Column:
    """A heading (a message, or the user's text) and the Python format of the numbers under it."""

    label: Message | str
    spec: str = ""


@dataclass(frozen=True, eq=False)
class Grid:
    """A table. Cells are numbers, messages or the user's text; `columns` picks and titles the frame's.

    A `raw` grid holds rows of the upload, so it stays on the page and out of every export.
    With a `key`, the page reports the selected row under that name.
    """

    title: Message
    frame: pd.DataFrame
    columns: Mapping[str, Column]
    caption: Message | None = None
    sortable: bool = False
    raw: bool = False
    key: str | None = None

    @classmethod
    def of(
        cls,
        title: Message,
        headings: Sequence[Column | Message | str | None],
        rows: Iterable[Sequence[object]],
        caption: Message | None = None,
        **options: Any,
    ) -> "Grid":
        """A table from rows with a cell for each heading. A heading of `None` leaves its column out."""
        names = list(map(str, range(len(headings))))
        columns = {
            name: each if isinstance(each, Column) else Column(each)
            for name, each in zip(names, headings, strict=True)
            if each is not None
        }
        return cls(title, pd.DataFrame(list(rows), columns=names), columns, caption, **options)


@dataclass(frozen=True)
class Code:
    title: Message
    text: str
    language: str = "python"


@dataclass(frozen=True, eq=False)
class Download:
    """A table that the page offers as CSV. It is made only when asked for."""

    label: Message
    file_name: str
    make: Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class Folded:
    """Depth that stays closed, and undrawn, until it is wanted. A `page_only` fold is in no export."""

    title: Message
    blocks: "Sequence[Block]"
    page_only: bool = False


Block: TypeAlias = Note | Chart | Grid | Code | Download | Folded


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """An A/B test's line in the log of saved tests. A plan has no `outcome` yet.

    `lift` is the one planned for or found, and `planned` tells whether a result was judged against a plan.
    """

    lift: Message | None
    outcome: Message | None = None
    start: date | None = None
    end: date | None = None
    planned: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """One answer. On the page, the first chart or grid sits beside the controls.

    `snippet` is Python that leaves `result` in a variable of that name, and `--json` prints `result`
    without its `repr=False` fields.
    `understood` says how the data was read and what was left out, which every output puts by the verdict.
    `example` marks an answer to example numbers; one on an example table is marked through its `sources`.
    An answer on a table in an engine is marked as one on a sample, unless it is known to use `all_rows`.
    """

    title: Message
    verdict: Verdict
    figures: Sequence[KeyFigure] = ()
    blocks: Sequence[Block] = ()
    method: Sequence[Message] = ()
    settings: Sequence[tuple[Message, object]] = ()
    sources: Sequence[Dataset] = ()
    result: object = None
    snippet: str = ""
    understood: Sequence[Understanding] = ()
    example: bool = False
    all_rows: bool = False
    log_entry: LogEntry | None = None

    def __post_init__(self) -> None:
        for each in self.understood:
            each.require()

    @property
    def source_names(self) -> list[str | Message]:
        return list(dict.fromkeys(name for each in self.sources for name in each.names))

    @property
    def on_example(self) -> bool:
        return self.example or any(each.is_example for each in self.sources)

    @property
    def mark(self) -> Message | None:
        """What every output puts in the verdict's own box."""
        return EXAMPLE_MARK if self.on_example else SAMPLE_MARK if self.on_sample else None

    @property
    def on_sample(self) -> bool:
        whole = self.all_rows or any(each.reads_all_rows for each in self.understood)
        return not whole and any(each.table.is_sample for each in self.sources)

    @property
    def left_out(self) -> list[Message]:
        """Rows that the reader lost, how the tables were prepared, and what the verdict does not use."""
        steps = [line for source in self.sources for line in source.table.steps]
        rows = self.by_file(lambda table: doubts_about_rows(table.doubts)) if self.understood else []
        reach = [line for source in self.sources if (line := engine_line(source.table, self.on_sample))]
        return [*reach, *rows, *steps, *(line for each in self.understood for line in each.left_out)]

    def by_file(self, lines: Callable[[Table], Iterable[Message]]) -> list[Message]:
        """Some lines about each source's table. Among several files, each line names its own."""
        found = [(source.name, line) for source in self.sources for line in lines(source.table)]
        return [labelled(quoted(name), line) if self.sources[1:] else line for name, line in found]


def holds_numbers(column: pd.Series) -> bool:
    """Whether a grid's column is all numbers and blanks, so that it sorts and aligns as numbers."""
    if column.dtype != object:
        return column.dtype.kind in "iuf"
    return all(isinstance(cell, Number) for cell in column.dropna())


def unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, those inside folds included."""
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Folded) else [block]


def filter_lines(sources: Sequence[Dataset], *, named: bool = False) -> list[Message]:
    """What filters took away. Among several files, each line names its own, and so do those with none."""
    distinct = list({each.key: each for each in sources}.values())
    lines = [(each.name, line) for each in distinct for line in each.table.filters]
    if not (lines and (named or distinct[1:])):
        return [line for _, line in lines]
    whole = [each.name for each in distinct if not each.table.filters]
    filtered = [labelled(quoted(name), line) for name, line in lines]
    return filtered + [msg("The filter does not apply to {files}.", files=whole)] * bool(whole)


def exported(report: Report) -> list[Block]:
    """The blocks that leave the page. Filters and roles lead, as a reader has no controls that show them."""
    filters = [Note(line, "caution") for line in filter_lines(report.sources)]
    reading = [Note(line) for line in (*(each.read_as for each in report.understood), *report.left_out)]
    leading = [note for note in (*filters, *reading) if note.text.template and note not in report.blocks]
    return [*leading, *_public(report.blocks)]


def _public(blocks: Sequence[Block]) -> list[Block]:
    return [
        replace(block, blocks=_public(block.blocks)) if isinstance(block, Folded) else block
        for block in blocks
        if not ((isinstance(block, Folded) and block.page_only) or (isinstance(block, Grid) and block.raw))
    ]
