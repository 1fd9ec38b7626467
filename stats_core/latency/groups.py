"""Each endpoint, or any other group, on its own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stats_core.inference import tail
from stats_core.latency.change import Verdict, change
from stats_core.latency.requests import Requests, Split
from stats_core.latency.sample import PERCENTILES
from stats_core.messages import InputError, msg

FEWEST_FAILURES = 10
NOTABLE_ERROR_RATE = 0.01


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`table` has a row for each group, slowest first at `percentile`, which `low` and `high` bound.

    `clear` says that the first is slower than every other beyond chance. `left_out` counts the requests of
    groups too rare to be listed.
    """

    table: pd.DataFrame
    percentile: float
    unit: str | None
    clear: bool
    left_out: int


def by_group(
    requests: Requests, *, percentile: float = 95, rule: str = "k6", confidence: float = 0.95
) -> Breakdown:
    """Describe each group, and rank them at one of the usual percentiles."""
    groups = _groups(requests)
    if percentile not in PERCENTILES:
        raise InputError(msg("The percentile must be one of {choices}.", choices=list(PERCENTILES)))
    sample = groups.sample
    columns: dict[str, object] = {"group": groups.names, "requests": groups.totals}
    if groups.failures:
        rates = groups.failures.estimates(confidence)
        columns |= {"failed": groups.failed, "error_rate": [each.value for each in rates]}
        columns |= {"error_low": [each.low for each in rates], "error_high": [each.high for each in rates]}
    columns["mean"] = sample.means
    columns |= zip((f"p{p:g}" for p in PERCENTILES), sample.percentiles(PERCENTILES, rule), strict=True)
    ranked = sample.estimates([percentile], confidence, rule)[percentile]
    columns |= {"low": [each.low for each in ranked], "high": [each.high for each in ranked]}
    order = np.argsort([-each.value for each in ranked], kind="stable").tolist()
    table = pd.DataFrame(columns).take(order).reset_index(drop=True)
    # The first was picked for looking slowest, so its lead must survive a look at every group.
    strict = 1 - 2 * tail(confidence) / len(table)
    widened = sample.estimates([percentile], strict, rule)[percentile]
    ranks = [[widened[at]] for at in order if sample.sizes[at]]
    clear = len(ranks) > 1 and all(
        change(rest, ranks[0], strict, 0).verdict is Verdict.SLOWER for rest in ranks[1:]
    )
    return Breakdown(table, percentile, requests.unit, clear, requests.ungrouped)


def failing_groups(requests: Requests) -> dict[str, float]:
    """The error rates of the groups that fail far more often than the rest do, worst first."""
    if requests.labels is None or requests.bad is None or requests.failed < FEWEST_FAILURES:
        return {}
    weights = None if requests.counts is None else requests.counts[requests.bad]
    totals = np.bincount(requests.labels, requests.counts)
    failed = np.bincount(requests.labels[requests.bad], weights, totals.size)
    rates = failed / np.maximum(totals, 1)
    # Each group is set against the others that mostly work, so that two broken ones do not hide each other.
    working = rates < 0.5
    usual = (failed[working].sum() - failed * working + 1) / (totals[working].sum() - totals * working + 1)
    apart = np.flatnonzero((failed >= FEWEST_FAILURES) & (rates >= np.maximum(5 * usual, NOTABLE_ERROR_RATE)))
    return {str(requests.names[at]): float(rates[at]) for at in apart[np.argsort(-rates[apart])][:3].tolist()}


def group_intervals(requests: Requests, *, rule: str = "k6") -> pd.DataFrame:
    """An `Estimate` for each group (the rows, by name) at each of the usual percentiles."""
    groups = _groups(requests)
    return pd.DataFrame(groups.sample.estimates(PERCENTILES, rule=rule), index=list(groups.names))


def _groups(requests: Requests) -> Split:
    if not requests.grouped:
        raise InputError(
            msg("No column splits these requests into groups. Choose one, such as the endpoint.")
        )
    return requests.grouped
