import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from signal_or_noise.datasets import Dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.spreadsheet import frame_file
from signal_or_noise.figures.correlation.matrix import heatmap
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.blocks import Download
from signal_or_noise.reports.correlation.dropping import dropping_report
from signal_or_noise.reports.correlation.overview import overview
from signal_or_noise.reports.correlation.pair import pair_report
from signal_or_noise.reports.correlation.source import EXAMPLES, ready
from signal_or_noise.reports.correlation.target import target_report
from stats_core import correlation, read_table
from tests.support import check_report, dataset

LESSON, SHOP = (ready(example.dataset) for example in EXAMPLES)


@pytest.fixture
def saved(tmp_path):
    def save(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return ready(dataset(tmp_path / "table.csv"), options)

    return save


@pytest.mark.parametrize(
    ("make", "phrases"),
    [
        (lambda: overview(LESSON), ["You can drop “feature_2”", "1 of 6"]),
        (
            lambda: overview(SHOP, "mixed"),
            ["reverses within “plan”", "follow a curve", "−99 counted as a missing value", "no sign"],
        ),
        (lambda: pair_report(SHOP, "discount", "revenue", "plan"), ["reverses", "Within each group"]),
        (lambda: pair_report(SHOP, "revenue", "plan"), ["out of 1", "Each box"]),
        (lambda: pair_report(LESSON, "feature_1", "feature_3", method="kendall"), ["little or no"]),
        (lambda: target_report(SHOP, "revenue"), ["sign flips", "“discount”"]),
        (lambda: target_report(SHOP, "all_visits", hold_categories=False), ["target is calculated from"]),
        (lambda: target_report(SHOP, "plan"), ["no partial correlations"]),
        (lambda: dropping_report(SHOP), ["all_visits = web_visits + app_visits", "near-copy of “minutes”"]),
        (lambda: dropping_report(LESSON, "feature_2"), ["Keep every column"]),
    ],
)
def test_each_report_says_its_point_and_can_be_reproduced(make, phrases):
    text = check_report(make())
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    "make",
    [
        lambda table: overview(table, "spearman"),
        lambda table: pair_report(table, "discount", "revenue", "plan", "kendall"),
        lambda table: pair_report(table, "web_visits", "revenue", None, "spearman"),
        lambda table: target_report(table, "revenue", hold_categories=False),
        lambda table: dropping_report(table, "minutes", 2),
    ],
)
def test_every_setting_reaches_the_snippet(make):
    given = {"skip": ["age"], "categories": ["web_visits"], "keep_ids": True, "time": "customer_id"}
    assert "“customer_id”" in check_report(make(ready(EXAMPLES[1].dataset, given)))


ORDERS = [
    ["Phone", "Ordered", "Net", "Copy", "Off", "Paid", "Lead", "Note", "Zip", "Age"],
    *(
        [
            f"+4479216312{at:02}",
            f"2025-03-{at % 28 + 1:02}T01:30:00+07:00",
            f"${at * 37 % 101:,}.50",
            str(at * 37 % 101),
            f"-{at % 7}%",
            "YN"[at % 2],
            "<0.5" if at == 3 else f"{at * 13 % 41}.10",
            ["=1+1", " padded ", "N/A", "", "@x"][at % 5],
            f"00{at % 9}",
            "-999" if at < 3 else str(20 + at * 7 % 30),
        ]
        for at in range(40)
    ),
]


def test_the_reduced_table_holds_the_uploads_own_cells():
    csv.writer(text := io.StringIO()).writerows(ORDERS)
    table = read_table(text.getvalue().encode()).where("Net", at_least=10)
    report = dropping_report(ready(Dataset("orders.csv", table, "table", "")))
    assert report.result.drop == ["Copy"]
    wanted = [row[:3] + row[4:] for row in ORDERS if row[3] == "Copy" or int(row[3]) >= 10]
    as_csv, as_book = (
        frame_file(each.make(), each.file_name) for each in report.blocks if isinstance(each, Download)
    )
    guarded = [[f"'{cell}" if cell in ("=1+1", "@x") else cell for cell in row] for row in wanted]
    assert list(csv.reader(io.StringIO(as_csv.decode("utf-8-sig")))) == guarded
    for cells, row in zip(openpyxl.load_workbook(io.BytesIO(as_book)).active.rows, wanted, strict=True):
        for cell, own in zip(cells, row, strict=True):
            assert cell.data_type != "f"
            assert cell.value == (float(own) if re.fullmatch(r"-?[1-9]\d*|\d+\.\d+", own) else own or None)


def test_one_short_column_does_not_make_the_table_too_small(saved):
    frame = correlation.noise_example(200, 3)
    verdict = overview(saved(frame.assign(rare=frame["noise_0"][:4] + frame["noise_1"][:4]))).verdict
    assert "No correlation stands out" in str(verdict.text)
    assert "tell for “rare”" in str(verdict.detail)


def test_too_few_rows_say_how_many_are_needed(saved):
    table = saved(correlation.noise_example(8, 3))
    assert "Cannot tell yet" in check_report(overview(table))
    assert "needs about" in str(pair_report(table, "noise_0", "noise_1").verdict.detail)


def test_a_faded_cell_is_not_called_real_when_opened(saved):
    table = saved(correlation.noise_example(100, 30))
    top = table.correlations("pearson").pairs.iloc[0]
    assert "stands out from noise" in str(overview(table).verdict.text)
    assert "could be luck" in str(pair_report(table, top["a"], top["b"]).verdict.text)


def test_a_strongest_pair_that_misleads_gets_no_green_light(saved):
    table = saved(correlation.shop_example()[["plan", "discount", "revenue"]])
    assert overview(table).verdict.tone == pair_report(table, "discount", "revenue").verdict.tone == "caution"
    assert overview(SHOP).verdict.tone == "good"


def test_hostile_names_stay_text(saved):
    names = ["<img src=x onerror=1>", "**b** %{x}", "=1+1", 'it\'s "q" {r}']
    frame = correlation.lesson_example().set_axis(names, axis=1)
    table = saved(frame.assign(group=np.where(frame[names[1]] > 0, "<b>", "</script>")))
    for report in (
        overview(table, "mixed"),
        pair_report(table, names[0], names[2], "group"),
        target_report(table, names[0]),
        dropping_report(table),
    ):
        assert names[0] in check_report(report)
        assert names[0] not in report_html(report, "en")


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_huge_and_tiny_values_give_the_same_words(saved, scale):
    table = saved(correlation.noise_example(4000, 3).eval("noise_2 = noise_0 + noise_1") * scale)
    assert "noise_2 = noise_0 + noise_1" in check_report(dropping_report(table))
    assert "Bluer cells" in check_report(pair_report(table, "noise_0", "noise_2"))


def test_a_wide_heatmap_keeps_its_strongest_columns_side_by_side():
    frame = correlation.noise_example(30, 400).eval("noise_399 = noise_7 + 0.01 * noise_399")
    figure = heatmap(correlation.correlate(frame), Style())
    labels = list(figure.data[0]["x"])
    assert len(labels) == 300
    assert abs(labels.index("noise_7") - labels.index("noise_399")) == 1
    assert np.count_nonzero(~np.isnan(figure.data[0]["z"])) == 2  # every other cell is faded


def test_long_names_that_shorten_alike_keep_their_own_cells():
    frame = pd.DataFrame(
        correlation.lesson_example().to_numpy(), columns=[f"{'a' * 30}{at}{'z' * 30}" for at in range(4)]
    )
    assert len(set(heatmap(correlation.correlate(frame), Style()).data[0]["x"])) == 4


def test_the_verdict_says_when_it_passes_over_a_larger_r(saved):
    rng = np.random.default_rng(0)
    y, noise = rng.normal(size=(2, 300))
    rare = np.where(np.arange(300) < 4, y + 0.3 * noise, np.nan)
    data = saved(pd.DataFrame({"y": y, "x": y + 2 * noise, "rare": rare}))
    for report in (overview(data), target_report(data, "y")):
        assert "larger values below could be noise" in str(report.verdict.text)
    assert "larger values" not in str(overview(LESSON).verdict.text)


def test_rounding_to_the_cent_is_no_part_of_an_equation(saved):
    yearly = np.random.default_rng(0).integers(200, 900, 300) * 100
    report = dropping_report(saved(pd.DataFrame({"yearly": yearly, "monthly": (yearly / 12).round(2)})))
    assert str(report.verdict.text).endswith("monthly = 0.0833333 × yearly.")
