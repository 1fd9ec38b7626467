import pandas as pd
import pytest

from stats_core import Table, latency

MORNING = pd.date_range("2025-01-13 09:00", periods=10, freq="s")
EVENING = MORNING + pd.Timedelta(hours=9)


def log(side, times):
    return pd.DataFrame({"side": side, "latency_ms": range(10, 20), "timestamp": times})


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("before", "after", "later"),
    [
        ("before", "after", MORNING),
        ("Trước", "Sau", MORNING),
        ("old build", "new build", MORNING - pd.Timedelta(days=1)),
        ("main", "fix-cache", MORNING),
        ("prod", "canary", MORNING),
        ("v1.9", "v1.10", MORNING),
        ("v9", "v10", MORNING - pd.Timedelta(days=1)),
        ("2024-12-31", "2025-01-02", MORNING),
        ("Variant A", "Variant B", MORNING),
        (99, 100, MORNING),
        (False, True, MORNING),
        ("f3a9c1", "0b77de", EVENING),
        (1.9, 1.10, EVENING),
    ],
)
def test_meaning_and_not_the_order_of_rows_gives_the_direction(before, after, later, step):
    rows = pd.concat([log(before, MORNING), log(after, later)])[::step]
    assert latency.order_of(Table(rows), "side") == ([before, after], True)


@pytest.mark.parametrize("step", [1, -1])
def test_sides_that_ran_together_under_plain_names_have_no_known_direction(step):
    rows = pd.concat([log("west", MORNING), log("east", MORNING + pd.Timedelta(seconds=1))])[::step]
    assert latency.order_of(Table(rows), "side") == (["east", "west"], False)


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        (("after.csv", MORNING), ("before.csv", MORNING), [1, 0]),
        (("run10.csv", MORNING), ("run9.csv", MORNING), [1, 0]),
        (("k6-run10.csv", MORNING), ("k6-run9.csv", MORNING), [1, 0]),
        (("01-02-2025.csv", EVENING), ("31-01-2025.csv", MORNING), [1, 0]),
        (("31-01-2025.csv", MORNING), ("01-02-2025.csv", MORNING), [0, 1]),
        (("results.csv", EVENING), ("results.csv", MORNING), [1, 0]),
        (("cached.csv", EVENING), ("plain.csv", MORNING), [1, 0]),
        (("plain.csv", MORNING), ("cached.csv", MORNING), [0, 1]),
        (("plain.csv", MORNING), ("cached.csv", range(10)), [0, 1]),
    ],
)
def test_files(first, second, order):
    assert latency.order_of_files([(name, Table(log("", times))) for name, times in (first, second)]) == order
