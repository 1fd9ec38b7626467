"""From assignments and orders to a verdict, beside a pandas merge and groupby followed by tea-tasting."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.speed.race import Race
from stats_core import ab, prepare

METRICS = ("has order", "order count", "order amount")


def exports(rows, *, text_ids):
    rng = np.random.default_rng(0)
    start, weeks = np.datetime64("2026-03-02", "us"), 28 * 86_400 * 10**6
    ids = pd.Series(rng.permutation(10 * rows)[:rows])
    ids = "u" + ids.astype("str") if text_ids else ids
    assignments = pd.DataFrame(
        {
            "user_id": ids,
            "variant": pd.array(rng.choice(["control", "treatment"], rows), dtype="str"),
            "assigned_at": start + np.sort(rng.integers(0, weeks, rows)),
        }
    )
    orders = pd.DataFrame(
        {
            "order_id": np.arange(rows),
            "user_id": ids.array.take(rng.integers(0, rows, rows)),
            "ordered_at": start + np.sort(rng.integers(10**6, weeks, rows)),
            "amount": rng.lognormal(3, 1, rows),
        }
    )
    return assignments, orders


def ours(assignments, orders):
    table = prepare.table_for("ab", {"assignments": assignments, "orders": orders})
    return ab.analyze(table.frame, arm="variant", control="control", metric=METRICS[0], others=METRICS[1:])


def with_pandas(assignments, orders):
    import tea_tasting as tt

    pairs = orders.merge(assignments[["user_id", "assigned_at"]], on="user_id")
    after = pairs[pairs["ordered_at"] >= pairs["assigned_at"]]
    totals = after.groupby("user_id", sort=False)["amount"].agg(["size", "sum"]).set_axis(METRICS[1:], axis=1)
    users = assignments.merge(totals, how="left", left_on="user_id", right_index=True).fillna(0)
    users[METRICS[0]] = (users[METRICS[1]] > 0).astype(int)
    return tt.Experiment({name: tt.Mean(name) for name in METRICS}, variant="variant").analyze(users)


def to_a_verdict(rows, *, text_ids=False):
    tables = exports(rows, text_ids=text_ids)
    return partial(ours, *tables), partial(with_pandas, *tables)


PEER = "pandas and tea-tasting"
RACES = [
    Race("Assignments and as many orders to a verdict", to_a_verdict, 5_000_000, PEER, 2, (5000, 500_000)),
    Race("The same with text IDs", partial(to_a_verdict, text_ids=True), 5_000_000, PEER, 2),
]
