"""Files as other tools and people really wrote them."""

import pandas as pd
import pytest

from stats_core import read_table
from stats_core.columns import is_identifier

# Totals and footnotes that the expected counts include, and that the reader leaves out with a note.
LEFT_OUT = {"pollock-20170320": 2, "pollock-Feb-2016": 1, "pollock-Note_4": 2, "pollock-public-toilet": 1}


def test_every_file_has_its_rows(data, expected):
    counted = {name: facts["rows"] for name, facts in expected.items() if "/" in name and "rows" in facts}
    counted = {name: rows for name, rows in counted.items() if not name.startswith("nist/")}  # mostly prose
    assert len(counted) > 40
    for name, rows in counted.items():
        table = read_table(data / name)
        left_out = next((count for start, count in LEFT_OUT.items() if start in name), 0)
        assert len(table.frame) == rows - left_out, name
        assert not left_out or any("left out" in str(note) for note in table.notes), name


@pytest.mark.parametrize(
    "name",
    [
        "experiments/hillstrom_email.csv",
        "models/rocr_hiv_predictions.csv",
        "training/lightning_metrics.csv",
        "tables/penguins.csv",
    ],
)
def test_clean_files_agree_with_pandas(data, name):
    pd.testing.assert_frame_equal(read_table(data / name).frame, pd.read_csv(data / name))


def test_a_european_file_agrees_with_pandas_told_how_to_read_it(data):
    path = data / "tables/AirQualityUCI.csv"
    told = pd.read_csv(
        path, sep=";", decimal=",", parse_dates=["Date"], dayfirst=True, na_values=[-200, "-200,0"]
    )
    pd.testing.assert_frame_equal(
        read_table(path).frame, told.dropna(how="all").iloc[:, :15], check_dtype=False
    )


def test_an_analytics_export(data):
    table = read_table(data / "experiments/upworthy_daily_users.csv")
    assert table.frame.iloc[0].tolist() == [
        pd.Timestamp("2013-01-01"),
        67283,
        17706,
        1.05,
        68825,
        106,
        80,
        82590,
        1.15,
    ]
    assert not table.doubts


def test_load_test_files(data):
    assert read_table(data / "latency/locust_stats.csv").frame["Name"].iloc[-1] == "Aggregated"
    assert read_table(data / "latency/hdr_percentiles.hgrm").frame["Value"].iloc[-1] == 9428.991
    assert read_table(data / "latency/jmeter_xml.jtl").frame["t"][0] == 2043
    assert read_table(data / "latency/k6_loopback.jsonl").frame["data.tags.method"][1] == "GET"


def test_ids_are_told_from_measurements(data):
    frame = read_table(data / "tables/ames.csv").frame
    assert [name for name in frame if is_identifier(frame[name])] == ["Column 1", "Order", "PID"]
