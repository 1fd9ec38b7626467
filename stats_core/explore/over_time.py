"""A series: whether its latest period is unusual, whether it changed from a date, and whether it trends."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from stats_core.explore.periods import (
    Calendar,
    Every,
    is_regular,
    resolution,
    summarize_periods,
    unfinished_ends,
)
from stats_core.explore.series import Fit, Mixture, Series, fit
from stats_core.inference import Floats, holm
from stats_core.messages import InputError, msg
from stats_core.results import Comparison, Estimate

How: TypeAlias = Literal["count", "sum", "mean"]

FEWEST_PERIODS = 8
FEWEST_BEFORE = 6
# The latest period is judged against no more history than this, as old swings say little of today's.
_HISTORY: dict[Every, int] = {"day": 1100, "week": 260, "month": 120, "quarter": 60, "year": 50, "step": 500}
_LOG_EVIDENCE = 3.0
_FEW_EVENTS = 8


@dataclass(frozen=True)
class Latest:
    """The last complete period. `expected` is the prediction interval from the periods before it."""

    period: date | int
    actual: float
    expected: Estimate
    unusual: bool
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Trend:
    """`slope` is the trend for each period, and `change` the step from `since` on, beyond trend and season.

    `periods` has the `value` and rows `n` of each complete period, with the `level` of the trend and the
    `expected` value between `low` and `high`. `unfinished` is a last period that is not over, with its value
    so far, and `gaps` counts the periods without data. `segments` splits the change, or else the latest
    period's surprise, by `segment`; `source` is the one that accounts for most of it, if any does.
    With `too_short`, nothing could be tested.
    """

    time: str
    value: str | None
    how: How
    every: Every
    latest: Latest
    slope: Comparison
    periods: pd.DataFrame = field(repr=False)
    confidence: float = 0.95
    counted: tuple[Hashable, ...] = ()
    since: date | int | None = None
    change: Comparison | None = None
    too_short: bool = False
    unfinished: tuple[date | int, float] | None = None
    partial_start: date | int | None = None
    gaps: int = 0
    seasons: tuple[Every, ...] = ()
    autocorrelation: float = 0.0
    multiplicative: bool = False
    segment: str | None = None
    segments: pd.DataFrame | None = None
    source: Hashable | None = None
    may_be_partial: bool = field(default=False, repr=False)


@dataclass(frozen=True, eq=False)
class _Model:
    """The series as it is modelled: divided by `exposure`, the length of each period, and perhaps logged."""

    series: Series
    exposure: Floats
    logged: bool

    def fit(self, *terms: Floats, slope: bool = False) -> Fit:
        return fit(self.series.logged() if self.logged else self.series, *terms, slope=slope)

    def back(self, values: Floats) -> Floats:
        return (np.exp(np.minimum(values, 700)) if self.logged else values) * self.exposure

    def as_gap(self, effect: Mixture, level: float, confidence: float) -> Comparison:
        """A coefficient in real units. On the log scale it is the part of `level` that the effect brought."""
        estimate = effect.estimate(confidence)
        if self.logged:
            estimate = Estimate(*(level * -math.expm1(min(-end, 700)) for end in vars(estimate).values()))
        return Comparison(estimate, effect.p_value, "ar1_regression")


def judge_days(
    daily: pd.DataFrame,
    names: tuple[str, str | None],
    how: How,
    every: Every,
    *,
    since: float | None = None,
    segments: Sequence[Hashable] = (),
    is_rate: bool = False,
    confidence: float = 0.95,
    today: date | None = None,
) -> Trend:
    """Everything about a series, from `summarize_days`. `names` are the time and value columns'."""
    days = np.unique(daily["day"].to_numpy())
    calendar = Calendar.of(every, days)
    periods = _valued(daily, calendar, how)
    cut_start, cut_end = unfinished_ends(periods[periods["n"] > 0], days, calendar, today or date.today())
    starts = calendar.starts(periods.index.to_numpy())
    periods["start"], cut_start = starts, cut_start and len(periods) > 2
    complete = periods.iloc[int(cut_start) : len(periods) - cut_end]
    actual = float(complete["value"].iloc[-1])
    result = Trend(
        *names,
        how,
        every,
        Latest(starts[-1 - cut_end], actual, Estimate(actual, -math.inf, math.inf), False, None),
        _untested(),
        complete.set_index("start")[["value", "n"]],
        confidence,
        since=None if since is None else calendar.starts(calendar.period(np.array([since])))[0],
        change=None if since is None else _untested(),
        too_short=len(complete) < FEWEST_PERIODS,
        unfinished=(starts[-1], float(periods["value"].iloc[-1])) if cut_end else None,
        partial_start=starts[0] if cut_start else None,
        gaps=int(np.ptp(complete.index.to_numpy())) + 1 - len(complete),
        may_be_partial=every == resolution(days)  # no finer date shows where the rows stop
        and how != "mean"
        and not is_regular(complete["n"])
        and not (daily["last"] % 1).any(),
    )
    if result.too_short:
        return result
    result = _with_latest(result, complete.iloc[-_HISTORY[every] :], calendar, is_rate=is_rate)
    result, judged, term = _with_course(result, complete, calendar, since, is_rate=is_rate)
    return _with_segments(result, daily, judged, calendar, term, segments) if segments else result


def _untested() -> Comparison:
    return Comparison(Estimate(0.0, -math.inf, math.inf), None, "none")


def _valued(daily: pd.DataFrame, calendar: Calendar, how: How) -> pd.DataFrame:
    """Add `value` and `exposure`. An empty one is zero among rare events, and else a gap."""
    periods = summarize_periods(daily, calendar)
    if how == "mean":
        return periods.assign(value=periods["total"] / periods["n"], exposure=1.0)
    numbers = periods.index.to_numpy()
    report = is_regular(daily.groupby("day")["n"].sum()) and how == "sum"
    if report:  # the sum of a few of a week's days is no week's total. The ends are judged later.
        covered = periods["days"].to_numpy() >= 0.75 * periods["days"].quantile(0.75)
        covered[[0, -1]] = True
        periods, numbers = periods[covered], numbers[covered]
    elif periods["n"].median() <= _FEW_EVENTS:
        numbers = np.arange(numbers[0], numbers[-1] + 1)
        periods = periods.reindex(numbers, fill_value=0)
    # February is short, and a report may lack some days. Neither is a drop.
    length = (
        periods["days"].to_numpy()
        if report
        else calendar.first_day(numbers + 1) - calendar.first_day(numbers)
    )
    return periods.assign(
        value=periods["n" if how == "count" else "total"].astype(float), exposure=length / np.median(length)
    )


def _series(periods: pd.DataFrame, calendar: Calendar, how: How) -> Series:
    times = periods.index.to_numpy(float)
    values = (periods["value"] / periods["exposure"]).to_numpy()
    sampling, n = np.zeros(len(times)), periods["n"].to_numpy(float)
    if how == "mean" and n.sum() > len(n):
        sampling = periods["squares"].sum() / (n.sum() - len(n)) / n
    return Series(times, values, sampling, list(calendar.seasons(times).values()))


def _model(periods: pd.DataFrame, calendar: Calendar, how: How, term: Floats, *, is_rate: bool) -> _Model:
    """Logs are taken where the series clearly grows and swings in proportion to its size."""
    series = _series(periods, calendar, how)
    logged = series.can_log and not is_rate and series.values.max() > 1.5 * series.values.min()
    if logged:
        logs = series.logged()
        stretch = logs.values.mean() * (len(term) - 3)  # the Jacobian of the logarithm
        logged = fit(logs, term).log_evidence - stretch > fit(series, term).log_evidence + _LOG_EVIDENCE
    return _Model(series, periods["exposure"].to_numpy(), logged)


def _last(periods: pd.DataFrame) -> Floats:
    """A term for the last period alone: its coefficient is how far that lies from what the others predict."""
    return np.append(np.zeros(len(periods) - 1), 1.0)


def _with_latest(result: Trend, periods: pd.DataFrame, calendar: Calendar, *, is_rate: bool) -> Trend:
    model = _model(periods, calendar, result.how, _last(periods), is_rate=is_rate)
    fitted = model.fit(_last(periods))
    reach, surprise = fitted.reach(result.confidence), fitted.effect.estimate(result.confidence)
    band = fitted.forecast + np.array([[0], [-1], [1]]) * reach
    last = math.log(model.series.values[-1]) if model.logged else model.series.values[-1]
    band[:, -1] = last - np.array([surprise.value, surprise.high, surprise.low])
    never_negative = result.how == "count" or is_rate or model.series.values.min() >= 0
    band = model.back(band).clip(0 if never_negative else -np.inf, 1 if is_rate else np.inf)
    expected = Estimate(*band[:, -1].tolist())
    latest = replace(result.latest, expected=expected, unusual=result.latest.actual not in expected)
    drawn = pd.DataFrame(band.T, periods["start"], ["expected", "low", "high"])
    cycles = calendar.seasons(model.series.times)
    return replace(
        result,
        latest=replace(latest, p_value=fitted.effect.p_value),
        periods=result.periods.join(drawn),
        seasons=tuple(cycle for cycle, clear in zip(cycles, fitted.seasonal, strict=True) if clear),
        autocorrelation=fitted.autocorrelation,
        multiplicative=model.logged,
    )


def _with_course(
    result: Trend, periods: pd.DataFrame, calendar: Calendar, since: float | None, *, is_rate: bool
) -> tuple[Trend, pd.DataFrame, Floats]:
    """Add the slope and the step. It also gives the periods and the term that segments are to explain."""
    model = _model(periods, calendar, result.how, _last(periods), is_rate=is_rate)
    fitted = model.fit(_last(periods), slope=True) if result.latest.unusual else model.fit(slope=True)
    slope = fitted.effect.estimate(result.confidence)
    slope = slope.scaled(float(model.series.values.mean())) if model.logged else slope
    result = replace(result, slope=Comparison(slope, fitted.effect.p_value, "ar1_regression"))
    term, judged = _last(periods), periods
    if since is not None:
        judged, term = _around(periods, calendar, since)
        model = _model(judged, calendar, result.how, term, is_rate=is_rate)
        fitted = model.fit(term)
        after = float(model.series.values[term > 0].mean())
        change = model.as_gap(fitted.effect, after, result.confidence)
        result = replace(result, change=change, since=judged["start"].tolist()[int(term.argmax())])
    level = pd.Series(model.back(fitted.level) / model.exposure, judged["start"], name="level")
    return replace(result, periods=result.periods.join(level)), judged, term


def _around(periods: pd.DataFrame, calendar: Calendar, since: float) -> tuple[pd.DataFrame, Floats]:
    """The periods before and from a day on, without one that the day cuts in two."""
    numbers = periods.index.to_numpy()
    first = np.where(periods["n"] == 0, calendar.first_day(numbers), periods["first"])
    before, after = calendar.first_day(numbers + 1) <= since, first >= since
    if before.sum() < FEWEST_BEFORE or not after.any():
        raise InputError(
            msg(
                "To test a change there must be {fewest} complete periods before the date and "
                "one from it on. "
                "There are {before} and {after}.",
                fewest=FEWEST_BEFORE,
                before=int(before.sum()),
                after=int(after.sum()),
            )
        )
    return periods[before | after], after[before | after].astype(float)


def _with_segments(
    result: Trend,
    daily: pd.DataFrame,
    periods: pd.DataFrame,
    calendar: Calendar,
    term: Floats,
    labels: Sequence[Hashable],
) -> Trend:
    """Split the series into parts that add up to it, and fit each as the whole was fitted."""
    amounts = daily["n"] * (1 if result.how == "count" else daily["mean"])
    keys = [calendar.period(daily["day"].to_numpy()), daily["segment"]]

    def by_segment(column: pd.Series) -> pd.DataFrame:
        return column.groupby(keys).sum().unstack(fill_value=0).reindex(periods.index, fill_value=0)

    parts, rows = by_segment(amounts), by_segment(daily["n"])
    sizes = (rows if result.how == "mean" else parts.abs()).sum()
    if result.how == "mean":  # a segment moves the average by its distance from the usual, times its share
        parts = (parts - rows * parts.sum().sum() / rows.sum().sum()).div(periods["n"], axis=0)
    whole = _series(periods, calendar, result.how)
    exposure = periods["exposure"].to_numpy()
    shares = sizes / (sizes.sum() or 1)
    each = [
        replace(whole, values=parts[at].to_numpy() / exposure, sampling=whole.sampling * shares.to_dict()[at])
        for at in parts
    ]
    effects = [fit(part, term).effect for part in each]
    table = pd.DataFrame([vars(effect.estimate(result.confidence)) for effect in effects])
    names = pd.Series([*labels, None], dtype=object).take(parts.columns.to_numpy(int))
    table.index = pd.Index(names, name="segment")
    table["p_adjusted"] = holm([effect.p_value for effect in effects])
    table["share"] = table["value"] / (table["value"].sum() or math.inf)
    table["size"] = shares.to_numpy()
    table = table.sort_values("share", ascending=False)
    top = table.iloc[0]
    clear = top["p_adjusted"] < 1 - result.confidence and top["share"] >= max(0.5, (1 + top["size"]) / 2)
    return replace(result, segments=table, source=table.index[0] if clear else None)
