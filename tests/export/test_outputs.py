"""Users' text stays text in every output."""

import csv
import io
import json
import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from signal_or_noise.datasets import call, file_dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.numbers import report_json
from signal_or_noise.export.spreadsheet import frame_csv, grid_csv
from signal_or_noise.export.text import report_markdown, report_text
from signal_or_noise.reports.blocks import Column, Folded, Grid, KeyFigure, Report, Verdict
from stats_core import Estimate, Table
from stats_core.messages import ENGLISH, Number, msg
from tests.support import HOSTILE_NAMES, visible_text


def report_about(name, **parts):
    grid = Grid(msg("Rows"), pd.DataFrame({"x": [name]}), {"x": Column(name)})
    verdict = Verdict(msg("The winner is {name} by * points.", name=name))
    parts = {"figures": [KeyFigure(msg("Name"), name)], "blocks": [grid]} | parts
    return Report(title=msg("Title"), verdict=verdict, **parts)


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_html_shows_the_name_itself(name):
    assert visible_text(report_html(report_about(name), "en")).count(name) == 4


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "`", "a``b", "`x`"])
def test_markdown_shows_the_name_itself_according_to_markdown_it(name):
    rendered = MarkdownIt("commonmark").render(report_markdown(report_about(name), ENGLISH))
    assert visible_text(rendered) == f"The winner is {name} by * points. Name: {name}"


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "line\nbreak", "back\\slash"])
def test_generated_code_passes_the_name_itself(name):
    assert eval(call("dict", a=name, b=(name,), c={name: [np.int64(1)]})) == {
        "a": name,
        "b": (name,),
        "c": {name: [1]},
    }


def test_the_terminal_gets_no_control_characters():
    text = report_text(report_about("a\x1b[2Jb"), ENGLISH)
    assert "a [2Jb" in text
    assert "\x1b" not in text


def test_no_cell_or_header_is_a_formula_and_negative_numbers_stay_numbers():
    frame = pd.DataFrame({"=A1": ["=1+1", "+x", "-x", "@y", " =2", "-3.5", None], "n": [-1.5] * 7})
    header, *rows = rows_of(frame_csv(frame))
    assert header == ["'=A1", "n"]
    assert [row[0] for row in rows] == ["'=1+1", "'+x", "'-x", "'@y", "' =2", "-3.5", ""]
    assert {row[1] for row in rows} == {"-1.5"}


def test_a_grid_downloads_unrounded():
    frame = pd.DataFrame({"a": [Number(-1 / 3, ".1f"), msg("{x} wins", x="=B")]})
    rows = rows_of(grid_csv(Grid(msg("Rows"), frame, {"a": Column(msg("Value"))}), ENGLISH))
    assert rows == [["Value"], [str(-1 / 3)], ["'=B wins"]]


def test_raw_rows_stay_out_of_exports():
    raw = Grid(msg("Rows"), pd.DataFrame({"x": ["private"]}), {"x": Column("x")}, raw=True)
    report = report_about("a", blocks=[raw, Folded(msg("More"), [raw])])
    assert "private" not in report_html(report, "en") + report_text(report, ENGLISH)


def test_json_is_strict_and_leaves_out_bulk():
    @dataclass
    class Result:
        tail: Estimate
        rows: np.ndarray = field(repr=False)

    report = report_about("a", result=Result(Estimate(np.float64(2), math.nan, math.inf), np.ones(9)))
    assert json.loads(report_json(report, ENGLISH))["result"] == {
        "tail": {"value": 2, "low": None, "high": None}
    }


def test_a_page_only_fold_is_in_no_export():
    report = report_about("a", blocks=[Folded(msg("Help"), report_about("secret").blocks, page_only=True)])
    assert "secret" not in report_html(report, "en") + report_text(report, ENGLISH)


def test_an_equation_stays_on_one_line():
    assert '&lt;b&gt; <span class="sn-unbroken">n = 342</span>' in report_html(
        report_about("<b> n = 342"), "en"
    )


def test_a_row_filter_stands_beside_the_answer():
    table = Table(pd.DataFrame({"shop": ["north", "south"]})).where("shop", one_of=["north"])
    report, line = report_about("a", sources=[file_dataset("f.csv", table, {})]), str(table.filters[0])
    assert line in visible_text(report_html(report, "en")).partition("Rows a a")[0]
    assert "north" in report_markdown(report, ENGLISH)
