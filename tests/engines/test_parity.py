"""Each engine against the oracle: the same call on the same rows in memory."""

import pandas as pd
import pytest

from stats_core import Table, ab, explore, prepare, read_table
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
    ours, theirs = (ab.analyze(each, metric="retention_7", control="gate_30") for each in (stored(table.frame), table))
    same_analysis(ours, theirs)
    assert ours.verdict == "harmful"
