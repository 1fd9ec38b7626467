"""Choosing what is before and what is after: files, or two parts of one file."""

from typing import Any

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.latency.compare import compare
from signal_or_noise.reports.latency.source import (
    DEFAULT_MARGIN,
    RELEASE,
    Log,
    both_lines,
    guess,
    log_of,
    oldest_first,
    sides,
)
from signal_or_noise.web import controls, draw, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.latency.reading import layout_controls, log_control, options_controls, unsure
from stats_core.messages import InputError, msg

Sides = tuple[list[Log], list[Log]]


def show(page: Page) -> None:
    files = uploads.uploaded()
    ways = {"files": msg("Two files"), "groups": msg("Two groups in one file")}
    with page.controls:
        by_file = len(files) > 1 and controls.choice("sides", msg("Compare"), ways, about=files) == "files"
    before, after = _files(page, files) if by_file else _groups(page)
    if before and after:
        page.read_as(both_lines(before[0], after[0]))
    with page.controls:
        margin = controls.number(
            "margin",
            msg("Margin (%)"),
            DEFAULT_MARGIN,
            0.0,
            100.0,
            step=1.0,
            help=msg("A change smaller than this does not matter to you."),
        )
    options = options_controls(page, [*before, *after])
    with page.more:
        log = log_control()
    page.show(compute(compare, before, after, options, margin, log=log))


def _files(page: Page, files: list[Dataset]) -> Sides:
    names, by_key = {each.key: each.name for each in files}, {each.key: each for each in files}
    first, last = compute(oldest_first, files[-2:])
    several = msg("Choose several files to allow for how much runs differ.")
    with page.controls:
        old = controls.choices("before", msg("Before"), names, [first], help=several, about=files)
        new = controls.choices("after", msg("After"), names, [last], help=several, about=files)
    # Files with the same columns are read in the same way, apart from one side against the other.
    picked = [(at, by_key[key]) for at, keys in enumerate((old, new)) for key in keys]
    readings: dict[tuple[object, ...], dict[str, Any]] = {}
    with page.reading(unsure=any(unsure(data) for _, data in picked)):
        for at, data in picked:
            if (kind := (at, *data.frame.columns)) not in readings:
                with st.container():
                    draw.html("title", data.name)
                    readings[kind] = layout_controls(data, f"-{len(readings)}")
    logs = [compute(log_of, data, readings[at, *data.frame.columns]) for at, data in picked]
    return logs[: len(old)], logs[len(old) :]


def _groups(page: Page) -> Sides:
    with page.controls:
        data = uploads.pick([RELEASE])
        layout, names = compute(guess, data), list(data.frame.columns)
        by = controls.optional_column("by", msg("Told apart by"), names, layout.version, about=data)
    with (reading := page.reading(unsure=unsure(data))):
        chosen = layout_controls(data)
        run = controls.optional_column("run", msg("Runs told apart by"), names, layout.run, about=data)
    if by is None:
        raise InputError(msg("Upload a second file, or choose the column that tells before from after."))
    order = compute(sides, data, by, chosen)
    values = {value: str(value) for value in order.values}
    with page.controls if len(values) > 2 or not order.known else reading:
        old = controls.choice("old", msg("Before"), values, about=data)
        new = controls.choice("new", msg("After"), values, list(values)[-1], about=data)
    return [compute(log_of, data, chosen, (by, old), run)], [compute(log_of, data, chosen, (by, new), run)]
