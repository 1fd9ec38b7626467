"""Metrics from events, against a pandas merge and groupby."""

from dataclasses import replace

import ibis
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from stats_core import InputError, OpenQuestions, ab, prepare, read_table
from stats_core.prepare import EventMetrics, Metric
from stats_core.prepare.files import companions
from stats_core.roles import as_table
from tests.core.prepare.exports import START, event_log, simulate, six_ways

pytestmark = pytest.mark.filterwarnings("ignore:The .future.infer_string")
COLUMNS = ["has order", "order count", "order amount"]


def with_pandas(people, orders, within=None, before=False):
    pairs = orders.merge(people, on="user_id")
    days = (pairs["ordered_at"] - pairs["assigned_at"]) / pd.Timedelta(days=1)
    wanted = days < 0 if before else days.between(0, within or 1e9, "left")
    totals = pairs[wanted].groupby("user_id")["amount"].agg(["size", "sum"])
    if within:
        people = people[people["assigned_at"] + pd.Timedelta(days=within) <= orders["ordered_at"].max()]
    totals = totals.reindex(people["user_id"], fill_value=0).reset_index(drop=True)
    return pd.DataFrame(dict(zip(COLUMNS, [totals["size"] > 0, totals["size"], totals["sum"]], strict=True)))


def prepared(people, orders, **given):
    return prepare.table_for("ab", {"assignments.csv": people, "orders.csv": orders}, **given)


@pytest.mark.parametrize("within", [None, 0.5, 14])
def test_only_events_after_assignment_and_inside_the_window_count(within):
    people, orders, _ = simulate(0)
    table = prepared(people, orders, within=within)
    expected = with_pandas(people, orders, within)
    assert_frame_equal(table.frame[COLUMNS], expected)
    earlier = table.frame[[f"{name} before" for name in COLUMNS]].set_axis(COLUMNS, axis=1)
    assert_frame_equal(earlier, with_pandas(people, orders, within, before=True))
    said = str(table.steps[0])
    assert "100 before assignment" in said
    assert "2 from users who are not among the assignments" in said
    assert (f"{len(people) - len(expected)} users whose window is still open" in said) == (within == 14)


def test_a_log_gives_what_its_two_files_give():
    people, orders, _ = simulate(1)
    frame = prepare.table_for("ab", event_log(people, orders), within=14).frame
    in_order = people.sort_values("assigned_at")
    found = frame[["has purchase", "purchase count", "purchase amount"]].set_axis(COLUMNS, axis=1)
    assert_frame_equal(found, with_pandas(in_order, orders, 14))
    assert "purchase amount before" in frame


def test_events_find_their_user_through_a_table_of_sessions():
    people, orders, _ = simulate(0)
    orders = orders.assign(session_id=orders.index + 5000)
    tables = {
        "people": people,
        "orders": orders.drop(columns="user_id"),
        "sessions": orders[["session_id", "user_id"]],
    }
    assert_frame_equal(prepare.table_for("ab", tables).frame[COLUMNS], with_pandas(people, orders))
    for current in tables:
        found = companions({name: as_table(tables[name]) for name in (current, *tables)}, "ab")
        assert (found.settled, {current, *found.value}) == (True, set(tables))


def test_of_two_tables_of_events_the_orders_are_asked_about():
    people, orders, _ = simulate(0)
    tables = {"people": people, "visits": orders[["user_id"]], "orders": orders.assign(status="paid")}
    tables["orders"].loc[::9, "status"] = "failed"
    assert [each.option for each in prepare.understand(tables, topic="ab").questions] == ["event_column"]
    assert {"has paid order", "has visit"} <= set(
        prepare.table_for("ab", tables, event_column="status").frame
    )


def test_the_expression_alone_gives_the_same_numbers():
    people, orders, _ = simulate(2)
    people = pd.concat([people, people.head(30).assign(variant="other"), people.tail(20)], ignore_index=True)
    found = prepare.understand({"a": people, "orders": orders}, topic="ab", within=14)
    expression = found.steps[0].apply(ibis.memtable(people), {"orders": ibis.memtable(orders)})
    direct = ibis.duckdb.connect(enable_external_access=False).execute(expression)
    ours, theirs = (
        each.sort_values(["user_id", "variant"], ignore_index=True) for each in (found.prepared.frame, direct)
    )
    assert_frame_equal(ours, theirs, check_dtype=False)


def test_repeated_assignments_and_orders_count_once_and_two_variants_stay_visible():
    people, orders, _ = simulate(3)
    again = people.head(50).assign(assigned_at=START + pd.Timedelta(days=20))
    switched = people.tail(10).assign(
        variant=people["variant"].map({"control": "treatment", "treatment": "control"})
    )
    table = prepared(pd.concat([again, people, switched]), pd.concat([orders, orders.head(7)]))
    assert_frame_equal(table.frame[COLUMNS].head(len(people)), with_pandas(people, orders))
    assert len(table.frame) == len(people) + 10
    assert "100 before assignment" in str(table.steps[0])
    assert "7 that repeat another row" in str(table.steps[0])
    assert "50 that repeat an earlier one" in str(table.steps[0])
    assert not ab.understand(table, metric="order amount").questions


def test_a_window_does_not_hide_a_late_change_of_variant():
    people, orders, _ = simulate(3)
    early = people.nsmallest(5, "assigned_at")
    switched = early.assign(variant="other", assigned_at=orders["ordered_at"].max())
    assert prepared(pd.concat([people, switched]), orders, within=7).frame["user_id"].duplicated().sum() == 5


def test_capitals_and_quotes_in_names_and_values_stay_as_they_are():
    people, orders, _ = simulate(3)
    odd = {"user_id": 'User "ID"', "variant": "Variant"}
    log = event_log(people, orders).rename(columns=odd).replace("purchase", 'It\'s "Bought"')
    frame = prepare.table_for("ab", log, within=3).frame
    assert frame['has It\'s "Bought"'].sum() == with_pandas(people, orders, 3)["has order"].sum()


def test_orders_in_several_files_are_one_list():
    people, orders, _ = simulate(4)
    tables = {"orders_1.csv": orders.head(300), "a.csv": people, "orders_2.csv": orders.tail(-250)}
    assert_frame_equal(prepare.table_for("ab", tables).frame[COLUMNS], with_pandas(people, orders))


def test_an_order_with_only_a_date_counts_on_the_day_of_assignment():
    people, orders, _ = simulate(5)
    orders["ordered_at"] = orders["ordered_at"].dt.normalize()
    by_day = people.assign(assigned_at=people["assigned_at"].dt.normalize())
    assert_frame_equal(prepared(people, orders).frame[COLUMNS], with_pandas(by_day, orders))


def test_times_in_different_zones_are_compared_as_moments():
    people, orders, _ = simulate(6)
    zoned = orders.assign(ordered_at=orders["ordered_at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    table = prepared(people, zoned)
    assert_frame_equal(table.frame[COLUMNS], with_pandas(people, orders))
    assert "“assigned_at” has no time zone" in str(table.steps[0])


@pytest.mark.parametrize(
    ("change", "option"),
    [
        (lambda a, o: (a.rename(columns={"assigned_at": "signup_date"}), o), "assigned_at"),
        (lambda a, o: (a, o.rename(columns={"ordered_at": "paid"}).assign(shipped=START)), "event_time"),
        (
            lambda a, o: (
                a,
                o.assign(status=["paid", "cancelled"] * (len(o) // 2) + ["paid"] * (len(o) % 2)),
            ),
            "event_column",
        ),
    ],
)
def test_what_would_change_the_counts_is_asked(change, option):
    tables = change(*simulate(7)[:2])
    with pytest.raises(OpenQuestions) as asked:
        prepared(*tables)
    (question,) = asked.value.questions
    assert question.option == option
    assert len(prepared(*tables, **{option: question.candidates[0]}).frame) == 1200


def test_windows_that_cannot_be_measured_are_refused():
    people, orders, _ = simulate(8)
    with pytest.raises(InputError, match="followed for 90 days"):
        prepared(people, orders, within=90)
    with pytest.raises(InputError, match="Conversion window"):
        prepared(people, orders, within=-1)
    with pytest.raises(InputError, match="times for assignments and events"):
        prepared(people.drop(columns="assigned_at"), orders, within=7)
    step = EventMetrics("user_id", [Metric("n", "count")], "orders")
    with pytest.raises(InputError, match="No value of “user_id”"):
        prepare.apply({"a": people, "orders": orders}, [replace(step, other_user="order_id")])


@pytest.mark.parametrize("seed", range(2))
def test_one_experiment_exported_six_ways_gives_one_verdict(seed):
    found = {}
    for way, files in six_ways(seed).items():
        table = prepare.table_for("ab", {name: read_table(content) for name, content in files.items()})
        # Only two of the exports know what came before the test, so CUPED is off.
        result = ab.analyze(table, before=None)
        ((_, lift),) = result.comparisons.items()
        found[way] = result.verdict, pytest.approx(vars(lift.difference), rel=1e-9)
    users = simulate(seed)[2].groupby("variant")["converted"].agg(["sum", "size"])
    expected = ab.compare_rates(*map(tuple, users.to_numpy())).difference
    for way, (verdict, interval) in found.items():
        assert (verdict, interval) == (found["rows"][0], vars(expected)), way
