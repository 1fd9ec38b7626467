import numpy as np
import pandas as pd
import pytest

from signal_or_noise.reports.data.column import column_report
from signal_or_noise.reports.data.overview import overview_report, share
from stats_core.messages import ENGLISH
from stats_core.tables import example_file
from tests.support import HOSTILE_NAMES, check_report, dataset

AWKWARD = {
    "one row": {"x": [1.5], "when": ["2025-01-01"], "ok": [True], "label": ["a"]},
    "blank and constant": {"blank": [None] * 5, "same": [7] * 5},
    "infinite": {"x": [np.inf, -np.inf, 1, 2, 3], "only": [np.inf] * 5},
    "huge and tiny": {"huge": [1e308, -1e308, 5, 0], "tiny": [1e-300, 2e-300, 3e-300, 5e-324]},
    "hostile": {name: ["x", "x", name[::-1]] for name in HOSTILE_NAMES},
}


def saved(tmp_path, columns):
    pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
    return dataset(tmp_path / "data.csv")


def test_the_overview_says_what_was_read(tmp_path):
    (tmp_path / "orders.csv").write_bytes(example_file())
    data = dataset(tmp_path / "orders.csv")
    text = check_report(overview_report(data))
    assert "600 rows and 8 columns" in text
    assert "is a total and was left out" in text
    assert "00077" not in text  # the preview of raw rows stays out of the export
    assert "runs from 1 to 5" in check_report(column_report(data, "Rating"))
    assert "“Hà Nội”" in check_report(column_report(data, "City"))
    assert "1 Mar 2025" in check_report(column_report(data, "Date"))


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables(tmp_path, case):
    data = saved(tmp_path, AWKWARD[case])
    text = check_report(overview_report(data))
    for name in AWKWARD[case]:
        assert name in text
        assert name in check_report(column_report(data, name))


def test_many_categories(tmp_path):
    data = saved(tmp_path, {"user": [f"u{number}" for number in range(100_000)]})
    assert "15 most common of 100,000" in check_report(column_report(data, "user"))


def test_a_placeholder_is_pointed_out(tmp_path):
    data = saved(tmp_path, {"level": [*np.linspace(1, 9, 40), -200, -200, -200]})
    assert "−200 lies far from the other values in “level”" in check_report(overview_report(data))


def test_the_preview_shows_numbers_in_full(tmp_path):
    data = saved(
        tmp_path, {"long": [9_007_199_254_740_993, 1], "fine": [1234.56789, None], "ok": [True, False]}
    )
    [preview] = [block for block in overview_report(data).blocks if getattr(block, "raw", False)]
    rows = [list(map(ENGLISH.say, row)) for row in preview.frame.to_numpy()]
    assert rows == [["9007199254740993", "1234.56789", "yes"], ["1", "—", "no"]]


def test_a_share_never_rounds_to_none_or_all():
    shown = [ENGLISH.say(share(part)) for part in (0, 3e-7, 0.0004, 0.158, 0.9997, 1)]
    assert shown == ["0%", "0.00003%", "0.04%", "15.8%", "99.97%", "100%"]


def test_a_column_of_two_numbers_gives_its_commonest_and_a_postcode_has_no_comma(tmp_path):
    data = saved(tmp_path, {"survived": [1, 1, 1, 0], "zip": [94110, 94301, 95014, 94110]})
    assert "is “1”, in 75.0% of the rows" in check_report(column_report(data, "survived"))
    assert "94110 to 95014" in check_report(overview_report(data))
