"""What a column holds: numbers, times, yes/no, or labels that must stay as they are."""

import numpy as np
import pandas as pd
import pytest

from stats_core import read_table

NAN = np.nan


def read(cells, name="value", **options):
    lines = [f"row\t{name}", *(f"{at}\t{cell}" for at, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), **options)


def notes(table):
    return " ".join(map(str, table.notes))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1", "-2", "+3"], [1, -2, 3], None),
        (["1.5", ".5", "2e-3", "1.0E+05", "inf"], [1.5, 0.5, 0.002, 1e5, np.inf], None),
        (["12,5", "-0,25", "3"], [12.5, -0.25, 3], None),
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567], None),
        (["1.234,5", "12", "1.234.567"], [1234.5, 12, 1234567], None),
        (["1\u00a0234,5", "1\u202f000", "7"], [1234.5, 1000, 7], None),
        (["1'234.5", "12,34,567", "7"], [1234.5, 1234567, 7], None),
        (["−5", "(1,200.50)", "7-", "１２"], [-5, -1200.5, -7, 12], None),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6], "$"),
        (["1.250.000 ₫", "35.000 ₫"], [1250000, 35000], "₫"),
        (["1.250.000đ", "35.000đ"], [1250000, 35000], "đ"),
        (["12%", "7.5 %"], [12, 7.5], "%"),
        (["12%", "0.3", "40%"], [12, 30, 40], "%"),
        (["120 ms", "1.2 s", "80ms", "500µs", "0"], [120, 1200, 80, 0.5, 0], "ms"),
        (["3 users", "15 users"], [3, 15], "users"),
        (["1", "?", "N/A", "NA", "null", "-", "#DIV/0!", "2"], [1, *[NAN] * 6, 2], None),
        (["1.5", "2.5", "about 3", "4.5"], [1.5, 2.5, NAN, 4.5], None),
        (["1.5", "2.5", "3,5", "4.5"], [1.5, 2.5, NAN, 4.5], None),
        (["12.5", "12.50", "3.75"], [12.5, 12.5, 3.75], None),
    ],
)
def test_numbers(cells, values, unit):
    table = read(cells)
    np.testing.assert_allclose(table.frame["value"], values, rtol=1e-15)
    assert table.units.get("value") == unit


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "345"],
        ["+84912345678", "+84987654321"],
        ["192.168.100.200", "192.168.100.201"],
        ["192.168.100.200", "10.0.0.1", "172.160.100.100", "192.168.100.201"],
        ["1E5", "2E3", "17"],
        ["1.1", "1.10", "1.2"],
        ["1.2.10", "1.10.12", "2.0.11"],
        ["1234567890123456789", "", "1234567890123456788"],
        ["123456789012345678901234", "5"],
        ["0x1F", "0x20"],
        ["NA", "VN", "US"],
        ["None", "Mild", "Severe"],
        ["F", "F", "F"],
        ["yes", "no", "maybe"],
        ["7B", "13B", "70B"],
        ["(1,2)", "(1,3)"],
        ["1 Jan", "2 Jan"],
        ["120 ms", "3 kg", "5 ms"],
        ["$5", "€6"],
        ["18:00:00", "19:00:00"],
        ["1", "2", "3", "2", "1"] * 10 + ["4+"],
    ],
)
def test_labels_stay_as_they_are(cells):
    assert read(cells).frame["value"].fillna("").tolist() == cells


def test_a_late_cell_counts():
    assert read([*range(60_000), 1.7]).frame["value"].iloc[-1] == 1.7
    assert read([*range(60_000), "007"]).frame["value"].iloc[-1] == "007"
    assert read([*range(60_000), "1,7"]).frame["value"].iloc[-1] == 1.7


def test_whole_numbers_keep_every_digit():
    assert read([1234567890123456789, 5]).frame["value"].tolist() == [1234567890123456789, 5]


def test_a_status_column_keeps_its_words():
    cells = ["200", "500", "200", "Non HTTP response code", "200"]
    assert read(cells, "responseCode").frame["responseCode"].tolist() == cells


def test_cells_that_do_not_fit_are_named():
    assert "“about 3” in row 4" in str(read(["1.5", "2.5", "about 3", "4.5"]).doubts[0])
    cells = ["1.5", "2.5", "timeout", "4.5", "timeout"]
    assert "kept as text" in str(read(cells).doubts[0])
    np.testing.assert_array_equal(
        read(cells, types={"value": "number"}).frame["value"], [1.5, 2.5, NAN, 4.5, NAN]
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n35.000;4.5\n120.000;3", [35, 120]),
        ("a;b\n35.000;4,5\n120.000;3", [35000, 120000]),
        ("a;b\n35.000;4\n7;3", [35000, 7]),
        ("a;b\n35,125;4\n7,375;3", [35.125, 7.375]),
        ('a,b\n"35,125",4\n"7,375",3', [35125, 7375]),
    ],
)
def test_a_mark_that_could_be_either_is_stated(text, values):
    table = read_table(text.encode())
    assert table.frame["a"].tolist() == values
    assert "change the decimal mark" in str(table.doubts[0])


def test_the_decimal_mark_can_be_given():
    table = read(["35.000", "120.000"], decimal=",")
    assert table.frame["value"].tolist() == [35000, 120000]
    assert not table.doubts


@pytest.mark.parametrize(
    ("name", "cell", "moment"),
    [
        ("x", "2025-01-13", "2025-01-13"),
        ("x", "2025-01-13T10:30:00.1234567", "2025-01-13 10:30:00.123456"),
        ("x", "2025/1/13 9:05", "2025-01-13 09:05"),
        ("x", "13.01.25", "2025-01-13"),
        ("x", "13/01/2025 18.30.00", "2025-01-13 18:30"),
        ("x", "1/13/2025 12:05 AM", "2025-01-13 00:05"),
        ("x", "13/1/2025 2:05:09 CH", "2025-01-13 14:05:09"),
        ("x", "13 Jan 2025", "2025-01-13"),
        ("x", "13-JAN-25", "2025-01-13"),
        ("x", "January 13th, 2025", "2025-01-13"),
        ("x", "ngày 13 tháng 1 năm 2025", "2025-01-13"),
        ("x", "Mon Jan 13 13:13:25 2025", "2025-01-13 13:13:25"),
        ("x", "Mon, 13 Jan 2025 10:00:00 GMT", "2025-01-13 10:00"),
        ("x", "[13/Jan/2025:10:00:00 -0730]", "2025-01-13 17:30"),
        ("x", "2025-01-13 10:00:00,250 UTC", "2025-01-13 10:00:00.25"),
        ("date", "20250113", "2025-01-13"),
        ("time", "1736762400", "2025-01-13 10:00"),
        ("timeStamp", "1736762400250", "2025-01-13 10:00:00.25"),
        ("created_at", "1736762400000000000", "2025-01-13 10:00"),
        ("order date", "45670.5", "2025-01-13 12:00"),
    ],
)
def test_times(name, cell, moment):
    column = read([cell, "", cell], name).frame[name]
    assert column.dtype == "datetime64[us]"
    assert column[0] == pd.Timestamp(moment)
    assert pd.isna(column[1])


@pytest.mark.parametrize("name", ["response_time", "revenue", "users_per_day", "time_ns", "sales to date"])
def test_large_measurements_are_not_times(name):
    assert read([1200000000, 2300000000, 1500000000], name).frame[name].dtype == "int64"
    assert read([45000, 45100], name).frame[name].dtype == "int64"


def test_mixed_offsets_meet_in_utc():
    table = read(["2025-01-01T07:00:00+07:00", "2025-01-01T00:00:00Z", "2024-12-31T19:00:00-05:00"])
    assert set(table.frame["value"]) == {pd.Timestamp("2025-01-01")}
    assert "UTC" in notes(table)


def test_dates_that_fit_either_order_are_stated_and_can_be_settled():
    cells = ["01/02/2025", "01/03/2025", "01/04/2025"]
    assert read(cells).frame["value"][2] == pd.Timestamp("2025-01-04")
    assert "either order" in str(read(cells).doubts[0])
    settled = read(cells, day_first=True)
    assert settled.frame["value"][2] == pd.Timestamp("2025-04-01")
    assert not settled.doubts


def test_one_late_date_settles_the_order():
    table = read(["01/02/2025"] * 5000 + ["02/13/2025"] + ["01/02/2025"] * 17)
    assert table.frame["value"][0] == pd.Timestamp("2025-01-02")
    assert not table.doubts


def test_an_impossible_date_does_not_roll_over():
    table = read(["2025-02-26", "2025-02-27", "2025-02-28", "2025-02-30"])
    assert pd.isna(table.frame["value"][3])
    assert "2025-02-30" in str(table.doubts[0])


def test_a_stopwatch_column_is_seconds():
    table = read(["0:01:46", "1:00:00.5"], "session duration")
    assert table.frame["session duration"].tolist() == [106, 3600.5]
    assert table.units == {"session duration": "s"}


@pytest.mark.parametrize("pair", [("TRUE", "false"), ("Yes", "No"), ("Y", "N"), ("Có", "Không"), ("T", "F")])
def test_yes_and_no(pair):
    assert read(pair).frame["value"].tolist() == [True, False]
    assert read([*pair, "N/A"]).frame["value"].tolist() == [True, False, pd.NA]


def test_labels_that_differ_in_capitals_are_named_and_merged_only_on_request():
    cells = ["Control", "control ", "CONTROL", "Control", "Test"]
    assert read(cells).frame["value"].nunique() == 4
    assert "differ only in capitals" in str(read(cells).doubts[0])
    assert read(cells, types={"value": "labels"}).frame["value"].tolist() == ["Control"] * 4 + ["Test"]
    genes = read(["AA", "Aa", "aa"], types={"value": "text"})
    assert genes.frame["value"].tolist() == ["AA", "Aa", "aa"]
    assert not genes.doubts


def test_na_is_a_missing_label_only_where_the_file_uses_it_so():
    frame = read_table(b"sex,region,mass\nmale,NA,3\nNA,EU,NA\nfemale,APAC,4").frame
    assert frame["sex"].isna().tolist() == [False, True, False]
    assert frame["region"].tolist() == ["NA", "EU", "APAC"]


def test_further_missing_codes():
    table = read(["-200", "3,5", "-200,0", "unknown"], missing=[-200, "unknown"])
    np.testing.assert_array_equal(table.frame["value"], [NAN, 3.5, NAN, NAN])
    assert "-200" in notes(table)


def test_a_type_can_be_given():
    assert read(["007", "012"], types={"value": "number"}).frame["value"].tolist() == [7, 12]
    assert read(["1.50", "2"], types={"value": "text"}).frame["value"].tolist() == ["1.50", "2"]
    assert read([1, 0], types={"value": "yes_no"}).frame["value"].tolist() == [True, False]
    assert read([1736762400], types={"value": "time"}).frame["value"][0] == pd.Timestamp("2025-01-13 10:00")


@pytest.mark.parametrize(("cell", "doubts"), [("$34,600", 0), ("$3.459", 1), ("34,600 €", 1), ("34,600", 1)])
def test_a_comma_in_dollars_is_no_doubt(cell, doubts):
    assert len(read_table(f"who\tpay\na\t{cell}\nb\t{cell}\n".encode()).doubts) == doubts
