"""Reading files, and the overview of their columns."""

import gzip
import io
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.speed.race import Race
from stats_core import Table, correlation, read_table
from stats_core.tables import overview


def orders(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "when": np.datetime64("2025-01-01") + random.integers(0, 365 * 86_400, rows).astype("m8[s]"),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "product": pd.Series(random.integers(0, 5000, rows)).astype("str").radd("item-"),
            "count": random.poisson(20, rows),
            "price": random.lognormal(4, 1.5, rows).round(2),
            "score": np.where(random.random(rows) < 0.02, np.nan, random.normal(size=rows).round(5)),
            "paid": random.random(rows) < 0.8,
        }
    )


def as_csv(frame: pd.DataFrame) -> bytes:
    options = csv.WriteOptions(quoting_style="none", quoting_header="none")
    csv.write_csv(pa.Table.from_pandas(frame), buffer := io.BytesIO(), options)
    return buffer.getvalue()


@cache
def clean_file(rows: int) -> bytes:
    return as_csv(orders(rows))


def pandas_reads(content: bytes):
    return lambda: pd.read_csv(io.BytesIO(content), parse_dates=["when"])


def clean(rows: int):
    content = clean_file(rows)
    return lambda: read_table(content), pandas_reads(content)


def european(rows: int):
    """Semicolons, decimal commas and 31.01.2025. The peer reads the clean spelling."""
    frame = orders(rows)
    text = frame["when"].astype("str").str
    frame["when"] = text[8:10] + "/" + text[5:7] + "/" + text[:4] + text[10:]
    content = as_csv(frame).translate(bytes.maketrans(b",./", b";,."))
    return lambda: read_table(content), pandas_reads(clean_file(rows))


def quoted_text(rows: int):
    frame = orders(rows)
    frame["product"] += ', "giao nhanh", về Hà Nội'
    csv.write_csv(pa.Table.from_pandas(frame), buffer := io.BytesIO())
    content = buffer.getvalue()
    return lambda: read_table(content), pandas_reads(content)


def packed(rows: int):
    content = gzip.compress(clean_file(rows), 1)
    return (
        lambda: read_table(content),
        lambda: pd.read_csv(io.BytesIO(content), compression="gzip", parse_dates=["when"]),
    )


def wide(columns: int):
    content = as_csv(
        pd.DataFrame(np.random.default_rng(0).normal(size=(500, columns)).round(4)).add_prefix("c")
    )
    return lambda: read_table(content), lambda: pd.read_csv(io.BytesIO(content))


def json_lines(rows: int):
    content = orders(rows).to_json(orient="records", lines=True, date_format="iso").encode()
    return lambda: read_table(content), lambda: pd.read_json(io.BytesIO(content), lines=True)


def workbook(rows: int):
    orders(rows).to_excel(buffer := io.BytesIO(), index=False)
    content = buffer.getvalue()
    return lambda: read_table(content), lambda: pd.read_excel(io.BytesIO(content))


def mixed_csv(rows: int) -> bytes:
    random = np.random.default_rng(1)
    frame = orders(rows)
    for number in range(9):
        frame[f"measure_{number}"] = (random.normal(size=rows) + frame["count"] * number / 20).round(4)
    for number in range(3):
        frame[f"group_{number}"] = random.choice(list("abcdefghij")[: 3 + 3 * number], rows)
    return as_csv(frame)


def skrub_report(content: bytes):
    def peer():
        from skrub import TableReport

        return TableReport(pandas_reads(content)(), verbose=0).html()

    return peer


def profile(rows: int, method: str = "pearson"):
    """From the file to an overview of 20 mixed columns and their correlations."""
    content = mixed_csv(rows)

    def ours():
        read = read_table(content).frame
        return overview(read), correlation.correlate(read, method=method)

    return ours, skrub_report(content)


def filtered(rows: int):
    table = Table(orders(rows))
    return lambda: table.where("region", one_of=["north"]).where("price", at_least=10), None


RACES = [
    Race("Read a clean CSV, 8 columns", clean, 2_000_000, "pandas.read_csv", 1 / 1.25, (1000, 200_000)),
    Race("Read its European spelling", european, 2_000_000, "pandas.read_csv, clean file", 1 / 3, (200_000,)),
    Race("Read quoted Vietnamese text", quoted_text, 500_000, "pandas.read_csv", 0.8),
    Race("Read a gzip CSV", packed, 200_000, "pandas.read_csv"),
    Race("Read a wide CSV, 500 rows (size in columns)", wide, 2000, "pandas.read_csv", 0.5, (200,)),
    Race("Read JSON Lines", json_lines, 200_000, "pandas.read_json", other_sizes=(20_000,)),
    Race("Read an Excel sheet", workbook, 20_000, "pandas.read_excel"),
    Race("File to overview and correlations, 20 columns", profile, 200_000, "skrub TableReport", 5),
    Race(
        "The same with categories (skrub samples 3,000 rows)",
        partial(profile, method="mixed"),
        200_000,
        "skrub TableReport",
        5,
    ),
    Race("Filter rows", filtered, 2_000_000, other_sizes=(200_000,)),
]
