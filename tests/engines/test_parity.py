"""Each engine against the oracle: the same call on the same rows in memory."""

import numpy as np
import pandas as pd
import psutil
import pytest

from stats_core import Table, ab, correlation, engines, explore, latency, prepare, read_table
from stats_core.engines.ab import summary_query
from stats_core.engines.changes import as_sql
from tests.engines import frames
from tests.engines.frames import AWKWARD, same_analysis, same_interval

GROUPS = {"arm": "variant", "control": "control"}
DETAIL = {"unit": "user_id", "day": "assigned_at", "segments": ["device"]}


@pytest.fixture(scope="module")
def people():
    return frames.users()


def test_a_readout_with_cuped_a_ratio_and_a_filter(stored, people):
    roles = GROUPS | DETAIL | {"metric": "minutes", "before": "minutes_before"}
    roles["others"] = ["converted", "revenue", ("clicks", "sessions")]

    def read(table):
        table = table.where("device", none_of=["it's \\ ${odd}"]).where("assigned_at", at_most="2025-03-08")
        return table.filters, ab.analyze(table, **roles)

    (said, ours), (expected, theirs) = read(stored(people)), read(Table(people))
    same_analysis(ours, theirs)
    assert list(map(str, said)) == list(map(str, expected))
    assert theirs.metrics[0].variance_removed > 0.5


def test_blanks_as_zero_awkward_names_and_time_zones(stored, people):
    zoned = people["assigned_at"].dt.tz_localize("Asia/Ho_Chi_Minh").dt.tz_convert("UTC")
    frame = people.assign(assigned_at=zoned).rename(columns=AWKWARD)
    arm, unit, day, device, converted, revenue = AWKWARD.values()
    roles = {"arm": arm, "control": "control", "metric": revenue, "others": [converted], "unit": unit}
    roles |= {"day": day, "segments": [device], "blanks_as_zero": True}
    theirs = ab.analyze(frame, **roles)
    same_analysis(ab.analyze(stored(frame), **roles), theirs)
    assert theirs.verdict == "ship" != ab.analyze(frame, **roles | {"blanks_as_zero": False}).verdict


def test_values_offset_by_a_billion(stored, people):
    frame = people.assign(minutes=people["minutes"] + 1e9, minutes_before=people["minutes_before"] + 1e9)
    roles = GROUPS | {"metric": "minutes", "before": "minutes_before"}
    table, plain = stored(frame), ab.analyze(people, **roles)
    same_analysis(ab.analyze(table, **roles), plain, exact=1e-4)
    ours, theirs = (explore.compare_groups(each, outcome="minutes", by="variant") for each in (table, people))
    same_interval(ours.pair("new", "control").difference, theirs.pair("new", "control").difference, 1e-4)


def test_skewed_revenue_with_a_whale_and_an_uneven_split(stored, people):
    frame = people[(people["variant"] == "control") | (people["user_id"] % 9 == 0)].reset_index(drop=True)
    frame = frame.assign(revenue=frame["revenue"].fillna(0) ** 1.5)
    frame.loc[5, "revenue"] = 9000
    roles = GROUPS | {"metric": "revenue", "split": "90/10"}
    ours, theirs = ab.analyze(stored(frame), **roles), ab.analyze(frame, **roles)
    same_analysis(ours, theirs)
    assert theirs.comparisons["new"].method == "permutation"
    assert vars(ours.metrics[0].extremes) == pytest.approx(vars(theirs.metrics[0].extremes), rel=0.03)
    frames.same_lifts(ours.metrics[0].capped, theirs.metrics[0].capped, exact=0.03)


@pytest.mark.parametrize("kind", ["copies", "events"])
def test_users_with_several_rows_or_groups(stored, people, kind):
    again = people.tail(900) if kind == "copies" else people.tail(5000).assign(minutes=3.0, converted=True)
    strays = [people.head(8).assign(variant="new"), people.head(4).assign(variant=None)]
    frame = pd.concat([people, again, again.head(40), *strays], ignore_index=True)
    roles = GROUPS | DETAIL | {"metric": "converted", "others": ["minutes", ("clicks", "sessions")]}
    roles |= {"repeats": "average"} if kind == "events" else {}
    theirs = ab.analyze(frame, **roles)
    same_analysis(ab.analyze(stored(frame), **roles), theirs)
    assert {each.code for each in theirs.checks} >= {"crossed", "unassigned"}


def test_assignments_and_orders_are_prepared_there(stored, people):
    tables = {"assignments": people[["user_id", "variant", "assigned_at"]], "orders": frames.orders(people)}
    theirs = prepare.table_for("ab", tables, within=7)
    ours = prepare.table_for("ab", {name: stored(frame) for name, frame in tables.items()}, within=7)
    assert ours.is_sample
    assert list(map(str, ours.steps)) == list(map(str, theirs.steps))
    roles = GROUPS | {"metric": "order amount", "before": "order amount before", "others": ["has order"]}
    same_analysis(ab.analyze(ours, unit="user_id", **roles), ab.analyze(theirs, unit="user_id", **roles))


def test_cookie_cats(stored, data):
    table = read_table(data / "experiments" / "cookie_cats.csv")
    ours, theirs = (
        ab.analyze(each, metric="retention_7", control="gate_30") for each in (stored(table.frame), table)
    )
    same_analysis(ours, theirs)
    assert ours.verdict == "harmful"


def same_percentile(ours, theirs):
    """Within the stated error, and with an interval about as wide: the sample sets the batches' edges."""
    assert ours.value == pytest.approx(theirs.value, rel=0.005)
    assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.3)


@pytest.fixture(scope="module")
def log(stored):
    frame = frames.requests()
    return stored(frame), frame


def test_latency_percentiles_allow_for_queueing(log):
    ours, theirs = (latency.summarize(latency.from_table(each)) for each in log)
    assert (ours.n, ours.failed, ours.unit, ours.skew) == (theirs.n, theirs.failed, "ms", theirs.skew)
    assert (ours.mean, ours.min, ours.max) == pytest.approx((theirs.mean, theirs.min, theirs.max), rel=1e-9)
    assert ours.std == pytest.approx(theirs.std, rel=1e-4)
    for p in (50, 90, 95, 99):
        same_percentile(ours.percentiles[p], theirs.percentiles[p])
    assert ours.percentiles[99.9].value == pytest.approx(theirs.percentiles[99.9].value, rel=0.005)
    assert max(ours.effective_n[50], theirs.effective_n[50]) < theirs.n / 20


def test_a_latency_target_is_counted_exactly_after_a_warm_up(log):
    ours, theirs = (latency.analyze(each, limit=0.1, limit_unit="s", share=80, warmup=30) for each in log)
    assert (ours.verdict, ours.n, ours.slow, ours.failed) == (
        theirs.verdict,
        theirs.n,
        theirs.slow,
        theirs.failed,
    )
    same_percentile(ours.over, theirs.over)


def test_latency_before_and_after(stored, log):
    after = frames.requests(seed=4, slower=1.4)
    began = after.pop("timestamp")
    after = after.assign(
        start_time=began, end_time=began + pd.to_timedelta(after.pop("latency_ms"), unit="ms").dt.round("us")
    )
    ours, theirs = (
        latency.compare(*map(latency.from_table, pair))
        for pair in zip(log, (stored(after), after), strict=True)
    )
    assert ours.verdict == theirs.verdict == "slower"
    assert {name: each.n for name, each in ours.groups.items()} == {
        name: each.n for name, each in theirs.groups.items()
    }
    for p in (50, 95):
        same_interval(ours.changes[p], theirs.changes[p], 0.15)
        same_interval(*(each.groups["/cart"].percentiles[p].difference for each in (ours, theirs)), 0.15)


@pytest.mark.parametrize(
    "asked",
    [
        {"outcome": "converted", "by": "device"},
        {"outcome": "revenue", "by": "variant", "measure": "median"},
        {"outcome": "minutes", "by": "variant", "unit": "household"},
    ],
    ids=["rate", "median", "people"],
)
def test_comparing_groups(stored, people, asked):
    frame = people.drop(columns=["user_id", "assigned_at"]).assign(household=people["user_id"] % 4999)
    frame.loc[[1, 2], "device"] = "watch"
    ours, theirs = (explore.compare_groups(each, **{"unit": None} | asked) for each in (stored(frame), frame))
    assert ours.groups["n"].to_dict() == theirs.groups["n"].to_dict()
    assert ours.p_value == pytest.approx(theirs.p_value, rel=0.2 if "measure" in asked else 1e-6)
    for pair, gap in theirs.pairs.items():
        assert ours.pairs[pair].method == gap.method
        same_interval(ours.pairs[pair].difference, gap.difference, 0.01 if "measure" in asked else 1e-6)


@pytest.mark.parametrize(
    "asked", [{"value": "amount", "how": "sum", "segment": "shop"}, {}], ids=["sum", "count"]
)
def test_over_time(stored, people, asked):
    frame = frames.orders(people).assign(shop=lambda rows: np.where(rows["order_id"] % 3, "north", "south"))
    frame.loc[::50, "amount"] = np.nan
    frame["ordered_at"] = frame["ordered_at"].dt.tz_localize("UTC")
    ours, theirs = (
        explore.trend(each, time="ordered_at", since="2025-03-06", **asked) for each in (stored(frame), frame)
    )
    pd.testing.assert_frame_equal(ours.periods, theirs.periods, rtol=1e-7)
    same_interval(ours.change.difference, theirs.change.difference)
    same_interval(ours.latest.expected, theirs.latest.expected)


def test_pearson_correlations(stored, people):
    frame = people[["minutes", "minutes_before", "sessions", "revenue"]].assign(far=people["clicks"] + 1e9)
    ours, theirs = (correlation.correlate(each).pairs for each in (stored(frame), frame))
    pd.testing.assert_frame_equal(
        ours[["a", "b", "r", "n", "real"]], theirs[["a", "b", "r", "n", "real"]], rtol=1e-7
    )
    assert ours[["low", "high"]].to_numpy() == pytest.approx(theirs[["low", "high"]].to_numpy(), abs=2e-3)


@pytest.mark.parametrize("stored", ["postgres", "spark"], indirect=True)
def test_the_copied_query_runs_there(stored, people):
    table, name = stored(people), stored.last
    roles = (
        ab.understand(people, metric="revenue", blanks_as_zero=True, others=["converted"]).require().arguments
    )
    query = summary_query(Table(people), roles, ab.gather(people, ab.ExperimentLayout.of(roles)), name)

    def run(backend):
        return backend.sql(as_sql(query, backend.name), schema=query.schema()).execute()

    rows = table.remote.session.engine.call(run)
    same_analysis(ab.analyze(read_table(rows.to_csv(index=False).encode())), ab.analyze(people, **roles))


def test_spark_has_two_workers_and_stops_a_query_that_takes_too_long(spark):
    spark.session.sql("CREATE TEMP VIEW endless AS SELECT id FROM range(1000000000000) WHERE id % 7 = 3")
    engines.add_connection("brief", spark.address, timeout=5)
    with pytest.raises(engines.EngineError, match="no answer within 5 seconds"):
        engines.open_table("brief:endless")
    assert spark.session.range(3).count() == 3  # which would wait for ever behind a query that went on
    started = psutil.Process(spark.session.sparkContext._gateway.proc.pid).children()
    assert [each.name() for each in started].count("java") == 2


@pytest.mark.parametrize(
    "step",
    [
        prepare.Unpivot(("revenue", "clicks")),
        prepare.Transpose("name", ("row 1", "row 2"), ("minutes", "clicks")),
        prepare.ExpandLists(("scores",), "place"),
        prepare.SplitSpread(("mean",)),
    ],
    ids=lambda step: type(step).__name__,
)
def test_reshaping_runs_there(stored, people, step):
    frame = people.head(3200)[["user_id", "revenue", "minutes", "clicks"]].assign(
        name=[f"row {at}" for at in range(3200)],
        scores=["[1, 2.5, 3]", "4", "7;x", None] * 800,
        mean=["68.4 (7.1)", "**5% +/- 1e-2**", "−3.5", "n/a"] * 800,
    )
    ours, theirs = (prepare.apply(each, [step]) for each in (stored(frame), frame))
    assert list(map(str, ours.steps)) == list(map(str, theirs.steps))
    rows = [ours.remote.session.fetch(ours.remote.relation), theirs.frame]
    pd.testing.assert_frame_equal(
        *(each.sort_values(list(each), ignore_index=True) for each in rows), check_dtype=False
    )


def test_other_steps_run_there(stored, people):
    frame = people.head(4000)[["user_id", "variant", "assigned_at", "minutes", "clicks"]]
    steps = [
        prepare.Define("weekday", "assigned_at", "date_part", "weekday"),
        prepare.Define("pace", "minutes", "divided_by", "clicks"),
        prepare.Stack(("again",), ("first", "second")),
    ]

    def counts(table):
        table = prepare.apply({"": table, "again": table}, steps).where("weekday", contains="S")
        return table.where("pace", above=2.5).where("file", one_of=["first"]).rows

    assert counts(stored(frame)) == counts(frame) > 100


@pytest.mark.parametrize("stored", ["duckdb", "postgres"], indirect=True)
def test_an_event_log_is_prepared_there(stored, people):
    exposed = people[["user_id", "variant"]].assign(event="exposure", time=people["assigned_at"])
    bought = frames.orders(people).rename(columns={"ordered_at": "time"}).drop(columns="order_id")
    log = pd.concat([exposed, bought.assign(event="purchase")], ignore_index=True).sort_values("time")
    ours, theirs = (prepare.table_for("ab", each) for each in (stored(log), log))
    same_analysis(*(ab.analyze(each, metric="has purchase", others=[]) for each in (ours, theirs)))
