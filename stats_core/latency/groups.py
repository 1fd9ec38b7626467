"""Each endpoint, or any other group, on its own."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.inference import tail
from stats_core.latency.change import Verdict, change
from stats_core.latency.requests import Requests
from stats_core.latency.sample import PERCENTILES
from stats_core.messages import InputError, msg
from stats_core.results import Estimate


@dataclass(frozen=True, eq=False)
class Breakdown:
    """`table` has a row for each group, slowest first at `percentile`, which `low` and `high` bound.

    `clear` says that the first is slower than every other beyond chance. `left_out` counts the requests of
    groups too rare to be listed. `intervals` go with the table's percentiles.
    """

    table: pd.DataFrame
    percentile: float
    unit: str | None
    clear: bool
    left_out: int
    intervals: dict[float, list[Estimate]] = field(repr=False)


def by_group(
    requests: Requests, *, percentile: float = 95, rule: str = "k6", confidence: float = 0.95
) -> Breakdown:
    """Describe each group, and rank them at one of the usual percentiles."""
    if not (groups := requests.grouped):
        raise InputError(
            msg("No column splits these requests into groups. Choose one, such as the endpoint.")
        )
    if percentile not in PERCENTILES:
        raise InputError(msg("The percentile must be one of {choices}.", choices=list(PERCENTILES)))
    sample = groups.sample
    columns: dict[str, object] = {"group": groups.names, "requests": groups.totals}
    if groups.failures:
        rates = groups.failures.estimates(confidence)
        columns |= {"failed": groups.failed, "error_rate": [each.value for each in rates]}
        columns |= {"error_low": [each.low for each in rates], "error_high": [each.high for each in rates]}
    columns["mean"] = sample.means
    found = sample.estimates(PERCENTILES, confidence, rule)
    columns |= {f"p{p:g}": [each.value for each in found[p]] for p in PERCENTILES}
    ranked = found[percentile]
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
    intervals = {p: [each[at] for at in order] for p, each in found.items()}
    return Breakdown(table, percentile, requests.unit, clear, requests.ungrouped, intervals)
