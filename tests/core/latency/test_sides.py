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
        ("main", "fix-cache", EVENING),
        ("prod", "canary", MORNING),
        ("v1.9", "v1.10", MORNING),
        ("v9", "v10", MORNING),
        ("2024-12-31", "2025-01-02", MORNING),
        ("Variant A", "Variant B", MORNING),
        ("off", "on", MORNING),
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


def files(**times):
    return {f"{name}.csv": log("", moments) for name, moments in times.items()}


@pytest.mark.parametrize(
    ("tables", "before", "after"),
    [
        (files(after=MORNING, before=MORNING), "before", "after"),
        (files(**{"load_01-10": EVENING, "load_30-09": MORNING}), "load_30-09", "load_01-10"),
        (files(run9=EVENING, run10=MORNING), "run10", "run9"),
        (files(cached=EVENING, plain=MORNING), "plain", "cached"),
        (
            files(**{f"{side}_{at}": MORNING for side in ("after", "before") for at in (1, 2, 3)}),
            "before_1 before_2 before_3",
            "after_1 after_2 after_3",
        ),
        (files(run1_new=MORNING, run2_new=MORNING, run1_old=MORNING), "run1_old", "run1_new run2_new"),
    ],
)
def test_files_are_put_on_their_sides(tables, before, after):
    found = latency.understand(tables).require()
    assert [" ".join(found[side]).replace(".csv", "") for side in ("before", "after")] == [before, after]


@pytest.mark.parametrize(
    "tables",
    [
        files(plain=MORNING, cached=MORNING),
        files(plain=MORNING, cached=range(10)),
        files(v1=EVENING, v2=MORNING),
        files(v1=MORNING, v2=MORNING, v3=MORNING),
    ],
)
def test_files_in_no_sure_order_are_asked_about(tables):
    assert latency.understand(tables).questions[0].option == "before"
    first, *_, last = tables
    assert latency.analyze(tables, before=first, after=last).runs == (1, 1)


def test_a_filter_on_one_of_two_files_is_asked_about_and_shown():
    old, new = (Table(latency.load_test_example(rng=seed)) for seed in (1, 2))
    tables = {"old": old, "new": new.where("endpoint", one_of=["/checkout"])}
    assert [each.option for each in latency.understand(tables).questions] == ["filters"]
    assert not latency.analyze(tables, filters="ignore").regressed
    assert "/checkout" in " ".join(map(str, latency.understand(tables, filters="keep").left_out))
    assert not latency.understand(tables | {"old": old.where("endpoint", one_of=["/checkout"])}).questions
