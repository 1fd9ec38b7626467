"""Tables as CSV files and workbooks in which nothing is a formula."""

import io
import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import pandas as pd

from signal_or_noise.reports.blocks import Grid
from stats_core.messages import Message, Number, Translator

FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
# A sign before digits, marks and a unit calls no function and names no cell.
SIGNED_NUMBER = r"[-+]|[-+] ?[$€£]?[\d.,][\d.,' ]*(?:[eE][+-]?\d+)? ?[%$€£₫]?"
_TIME_FORMATS = {10: "yyyy-mm-dd", 19: "yyyy-mm-dd hh:mm:ss"}


def frame_file(frame: pd.DataFrame, name: str) -> bytes:
    return frame_workbook(frame) if name.endswith(".xlsx") else frame_csv(frame)


def frame_workbook(frame: pd.DataFrame) -> bytes:
    """Text is stored as text, so it needs no mark to stay so. Plain numbers and ISO dates are typed."""
    from xlsxwriter import Workbook

    with Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        formats = {length: book.add_format({"num_format": each}) for length, each in _TIME_FORMATS.items()}
        for column, (name, cells) in enumerate(frame.items()):
            sheet.write_string(0, column, str(name))
            for row, text in enumerate(cells.astype("str").fillna("").tolist(), 1):
                if not isinstance(value := _typed(text), str):
                    sheet.write(
                        row, column, value, formats[len(text)] if isinstance(value, datetime) else None
                    )
                elif text:
                    sheet.write_string(row, column, text)
    return buffer.getvalue()


def _typed(text: str) -> Any:
    if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d\d?)?", text, re.ASCII):
        return float(text)
    if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    return {"True": True, "False": False}.get(text, text)


def frame_csv(frame: pd.DataFrame) -> bytes:
    """The byte-order mark makes Excel read the text as UTF-8."""
    safe = frame.apply(lambda column: _as_text(column) if column.dtype.kind == "O" else column)
    header = _as_text(pd.Series(frame.columns)).tolist()
    return str(safe.to_csv(index=False, header=header)).encode("utf-8-sig")


def grid_csv(grid: Grid, translator: Translator) -> bytes:
    """All of a grid's rows, with its numbers unrounded."""

    def cell(value: object) -> object:
        if isinstance(value, Number):
            return value.value
        return translator.say(value) if isinstance(value, Message | list | tuple) else value

    frame = grid.frame[list(grid.columns)]
    frame = frame.apply(lambda column: column.map(cell) if column.dtype == object else column)
    return frame_csv(
        frame.set_axis([translator.say(column.label) for column in grid.columns.values()], axis=1)
    )


def _as_text(column: "pd.Series[str]") -> "pd.Series[str]":
    text = column.astype("str")
    risky = text.str.match(f"(?:{FORMULA})") & ~text.str.fullmatch(SIGNED_NUMBER)
    return text.mask(risky, "'" + text)
