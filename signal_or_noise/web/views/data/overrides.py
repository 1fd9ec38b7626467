"""The controls that override how a file is read."""

from typing import Any

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.data.wording import ENCODINGS, SEPARATORS, TYPES
from signal_or_noise.web import controls, draw
from signal_or_noise.web.data_file import DataFile
from signal_or_noise.web.visitor import label
from stats_core.messages import Message, Number, msg
from stats_core.tables import Reading

_DETECT = msg("Detect")
_TYPES: dict[str | None, Message] = {None: _DETECT} | dict(TYPES.items())
_LAST_HEADER_ROW = 50


def override(file: DataFile) -> None:
    """Draw the controls that apply to the file's format, and read it again if one has moved."""
    if file.in_engine:
        draw.caption(msg("The engine decides the columns and their types."))
        return
    reading = file.as_read.table.reading if file.as_read else Reading("text", encoding="", header_row=0)
    options: dict[str, Any] = {}

    def offer(name: str, title: Message, choices: dict[Any, Any]) -> None:
        options[name] = controls.choice(name, title, {None: _DETECT} | choices, about=file.about())

    if len(reading.sheets) > 1:
        offer("sheet", msg("Sheet"), {sheet: sheet for sheet in reading.sheets})
    if reading.format == "text":
        offer("separator", msg("Separator"), SEPARATORS)
    if reading.header_row is not None:
        rows = {row: msg("Row {row}", row=row) for row in range(1, _LAST_HEADER_ROW + 1)}
        offer("header_row", msg("Header"), {0: msg("No header"), **rows})
    if reading.encoding is not None:
        offer("encoding", msg("Encoding"), ENCODINGS)
    if reading.format == "text":
        as_text = controls.toggle("quotes", msg("Ignore quotation marks"), about=file.about())
        options["quotes"] = False if as_text else None
    layout = tuple(options.items())
    offer("decimal", msg("Decimal mark"), {".": msg("Point: 12.5"), ",": msg("Comma: 12,5")})
    offer("day_first", msg("Dates"), {True: msg("Day first: 31/01"), False: msg("Month first: 01/31")})
    hint = msg("Put a semicolon between codes, such as -200; unknown")
    codes = controls.text("missing", msg("Missing-value codes"), help=hint, about=file.about())
    options["missing"] = [code.strip() for code in codes.split(";") if code.strip()] or None
    real = controls.toggle("placeholders", msg("Keep codes such as −999 as real values"), about=file.about())
    options["keep_placeholders"] = real or None
    settled = (file.options or {}).get("placeholders")
    if settled and not st.button(label(msg("Forget my answers about codes"))):
        options["placeholders"] = settled
    # Types belong to the columns of one layout, so that layout is read before they are offered.
    if any((file.options or {}).get(name) != value for name, value in layout):
        file.read(_given(options))
    options["types"] = _types(file, layout) or None
    file.read(_given(options))


def offer_codes(file: DataFile, data: Dataset) -> None:
    """Let the first doubtful missing-value code be settled here, without waiting for an analysis to ask."""
    if not (doubtful := data.table.codes):
        return
    codes = [each for each in doubtful if each.column == doubtful[0].column]
    values = [each.code for each in codes]
    words = {"codes": [Number(value, ".15g") for value in values], "column": codes[0].column}
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            draw.note(
                msg(
                    "In “{column}”, {codes} lies far from the other values. Does it mean “not measured”?",
                    **words,
                )
            )
        st.button(label(msg("Yes, count it as blank")), on_click=file.settle_codes, args=(codes, values))
        st.button(label(msg("No, it is real")), on_click=file.settle_codes, args=(codes, ()))


def _types(file: DataFile, layout: object) -> dict[str, str]:
    if file.as_read is None:
        return {}
    names = list(file.as_read.frame.columns)
    columns = controls.choices("retype", msg("Set the type of"), names, about=file.about(layout))
    wanted = {
        column: controls.choice(
            "type",
            msg("Type of “{column}”", column=column),
            _TYPES,
            about=file.about(layout, column),
        )
        for column in columns
    }
    return {column: kind for column, kind in wanted.items() if kind}


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
