"""Files as survey tools, web exports and spreadsheet programs save them, and files that are no table."""

import io
import os
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from stats_core import InputError, read_table
from stats_core.tables import Limits, reading

ANSWERS = [
    f"{900 + at},{'Yes' if at % 3 else 'No'},{'Tea' * (at % 2)},{'Milk' * (at % 5 < 2)},{at % 4}"
    for at in range(30)
]


def workbook(rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        (
            ["ID,Own a bike?,You drink?,,Kids", ",Response,Tea,Milk,"],
            ["ID", "Own a bike?", "You drink? Tea", "You drink? Milk", "Kids"],
        ),
        (
            [
                "ID,Q1,Q2_1,Q2_2,Q3",
                "Response ID,Do you own a bike?,Drinks - Tea,Drinks - Milk,How many children?",
                ",".join(f'"{{""ImportId"":""QID{at}""}}"' for at in range(5)),
            ],
            ["ID", "Q1", "Q2_1", "Q2_2", "Q3"],
        ),
    ],
)
def test_further_heading_rows_are_not_respondents(headings, names):
    table = read_table("\n".join(headings + ANSWERS).encode())
    assert table.frame.columns.tolist() == names
    assert table.frame.iloc[:, 1].tolist() == [bool(at % 3) for at in range(30)]
    assert not table.units
    assert "heading" in str(table.notes[0])


def test_a_first_respondent_with_gaps_and_a_rare_answer_stays():
    assert len(read_table("\n".join(["ID,Q1,Q2,Q3,Q4", ",Yes,Tea,Soy,", *ANSWERS]).encode()).frame) == 31


@pytest.mark.parametrize("decimal", [",", None])
def test_a_decimal_comma_changes_only_the_cells_that_are_text(decimal):
    content = workbook([("kg", "price"), (1.001, "10,5"), (1.125, 11.125), (2.375, "1.200,5")])
    assert read_table(content, decimal=decimal).frame.to_dict("list") == {
        "kg": [1.001, 1.125, 2.375],
        "price": [10.5, 11.125, 1200.5],
    }


def test_stored_numbers_keep_their_value_in_json_and_parquet():
    frame = pd.DataFrame({"kg": [1.001, 1.125], "price": ["1.200", "3,5"]})
    for content in (frame.to_json(orient="records").encode(), frame.to_parquet()):
        read = read_table(content, decimal=",", missing=[-1]).frame
        assert read.to_dict("list") == {"kg": [1.001, 1.125], "price": [1200, 3.5]}


def test_a_web_page_gives_its_longest_table():
    page = b"""<html><table><tr><td>Menu<tr><td>Home</table><table><tr><th>shop</th>
    <th>sold &amp; paid</th></tr>
    <tr><td rowspan=2><b>north</b></td><td>1,200.5</td></tr><tr><td>7</td></tr><tr><td>south<td></table>"""
    frame = read_table(page).frame
    assert frame.fillna(0).to_dict("list") == {
        "shop": ["north", "north", "south"],
        "sold & paid": [1200.5, 7, 0],
    }


def zipped(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a><b>1</b><b>2</b></a>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped("[Content_Types].xml", "word/document.xml"), "a document"),
        (zipped("mimetype", "content.xml"), "a document"),
        (
            b'<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>No</Message></Error>',
            "AccessDenied",
        ),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 120\n", "Git LFS"),
        (b"<!DOCTYPE html><html><body><p>Sign in</p></body></html>", "web page"),
        (workbook([("a", "b"), (1, 2)], AU1048576=1), "row 1,048,576 and column 47"),
    ],
    ids=range(6),
)
def test_what_is_no_table_is_refused_by_name(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


def test_parquet_is_measured_before_it_is_unpacked(monkeypatch):
    parquet.write_table(pa.table({"a": np.zeros(1_000_000, np.int8)}), buffer := io.BytesIO())
    monkeypatch.setattr(parquet.ParquetFile, "iter_batches", None)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(buffer.getvalue(), limits=Limits(unpacked_mb=5))


def test_a_wide_table_reads_as_its_columns_do_one_by_one(monkeypatch):
    starts = [
        ["1.5"],
        ["-2.25", ""],
        ["7"],
        ["7", "007"],
        ["7", "1.200"],
        ["1.1", "1.10"],
        ["1e-05"],
        ["3", "-4", ""],
    ]
    starts += [
        ["5", "+84912345678"],
        ["1", "1E5"],
        ["2", "9007199254740993"],
        ["0", "0.5"],
        ["20250101"],
        ["1.234"],
    ]
    columns = {
        f"{name} {'_' * at}": (cells * 12)[:12]
        for name in ("x", "date", "version")
        for at, cells in enumerate(starts)
    }
    content = pd.DataFrame(columns).to_csv(index=False).encode()
    together = read_table(content)
    monkeypatch.setattr(reading, "_WIDE", 1000)
    alone = read_table(content)
    pd.testing.assert_frame_equal(together.frame, alone.frame)
    assert together.notes == alone.notes


SHEET = """Sales in March,,,,,
,,,,,
shop,day,price,share,paid,twice
Hà Nội,2025-03-01,"1,200.50",12%,TRUE,=C4*2
Lyon,2025-03-13,7,7.5%,FALSE,=C5*2
Oslo,2025-03-31,0.125,100%,TRUE,=1/0
Total,,=SUM(C4:C6),,,
"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods", "html"])
def test_a_sheet_saved_by_libreoffice(ending, tmp_path, tmp_path_factory):
    if not (office := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed")
    (tmp_path / "sales.csv").write_text(SHEET, "utf-8")
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    # Commas, quotation marks, UTF-8, US English, and dates and percentages as such.
    options = ["--headless", "--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to", ending]
    subprocess.run([office, profile, *options, "sales.csv"], cwd=tmp_path, check=True, timeout=120)
    table = read_table(tmp_path / f"sales.{ending}")
    frame = table.frame
    assert frame["shop"].tolist() == ["Hà Nội", "Lyon", "Oslo"]
    assert frame["day"].dt.day.tolist() == [1, 13, 31]
    assert frame["price"].tolist() == [1200.5, 7, 0.125]
    assert (frame["share"] / (100 if table.units.get("share") == "%" else 1)).tolist() == [0.12, 0.075, 1]
    assert frame["paid"].tolist() == [True, False, True]
    assert frame["twice"].fillna(-1).tolist() == [2401, 14, -1]
    assert table.totals["price"].tolist() == [1207.625]


@pytest.mark.parametrize("mark", ["**", "withheld"])
def test_first_rows_whose_figures_are_withheld_are_no_heading(mark):
    rows = [
        f"Region number {at} of the land,{f'{mark},{mark}' if at in (0, 1, 30) else f'{at},2.5'}"
        for at in range(60)
    ]
    assert len(read_table("\n".join(["area,jobs,share", *rows]).encode()).frame) == 60
