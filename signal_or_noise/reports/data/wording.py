"""The words for formats, separators and column types."""

from datetime import datetime
from typing import Any

from stats_core.messages import Message, Number, msg
from stats_core.tables import Table, delimited

SEPARATORS = {
    "comma": msg("Commas"),
    "semicolon": msg("Semicolons"),
    "tab": msg("Tabs"),
    "bar": msg("Vertical bars"),
    "spaces": msg("Spaces"),
    "none": msg("None: one column"),
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": msg("Windows, Western"),
    "cp1258": msg("Windows, Vietnamese"),
    "cp1250": msg("Windows, Central European"),
    "cp1251": msg("Windows, Cyrillic"),
    "gb18030": msg("Chinese"),
    "cp932": msg("Japanese"),
    "cp949": msg("Korean"),
}
TYPES = {
    "number": msg("Number"),
    "yes_no": msg("Yes/no"),
    "time": msg("Date"),
    "text": msg("Text"),
    "labels": msg("Labels (ignoring case)"),
}
_TEXT_FORMATS = {
    "comma": msg("text with commas between the cells"),
    "semicolon": msg("text with semicolons between the cells"),
    "tab": msg("text with tabs between the cells"),
    "bar": msg("text with vertical bars between the cells"),
    "spaces": msg("text with spaces between the cells"),
    "none": msg("text with one cell on each line"),
}
_FORMATS = {"json": "JSON", "jsonl": "JSON Lines", "xml": "XML", "html": "HTML", "parquet": "Parquet"}


def how_read(table: Table) -> Message:
    if table.remote:
        return msg("Read through “{name}”.", name=table.remote.session.name)
    reading = table.reading
    form: object = _FORMATS.get(reading.format) or msg("text")
    if reading.format == "workbook":
        form = msg("the sheet “{sheet}” of a workbook", sheet=reading.sheet)
    for name, mark in delimited.SEPARATORS.items():
        form = _TEXT_FORMATS[name] if mark == reading.separator else form
    if reading.header_row is None:
        return msg("Read as {form}.", form=form)
    if not reading.header_row:
        return msg("Read as {form}, with no header.", form=form)
    return msg("Read as {form}, with the header in row {row}.", form=form, row=reading.header_row)


def brief(value: Any, *, plain: bool = False) -> object:
    """A value short enough for a table. `plain` writes a year or an ID without thousands separators."""
    if isinstance(value, datetime):
        return value.date()
    if isinstance(value, str):
        return value if len(value) <= 28 else value[:27] + "…"
    return Number(value, ".15g") if plain and not isinstance(value, bool | None) else value
