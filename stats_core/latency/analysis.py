"""From a table, or several, to the answer to one question."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stats_core.latency.comparison import BeforeAfter, compare
from stats_core.latency.groups import Breakdown, by_group
from stats_core.latency.layout import LogLayout
from stats_core.latency.reading import read_requests
from stats_core.latency.requests import Requests
from stats_core.latency.sides import clocks_by, order_by, values_of
from stats_core.latency.summaries import Reported
from stats_core.latency.summary import Summary, summarize
from stats_core.latency.target import TargetCheck, check_target
from stats_core.latency.timeline import Timeline, over_time
from stats_core.latency.understanding import ONLY_SUMMARIES, Data, LatencyUnderstanding, understand
from stats_core.messages import InputError, msg
from stats_core.roles import as_table
from stats_core.tables import Table


class Order(NamedTuple):
    """`values` from before to after. Unless it is `known`, nothing in the data gives the direction."""

    values: list[Any]
    known: bool


def analyze(
    data: Data | Mapping[str, Data],
    *,
    view: str | None = None,
    limit: float | None = None,
    limit_unit: str = "ms",
    share: float = 99,
    margin: float = 0.05,
    percentile: float = 95,
    rule: str = "k6",
    warmup: float = 0,
    skip: int = 0,
    **given: Any,
) -> Summary | Timeline | Breakdown | TargetCheck | BeforeAfter | Reported:
    """Understand the data and answer one question about it, or raise `OpenQuestions`.

    `data`, `view` and `given` are as in `understand`. With a `limit`, it checks that `share` percent of the
    requests succeed within it. `margin` is the relative change that does not matter, `percentile` ranks the
    groups, and `rule` is as in `summarize`. `warmup` seconds or `skip` requests leave each run's start.
    """
    found = understand(data, view="target" if limit is not None else view, **given)
    found.require()
    if not found.sides:
        return found.summaries
    sides = [[run.requests.after_warmup(seconds=warmup, first=skip) for run in side] for side in found.sides]
    requests = sides[0][0]
    if found.view == "compare":
        return compare(*sides, margin=margin, rule=rule)
    if found.view == "target":
        if limit is None:
            raise InputError(msg("The target’s limit must be a duration of zero or more."))
        return check_target(requests, limit, share, unit=limit_unit if requests.unit else None)
    if found.view == "groups":
        return by_group(requests, percentile=percentile, rule=rule)
    return (
        over_time(requests, margin=margin, rule=rule)
        if found.view == "time"
        else summarize(requests, rule=rule)
    )


def from_table(table: Data, **chosen: Any) -> Requests:
    """The requests in a table, or `OpenQuestions`. `chosen` answers any of the `ROLES`, such as `unit`."""
    return read_requests(*_settled(table, chosen))


def layout_of(table: Data, **chosen: Any) -> LogLayout:
    """The likeliest value of each role around those `chosen`, whether it is settled or not."""
    return _one_run(table, chosen).sides[0][0].layout


def runs_from_table(table: Data, run: str, **chosen: Any) -> list[Requests]:
    """The requests of each run, for a table whose column `run` tells several runs apart."""
    rows, layout = _settled(table, chosen)
    return [read_requests(rows.where(run, one_of=[name]), layout) for name in values_of(rows, run)]


def order_of(table: Data, column: str, /, **chosen: Any) -> Order:
    """The values of a column that splits a table into versions. `chosen` is as in `from_table`."""
    order = order_by(clocks_by(as_table(table), column, layout_of(table, **chosen)), column)
    return Order([order.value, *order.rivals], order.settled)


def _one_run(table: Data, chosen: Mapping[str, Any]) -> LatencyUnderstanding:
    found = understand(table, view="describe", **chosen)
    if not found.sides:
        raise InputError(ONLY_SUMMARIES)
    return found


def _settled(table: Data, chosen: Mapping[str, Any]) -> tuple[Table, LogLayout]:
    found = _one_run(table, chosen)
    return found.require().table, found.sides[0][0].layout
