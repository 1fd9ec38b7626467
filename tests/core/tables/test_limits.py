"""Past a limit comes a refusal, before the memory is taken."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from stats_core import InputError, read_table
from stats_core.tables import Limits
from tests.core.tables.test_formats import FILES, as_parquet, saved, zipped
from tests.support import ROOT

MB = 2**20
CAPPED_READER = """
import resource, sys, psutil, pyarrow.parquet
from stats_core import InputError, read_table
read_table(b"a,b\\n1,2")
room = psutil.Process().memory_info().data + 900 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
for path in sys.argv[1:]:
    try:
        print(read_table(path).frame.shape)
    except InputError as error:
        print(error)
"""


@pytest.mark.parametrize(
    "form", ["csv", "gzip", "zip", "xlsx", "ods", "parquet", "json records", "xml children"]
)
@pytest.mark.parametrize(
    ("limits", "cause"),
    [(Limits(file_mb=1e-5), "larger than"), (Limits(columns=5), "5 columns"), (Limits(cells=20), "20 cells")],
)
def test_limits_hold_in_every_format(form, limits, cause):
    with pytest.raises(InputError, match=cause):
        read_table(FILES[form](), limits=limits)


@pytest.mark.parametrize("form", ["gzip", "zip", "xlsx", "ods", "parquet"])
def test_the_unpacked_size_is_bounded(form):
    with pytest.raises(InputError, match="unpacks"):
        read_table(FILES[form](), limits=Limits(unpacked_mb=1e-4))


@pytest.mark.parametrize(
    "text",
    [b'[{"a":' * 100_000, b'{"a":' * 40 + b"1" + b"}" * 40, b"<a>" * 40 + b"</a>" * 40, b"[" * 100_000],
)
def test_nesting_is_bounded(text):
    with pytest.raises(InputError, match="nests deeper"):
        read_table(text)


def edited(content, member, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert change(members[member]) != members[member]
    return zipped(**members | {member: change(members[member])})


def workbook(cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def one_long_text_in_many_cells():
    rows = b'<row><c t="s"><v>0</v></c></row>' * 5000
    return zipped(
        **{
            "xl/workbook.xml": "<workbook/>",
            "xl/sharedStrings.xml": b"<sst><si><t>%b</t></si></sst>" % (b"x" * MB),
            "xl/worksheets/sheet1.xml": b"<worksheet><sheetData>%b</sheetData></worksheet>" % rows,
        }
    )


def repeated_cells(text):
    text = text.replace(b"<table:table-row", b'<table:table-row table:number-rows-repeated="500000"')
    return text.replace(b"<table:table-cell ", b'<table:table-cell table:number-columns-repeated="9000" ')


@pytest.mark.skipif(sys.platform != "linux", reason="The caps on memory and time are Linux's.")
@pytest.mark.slow
def test_small_files_that_would_unpack_to_gigabytes_are_refused_under_a_cap(tmp_path):
    long_text = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * MB])
    files = {
        "unpacks": gzip.compress(b"0" * 16 * MB) * 200,
        "cells": workbook({"A1": 1, "XFD1048576": 2}),
        "unpacks to": one_long_text_in_many_cells(),
        "of 50,000,000 cells": edited(
            saved(pd.DataFrame({"a": [1]}).to_excel, engine="odf"), "content.xml", repeated_cells
        ),
        "unpacks to more": as_parquet(pa.table({"a": long_text})),
        "columns": gzip.compress(b"1," * 5 * MB + b"\n"),
        "of 300,000,000 cells": b",".join(b"c%d" % n for n in range(19_000)) + b"\n" + b"1\n" * MB,
    }
    for number, content in enumerate(files.values()):
        assert len(content) < 4 * MB
        (tmp_path / str(number)).write_bytes(content)
    paths = [str(tmp_path / str(number)) for number in range(len(files))]
    run = subprocess.run(
        [sys.executable, "-c", CAPPED_READER, *paths], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    for cause, line in zip(files, run.stdout.splitlines(), strict=True):
        assert cause in line


def test_wide_tables_are_within_the_limits():
    frame = pd.DataFrame(np.arange(3 * 2000).reshape(3, -1) / 4).add_prefix("c")
    pd.testing.assert_frame_equal(read_table(frame.to_csv(index=False).encode()).frame, frame)


def test_cells_that_are_only_formatted_do_not_count():
    book = openpyxl.Workbook()
    for row in (["x"], [1], [2]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(buffer := io.BytesIO())
    assert read_table(buffer.getvalue()).frame["x"].tolist() == [1, 2]
