"""From a table to the answer to one question, as the page and the command give it."""

from typing import Any

import pandas as pd

from stats_core.correlation.dropping import Redundancy, redundancy
from stats_core.correlation.matrix import Correlations, correlate
from stats_core.correlation.pair import Pair, examine
from stats_core.correlation.roles import understand
from stats_core.correlation.target import Drivers, drivers
from stats_core.tables import Table


def analyze(
    data: Table | pd.DataFrame,
    *,
    method: str = "mixed",
    pair: tuple[str, str] | None = None,
    by: str | None = None,
    target: str | None = None,
    hold_categories: bool = True,
    drop: bool = False,
    threshold: float = 10,
    **given: Any,
) -> Correlations | Pair | Drivers | Redundancy:
    """Every pair of columns by `method`, or else one of three closer looks.

    Those are a `pair`, within the groups of `by`; the columns to `drop` at a VIF `threshold`, which spares
    the `target`; and what moves with a `target`. The other options are those of `understand`.
    """
    found = understand(data, **given)
    found.require()
    if pair:
        return examine(found.columns, *pair, by=by, method=method)
    if drop:
        return redundancy(found.columns, target=target, threshold=threshold)
    if target is not None:
        return drivers(found.columns, target, hold_categories=hold_categories)
    return correlate(found.columns, method=method)
