"""Over time."""

import math
from datetime import date
from functools import partial

from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.explore import series_chart
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Column,
    Folded,
    Grid,
    KeyFigure,
    Note,
    Report,
    Verdict,
)
from signal_or_noise.reports.explore import wording
from signal_or_noise.reports.explore.wording import Amounts, label
from stats_core import Estimate
from stats_core.explore import Trend
from stats_core.explore.groups import is_clear
from stats_core.explore.over_time import FEWEST_BEFORE, FEWEST_PERIODS
from stats_core.explore.roles import EVERY
from stats_core.explore.trend_reading import TrendReading, trend_result
from stats_core.messages import Message, Number, msg, plural, quoted, sentences
from stats_core.roles import Understanding

_MOST_DATES = 2000


def trend_report(data: Dataset, found: Understanding, since: str | None = None) -> Report:
    result = trend_result(found, since)
    amounts, axis = amounts_of(data, result), subject(result)
    draw = partial(series_chart, result, axis, amounts.is_rate)
    caption = msg(
        "The band is the expected range, given the trend and season. About 19 periods in 20 fall in it."
    )
    recent = Chart(msg("Actual and expected"), draw, None if result.too_short else caption)
    course = [] if result.too_short else [Chart(msg("The trend"), partial(draw, course=True))]
    charts = [*course, recent] if result.change else [recent, *course]
    periods = _periods_grid(result, amounts)
    blocks: list[Block] = [*_notes(result, amounts), charts[0], *_segments(result, amounts), *charts[1:]]
    return Report(
        title=msg("{subject} over time", subject=axis),
        verdict=_verdict(result, amounts),
        figures=_figures(result, amounts),
        blocks=[*blocks, Folded(periods.title, [periods])],
        method=_method(result),
        result=result,
        **wording.about(data, found, "trend", **({"since": since} if since else {})),
    )


def change_dates(found: Understanding) -> dict[str | None, object]:
    """The periods from which a change can be tested, the latest first, each with its name."""
    assert isinstance(found, TrendReading)
    starts = found.starts[FEWEST_BEFORE:][-_MOST_DATES:]
    dates: dict[str | None, object] = {None: msg("None")}
    return dates | {str(start): period_name(start, found["every"]) for start in reversed(starts)}


def amounts_of(data: Dataset, result: Trend) -> Amounts:
    is_rate = result.how == "mean" and bool(result.counted)
    return Amounts.of(data, None if result.how == "count" else result.value, is_rate=is_rate)


def subject(result: Trend) -> Message:
    if result.how == "count" or result.value is None:
        return msg("The number of rows")
    if not result.counted and result.periods["n"].max() == 1:
        return quoted(result.value)
    return wording.subject(result.value, result.how, result.counted)


def period_name(start: date | int, every: str) -> object:
    if not isinstance(start, date):
        return msg("period {n}", n=str(start))
    return {
        "week": msg("the week of {day}", day=start),
        "month": msg("{month} {year}", month=_MONTHS[start.month - 1], year=str(start.year)),
        "quarter": msg("Q{quarter} {year}", quarter=(start.month + 2) // 3, year=str(start.year)),
        "year": str(start.year),
    }.get(every, start)


_MONTHS = (
    *(msg("January"), msg("February"), msg("March"), msg("April"), msg("May"), msg("June"), msg("July")),
    *(msg("August"), msg("September"), msg("October"), msg("November"), msg("December")),
)


def latest_sentence(result: Trend, amounts: Amounts) -> Message:
    latest = result.latest
    values = {
        "subject": subject(result),
        "period": period_name(latest.period, result.every),
        "actual": amounts.actual(latest.actual, latest.expected),
        "range": amounts.range(latest.expected),
    }
    if not latest.unusual:
        return msg("{subject} was {actual} for {period}, within the expected range of {range}.", **values)
    if latest.actual > latest.expected.value:
        return msg(
            "{subject} was unusually high for {period}: {actual}, where {range} was expected.", **values
        )
    if result.may_be_partial:
        return msg(
            "{subject} was {actual} for {period}, where {range} was expected. That is unusually low, if "
            "the file covers that whole {every}.",
            every=EVERY.worded(result.every),
            **values,
        )
    return msg("{subject} was unusually low for {period}: {actual}, where {range} was expected.", **values)


def trend_sentence(result: Trend, amounts: Amounts) -> Message:
    slope, every = _slope(result)
    rescaled = result.how != "mean" and every != (period := EVERY.worded(result.every))
    values = {
        "subject": msg("{subject} per {every}", subject=subject(result), every=period)
        if rescaled
        else subject(result),
        "every": every,
        "gap": amounts.gap(slope.scaled(math.copysign(1, slope.value))),
    }
    if not is_clear(result.slope, result.confidence):
        return _no_trend(result, amounts)
    if slope.value > 0:
        return msg("{subject} has been rising, on average by {gap} a {every}.", **values)
    return msg("{subject} has been falling, on average by {gap} a {every}.", **values)


def _no_trend(result: Trend, amounts: Amounts) -> Message:
    """A series that wanders can end far from its start, which the reader sees and wants explained."""
    values = result.periods["value"].to_numpy()
    ends = max(len(values) // 10, 1)
    start, end = float(values[:ends].mean()), float(values[-ends:].mean())
    if result.autocorrelation < 0.5 or result.seasons or abs(end - start) < 1.5 * values.std():
        return msg("There is no clear trend.")
    return msg(
        "It has moved from about {start} to {end}, but it wanders so much that this is no proof of "
        "a lasting trend.",
        start=amounts.value(start, result.latest.expected),
        end=amounts.value(end, result.latest.expected),
    )


def _slope(result: Trend) -> tuple[Estimate, Message]:
    """Over many years, a yearly figure is easier to picture."""
    in_a_year = {"day": 365.25, "week": 365.25 / 7, "month": 12}.get(result.every, math.inf)
    if len(result.periods) >= 4 * in_a_year:
        return result.slope.difference.scaled(in_a_year), EVERY.choices["year"]
    return result.slope.difference, EVERY.choices[result.every]


def _verdict(result: Trend, amounts: Amounts) -> Verdict:
    if result.too_short:
        values: dict[str, object] = {"n": len(result.periods), "fewest": FEWEST_PERIODS}
        return Verdict(
            msg(
                "Cannot tell yet: the history is too short. It takes {fewest} complete periods, "
                "and the data has {n}.",
                **values,
            )
        )
    if result.change is None or result.since is None:
        detail = _source(result) if result.latest.unusual else trend_sentence(result, amounts)
        return Verdict(
            latest_sentence(result, amounts), "caution" if result.latest.unusual else "neutral", detail
        )
    values = {
        "subject": subject(result),
        "period": period_name(result.since, result.every),
        "gap": amounts.gap(result.change.difference, signed=True),
    }
    if is_clear(result.change, result.confidence):
        text = msg("{subject} changed by {gap} from {period} on, beyond its trend and season.", **values)
        return Verdict(text, "caution", _source(result))
    return Verdict(
        msg("{subject} shows no clear change from {period} on, beyond its trend and season: {gap}.", **values)
    )


def _source(result: Trend) -> Message | None:
    if result.segments is None:
        return None
    if result.source is None:
        return msg("No single segment of “{segment}” accounts for it.", segment=result.segment)
    share, values = (
        float(result.segments["share"].iloc[0]),
        {"name": label(result.source), "segment": result.segment},
    )
    if share >= 0.95:
        return msg("“{name}” in “{segment}” accounts for about all of it.", **values)
    return msg("“{name}” in “{segment}” accounts for {share:.0%} of it.", share=share, **values)


def _figures(result: Trend, amounts: Amounts) -> list[KeyFigure]:
    if result.too_short:
        return []
    latest, (slope, every) = result.latest, _slope(result)
    clear, figures = is_clear(result.slope, result.confidence), []
    if latest.expected.value > 0 and not amounts.is_rate:
        surprise = Number(latest.actual / latest.expected.value - 1, "+.1%")
        verdict = msg("unusual") if latest.unusual else msg("not unusual")
        figures.append(KeyFigure(msg("Latest against expected"), surprise, verdict))
    if result.change is None:
        verdict = msg("more than chance") if clear else msg("could be chance")
        size = amounts.gap(slope, signed=True, interval=False)
        figures.append(KeyFigure(msg("Trend per {every}", every=every), size, verdict))
    return figures


def _notes(result: Trend, amounts: Amounts) -> list[Note]:
    notes = []
    if result.unfinished:
        start, value = result.unfinished
        so_far = amounts.actual(value, result.latest.expected)
        text = msg(
            "The data stops before the end of {period} ({value} so far), so that is not judged.",
            period=period_name(start, result.every),
            value=so_far,
        )
        notes.append(text)
    if result.partial_start is not None:
        period = period_name(result.partial_start, result.every)
        notes.append(msg("The data covers only part of {period}, which is left out.", period=period))
    if result.gaps:
        notes.append(
            plural(
                "{n} period has no data, and counts as a gap, not as zero.",
                "{n} periods have no data, and count as gaps, not as zero.",
                n=result.gaps,
            )
        )
    if not result.too_short and result.every in ("week", "month", "quarter") and _days(result) < 400:
        notes.append(msg("With about a year of history or less, a yearly pattern cannot be allowed for."))
    return [Note(sentences(*notes))] if notes else []


def _days(result: Trend) -> int:
    return int((result.periods.index[-1] - result.periods.index[0]).days)


def _segments(result: Trend, amounts: Amounts) -> list[Block]:
    if result.segments is None:
        return []
    rows = [
        (label(name), amounts.gap(Estimate(row["value"], row["low"], row["high"]), signed=True), row["size"])
        for name, row in result.segments.to_dict("index").items()
    ]
    part = msg("Part of the change") if result.change else msg("Part of the gap from expected")
    caption = msg("Each segment is judged against its own history, so the parts add up only roughly.")
    return [
        Grid.of(
            msg("By segment"), [result.segment or "", part, Column(msg("Usual share"), ".0%")], rows, caption
        )
    ]


def _periods_grid(result: Trend, amounts: Amounts) -> Grid:
    spec = ".1%" if amounts.is_rate else ""
    columns = {"start": Column(result.time), "value": Column(msg("Actual"), spec), "n": Column(msg("Rows"))}
    if not result.too_short:
        columns |= {"low": Column(msg("Expected from"), spec), "high": Column(msg("Expected to"), spec)}
    return Grid(msg("The latest periods"), result.periods.iloc[:-61:-1].reset_index(), columns)


def _method(result: Trend) -> list[Message]:
    said = [
        msg(
            "The series is regressed on a straight trend and on weekly and yearly seasons, with errors that "
            "carry over from one period to the next (AR(1)). The carry-over and the strength of the seasons "
            "are averaged over, by restricted likelihood, so the ranges include the doubt about them."
        ),
        msg(
            "The latest period is predicted from the earlier ones alone. A change is a step at the date "
            "that you chose; pick it for what happened then, not from the chart."
        ),
    ]
    if result.multiplicative:
        said.append(msg("The swings grow with the level, so the model works on logarithms."))
    return said
