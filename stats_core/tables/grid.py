"""A sheet seen row by row, with the few facts about a row that layout is judged by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stats_core.messages import InputError, Message
from stats_core.tables.cells import MISSING, Cells, Sheet, excerpt, first_places, mask
from stats_core.tables.numbers import looks_like_number
from stats_core.tables.source import EMPTY
from stats_core.tables.times import looks_like_time

_HEAD_ROWS = 100
_COLUMNS_AT_EACH_END = 30
_RULE = re.compile(r"[-=_:+| ]{3,}")
_REMARK = re.compile(r"(?i)#[ \[#]|```|sep=|\*+ ?\w|(notes?|sources?|nguồn|ghi chú) ?:|\(\d+ rows?\)")


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a time or true/false, and so is unlikely to be a heading."""
    return looks_like_number(cell) or looks_like_time(cell) or cell.lower() in ("true", "false")


def is_known(cell: str) -> bool:
    return bool(cell) and cell.lower() not in MISSING


@dataclass(frozen=True)
class Row:
    """`values` and `words` are what the row holds in the columns where the data holds values."""

    at: int
    cells: list[str]
    filled: list[str]
    values: list[str]
    words: list[str]

    @property
    def is_remark(self) -> bool:
        """Whether it starts as a comment does, or as a footnote does and leaves cells empty."""
        first = next(iter(self.filled), "")
        whole = len(self.filled) == len(self.cells) > 1 and not first.startswith(("#", "sep="))
        return self.filled == ["#"] or (not whole and bool(_REMARK.match(first)))

    @property
    def is_rule(self) -> bool:
        """Whether it only draws a line, as under the header of a Markdown table."""
        return all(map(_RULE.fullmatch, self.filled))


class Grid:
    """`head` holds the first rows that are not empty. In a very wide sheet, rows show only both ends."""

    def __init__(self, sheet: Sheet) -> None:
        self.columns = sheet.columns
        count = len(self.columns[0]) if self.columns else 0
        full = sum(not cells.null_count for cells in self.columns)
        self.filled = np.full(count, full, np.min_scalar_type(len(self.columns)))
        for cells in self.columns:
            if 0 < cells.null_count < count:
                self.filled += mask(cells.is_valid())
        if not self.filled.any():
            raise InputError(EMPTY)
        self.width = sheet.width or len(self.columns)
        self.widths = np.full(count, self.width) if sheet.widths is None else sheet.widths
        used = [cells for cells in self.columns if cells.null_count < count]
        self.judged = used[:_COLUMNS_AT_EACH_END] + used[_COLUMNS_AT_EACH_END:][-_COLUMNS_AT_EACH_END:]
        self.typed: list[int] = []
        first = first_places(self.filled > 0, _HEAD_ROWS)
        # The later rows show what data looks like: how full it is, and which columns hold values.
        top = self.rows(first)
        rows = [row for row in top if not row.is_remark and not row.is_rule] or top
        later = rows[max(1, len(rows) // 3) :] or rows
        for position, cells in enumerate(zip(*(row.cells for row in later), strict=True)):
            known = list(filter(is_known, cells))[-25:]
            self.typed += [position] * (sum(map(is_value, known)) * 2 > len(known))
        self.usual_fill = int(np.median([len(row.filled) for row in later]))
        self.head = [self._row(row.at, row.cells) for row in top[:40]]

    def rows(self, places: Sequence[int]) -> list[Row]:
        picked = zip(places, *(_pick(cells, places) for cells in self.judged), strict=True)
        return [self._row(at, cells) for at, *cells in picked]

    def _row(self, at: int, cells: list[str]) -> Row:
        row = Row(at, cells, list(filter(None, cells)), [], [])
        for cell in filter(is_known, (cells[position] for position in self.typed)):
            (row.values if is_value(cell) else row.words).append(cell)
        return row

    def whole_row(self, at: int) -> list[str]:
        return [" ".join((cells[at].as_py() or "").split()) for cells in self.columns]

    def about(self, sentence: Message, places: Sequence[int]) -> Message:
        """Fill in a sentence about some rows with their count, and the first one's number and text."""
        facts = {"n": len(places), "row": int(places[0]) + 1, "text": excerpt(self.whole_row(places[0]))}
        return replace(sentence, values=facts)


def _pick(cells: Cells, places: Sequence[int]) -> list[str]:
    if len(cells) > 50 * len(places):  # `take` would first join the chunks of the whole column
        return [cells[at].as_py() or "" for at in places]
    return [cell or "" for cell in cells.take(np.array(places, np.int64)).to_pylist()]
