"""Findings: each a sentence with a small chart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.explore import SMALL, profile_chart, series_chart, small
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import ORANGE, Style
from signal_or_noise.reports.blocks import Chart, Report, Verdict
from signal_or_noise.reports.explore import drivers, groups, over_time, wording
from signal_or_noise.reports.explore.wording import label, quoted_labels
from stats_core import Estimate
from stats_core.explore import Finding, Findings, GroupComparison, KeyDrivers, Trend
from stats_core.explore.discovery import findings_result
from stats_core.messages import Message, msg, plural, sentences
from stats_core.roles import Understanding

Draw = Callable[[Style], Figure]
_FEWEST_ROWS = 20


def findings_report(data: Dataset, found: Understanding) -> Report:
    """It has one chart for each finding, in their order. The first one's sentence is the headline."""
    result = findings_result(found)
    charts = [replace(_chart(data, finding), is_finding=True) for finding in result]
    top = [replace(chart, title=msg("The top finding"), is_finding=False) for chart in charts[:1]]
    return Report(
        title=msg("Findings"),
        verdict=_verdict(result, charts),
        blocks=[*top, *charts[1:]],
        method=_method(result),
        result=result,
        **wording.about(data, found, "findings"),
    )


def _verdict(result: Findings, charts: list[Chart]) -> Verdict:
    if not result.tests:
        return Verdict(
            msg(
                "Cannot tell yet: there are too few rows, or too few columns that vary, to look for findings."
            )
        )
    tried = plural("{n} possible pattern was checked.", "{n} possible patterns were checked.", n=result.tests)
    if result:
        count = plural(
            "{n} thing stands out from noise.",
            "{n} things stand out from noise, the most important first.",
            n=len(result),
        )
        return Verdict(charts[0].title, detail=sentences(count, tried))
    if result.passed:
        slight = msg(
            "Some are too strong to be luck, but small. Try Compare groups on one that matters to you."
        )
        return Verdict(msg("Nothing large stands out from noise."), detail=sentences(tried, slight))
    detail = sentences(tried, msg("Luck alone could explain every one."), _worked_out(result))
    few = (
        msg("With so few rows, only a very strong pattern would be found.")
        if result.rows < 5 * _FEWEST_ROWS
        else None
    )
    return Verdict(msg("Nothing here stands out from noise."), detail=sentences(detail, few))


def _chart(data: Dataset, finding: Finding) -> Chart:
    match finding.detail:
        case GroupComparison() as result:
            sentence, caption = _about_groups(data, finding, result)
            height = max(SMALL, 70 + 20 * len(result.groups))
            return Chart(sentence, _Small(partial(groups.levels_chart, result), height), caption)
        case Trend() as result:
            amounts, course = over_time.amounts_of(data, result), finding.kind == "trend"
            sentence = (over_time.trend_sentence if course else over_time.latest_sentence)(result, amounts)
            draw = partial(series_chart, result, result.value or msg("Rows"), amounts.is_rate, course=course)
            return Chart(sentence, _Small(draw))
        case KeyDrivers() as result:
            return _relation(data, finding, result)


@dataclass(frozen=True)
class _Small:
    draw: Draw
    height: int = SMALL

    def __call__(self, style: Style) -> Figure:
        return small(self.draw(style), round(style.size(self.height)))


def _about_groups(data: Dataset, finding: Finding, result: GroupComparison) -> tuple[Message, Message | None]:
    amounts = groups.amounts_of(data, result)
    whole = result.groups[result.groups["value"] == 1]
    if finding.kind == "zeros" and len(whole):
        return groups.zeros_sentence(result, whole), groups.UNRECORDED
    if finding.kind == "blanks":
        caption = msg("Some groups have many more blanks, so an average of this column says less about them.")
        return groups.headline(result, amounts), caption
    return groups.headline(result, amounts), groups.gap_sentence(result, amounts)


def _relation(data: Dataset, finding: Finding, result: KeyDrivers) -> Chart:
    y, x, *by = finding.columns
    effect = next(each for each in result.effects.to_dict("records") if each["column"] == x)
    sentence = drivers.effect_sentence(data, result, effect)
    if not by:
        assert finding.profile is not None
        caption = msg("Each point is the mean of rows with a similar “{column}”.", column=x)
        return Chart(sentence, _Small(partial(profile_chart, finding.profile, x, y)), caption)
    overall = effect["alone"] * effect["step"]
    rows = [
        Row(msg("All rows together"), Estimate(overall, overall, overall)),
        Row(msg("Within each group"), drivers.per_step(effect), ORANGE),
    ]
    axis = msg("Change in “{target}”", target=y)
    lead = msg("Within each “{by}”, the overall pattern reverses.", by=label(by[0]))
    return Chart(
        sentences(lead, sentence),
        _Small(partial(forest, rows, axis)),
        msg("Mixing the groups gives the wrong sign (Simpson’s paradox)."),
    )


def _method(result: Findings) -> list[Message]:
    said = [
        msg(
            "Every pair of columns, the trend and latest period of each series, and the spread of blanks and "
            "zeros were tested on {rows} rows. The false discovery rate over all of them is held at 5% "
            "(Benjamini and Hochberg). Those that pass are ranked by size, and then measured on all the "
            "rows.",
            rows=result.rows,
        ),
        wording.NO_CAUSE,
    ]
    return [*said, *filter(None, [_worked_out(result)])]


def _worked_out(result: Findings) -> Message | None:
    made = quoted_labels(dict.fromkeys(each.made for each in result.by_construction))
    text = msg(
        "These are fixed by other columns, or nearly, so those links are not reported: {columns}.",
        columns=made,
    )
    return text if made else None
