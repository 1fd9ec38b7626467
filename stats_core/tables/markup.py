"""Tables in HTML, which many exports save under the name of a workbook."""

import re
from html.parser import HTMLParser
from itertools import zip_longest

from stats_core.messages import InputError, msg
from stats_core.tables.cells import Reading, Sheet, text_cells
from stats_core.tables.limits import Limits
from stats_core.tables.source import choose

_START = re.compile(
    rb"(?is)\s*+(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:!doctype\s+html|html|head|body|meta|style|div|table)[\s>]"
)
_WIDEST_SPAN = 1000


def is_html(text: bytes) -> bool:
    return bool(_START.match(text[:10_000]))


def read_html(text: bytes, wanted: str | None, limits: Limits) -> Sheet:
    """The table that is asked for, or else the one with the most rows."""
    parser = _Tables(limits)
    parser.feed(text.decode())
    found = [rows for rows in parser.tables if len(rows) > 1 and any(rows)]
    if not found:
        raise InputError(msg("The file is a web page with no table. Download the data itself."))
    tables = {f"Table {number}": rows for number, rows in enumerate(found, 1)}
    names = sorted(tables, key=lambda name: -len(tables[name]))
    rows = tables[name := choose(names, wanted)]
    limits.check_shape(len(rows), max(map(len, rows)))
    columns = [
        text_cells([" ".join("".join(cell).split()) or None for cell in cells])
        for cells in zip_longest(*rows, fillvalue="")
    ]
    return Sheet(columns, Reading("html", tuple(names), name) if len(names) > 1 else Reading("html"))


class _Tables(HTMLParser):
    """A cell is a list of pieces of text. It repeats down the rows that it spans, but not across."""

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.tables: list[list[list[list[str]]]] = []
        self.opened: list[list[list[list[str]]]] = []
        self.hanging: dict[tuple[int, int], list[str]] = {}
        self.cell: list[str] | None = None
        self.limits, self.count = limits, 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append([])
            self.opened.append(self.tables[-1])
            self.hanging, self.cell = {}, None
        elif tag == "tr" and self.opened:
            self.opened[-1].append([])
            self._fill()
        elif tag in ("td", "th") and self.opened and self.opened[-1]:
            self._start_cell(*(_span(dict(attrs).get(name)) for name in ("rowspan", "colspan")))
        elif tag == "br":
            self.handle_data(" ")
        elif tag in ("script", "style"):
            self.cell = None

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self.cell = None
        if tag == "table" and self.opened:
            self.opened.pop()

    def handle_data(self, data: str) -> None:
        if self.cell is not None:
            self.cell.append(data)

    def _start_cell(self, down: int, across: int) -> None:
        rows, self.cell = self.opened[-1], []
        self.count += down + across - 1
        self.limits.check_shape(self.count, 1, sheet=True)
        self.hanging |= {(len(rows) + below, len(rows[-1])): self.cell for below in range(1, down)}
        rows[-1] += [self.cell, *[[]] * (across - 1)]
        self._fill()

    def _fill(self) -> None:
        rows = self.opened[-1]
        while (above := self.hanging.pop((len(rows), len(rows[-1])), None)) is not None:
            rows[-1].append(above)


def _span(given: str | None) -> int:
    return min(int(given), _WIDEST_SPAN) if given and re.fullmatch("[1-9][0-9]{0,5}", given) else 1
