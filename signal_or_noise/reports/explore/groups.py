"""Compare groups."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import pandas as pd

from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.explore import answer_shares
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import BLUE, GREY, ORANGE, Style
from signal_or_noise.reports.blocks import Block, Chart, Folded, Grid, Note, Report, Verdict
from signal_or_noise.reports.explore import wording
from signal_or_noise.reports.explore.wording import Amounts, label, quoted_labels
from signal_or_noise.reports.numbers import p_heading, p_value, rounded
from stats_core.explore import GroupComparison
from stats_core.explore.group_reading import groups_result
from stats_core.explore.groups import SMALL_GROUP, TINY_GROUP, is_clear
from stats_core.messages import Message, msg, plural, sentences
from stats_core.roles import Understanding, natural_order

UNRECORDED = msg("It may not be recorded there. If so, any average that includes those rows is too low.")
_MOST_LISTED = 4


def groups_report(data: Dataset, found: Understanding) -> Report:
    result = groups_result(found)
    amounts = amounts_of(data, result)
    caption = msg(
        "Bars are 95% confidence intervals. Two groups can differ even where their bars overlap a little."
    )
    blocks: list[Block] = [
        *_all_zero(result),
        Chart(msg("Each group’s value"), partial(levels_chart, result), caption),
    ]
    if result.answers is not None:
        top = len(result.counted) * (tuple(result.answers.columns[-len(result.counted) :]) == result.counted)
        blocks.append(Chart(msg("All the answers"), partial(answer_shares, result.answers, top)))
    pairs = _pairs_grid(result, amounts)
    blocks += [
        _groups_grid(result, amounts),
        pairs if len(result.pairs) <= 10 else Folded(pairs.title, [pairs]),
    ]
    return Report(
        title=msg("“{outcome}” by “{by}”", outcome=result.outcome, by=result.by)
        if result.by
        else msg("Before and after"),
        verdict=Verdict(headline(result, amounts), detail=_detail(result, amounts)),
        blocks=[*blocks, Note(wording.NO_CAUSE)],
        method=_method(result),
        settings=[(msg("p-value for any difference"), p_value(result.p_value))],
        result=result,
        **wording.about(data, found, "compare_groups"),
    )


def _all_zero(result: GroupComparison) -> list[Note]:
    groups = (result.unadjusted or result).groups
    empty = groups[(groups["n"] >= 10) & (groups[["low", "high"]] == 0).all(axis=1)]
    if result.measure != "mean" or result.before or not 0 < len(empty) < len(groups):
        return []
    return [Note(sentences(zeros_sentence(result, empty), UNRECORDED), "caution")]


def zeros_sentence(result: GroupComparison, empty: pd.DataFrame) -> Message:
    return msg(
        "“{outcome}” is 0 in all {n} rows where “{by}” is {groups}.",
        outcome=result.outcome,
        by=result.by,
        groups=quoted_labels(empty.index.tolist()),
        n=int(empty["n"].sum()),
    )


def amounts_of(data: Dataset, result: GroupComparison) -> Amounts:
    by_size = result.groups.sort_values("n").index.tolist()
    # The smaller of the groups set the digits, as the largest alone would show more than most can bear.
    spec = rounded(result.level(by_size[(len(by_size) - 1) // 2])).value.spec
    return replace(Amounts.of(data, result.outcome, is_rate=result.measure == "rate"), spec=spec)


def _subject(result: GroupComparison) -> Message:
    if result.before and result.by:
        return msg("The change from “{before}” to “{after}”", before=result.before, after=result.outcome)
    return wording.subject(result.outcome, result.measure, result.counted)


def levels_chart(result: GroupComparison, style: Style) -> Figure:
    marked = [result.standout.label] if result.standout else []
    plain = BLUE if result.differing else GREY
    labels = result.groups.index.tolist()
    # Months, bands and scales have an order of their own. Names are easier to compare by size.
    are_names = all(str(each)[:1].isalpha() and not str(each)[-1].isdigit() for each in labels)
    if len(labels) > _MOST_LISTED and are_names and labels == sorted(labels, key=natural_order):
        labels.sort(key=lambda each: -result.level(each).value)
    rows = [Row(label(each), result.level(each), ORANGE if each in marked else plain) for each in labels]
    is_rate = result.measure == "rate"
    axis = msg("Share of rows") if is_rate else _subject(result) if result.by else result.outcome
    return forest(rows, axis, style, reference=None, tickformat=".1~%" if is_rate else "")


def headline(result: GroupComparison, amounts: Amounts) -> Message:
    if not result.by:
        return _before_and_after(result, amounts)
    values: dict[str, object] = {"subject": _subject(result), "by": result.by}
    if result.held:
        values["subject"] = msg(
            "{subject}, with {held} held fixed,", subject=_subject(result), held=quoted_labels(result.held)
        )
    labels = result.groups.index.tolist()
    if result.p_value is None:
        return msg("Cannot tell yet: the groups of “{by}” have too few rows to compare.", **values)
    if result.p_value >= 1 - result.confidence:
        return msg("{subject} shows no clear difference by “{by}”.", **values)

    def one(group: Hashable) -> Message:
        return msg("{value} for “{group}”", value=amounts.level(result.level(group)), group=label(group))

    if not result.differing:
        return msg(
            "{subject} varies by “{by}” more than chance would, but no single pair of groups "
            "is clearly apart.",
            **values,
        )
    high, low = result.differing[0]
    levels = result.groups["value"]
    if result.in_ranges and (levels.is_monotonic_increasing or levels.is_monotonic_decreasing):
        values |= {"first": one(labels[0]), "last": one(labels[-1])}
        if levels.is_monotonic_increasing:
            return msg("{subject} is higher where “{by}” is higher: {first}, and {last}.", **values)
        return msg("{subject} is lower where “{by}” is higher: {first}, and {last}.", **values)
    if standout := result.standout:
        return msg(
            "{subject} stands out for “{group}” in “{by}”: {value}, against {others} in the other groups.",
            group=label(standout.label),
            value=amounts.level(result.level(standout.label)),
            others=amounts.level(standout.others),
            **values,
        )
    if len(labels) <= _MOST_LISTED:
        # A group of a row or two has no value to quote, nor has a small one that differs from no other.
        apart = {each for pair in result.differing for each in pair}
        sure = [
            each
            for each, n in zip(labels, result.groups["n"], strict=True)
            if n >= SMALL_GROUP or (n > TINY_GROUP and each in apart) or each in (high, low)
        ]
        ordered = sorted(sure, key=lambda each: -result.level(each).value)
        return msg("{subject} differs by “{by}”: {values}.", values=[one(each) for each in ordered], **values)
    values |= {"low": one(low), "high": one(high), "n": len(labels)}
    if result.omitted:
        return msg(
            "{subject} differs by “{by}”, from {low} to {high}, among its {n} largest groups.", **values
        )
    return msg("{subject} differs by “{by}”, from {low} to {high}.", **values)


def _before_and_after(result: GroupComparison, amounts: Amounts) -> Message:
    before, after = result.groups.index.tolist()
    gap = result.pair(after, before)
    values = {"before": before, "after": after, "gap": amounts.gap(gap.difference, signed=True)}
    if is_clear(gap, result.confidence):
        return msg("From “{before}” to “{after}”, the average change is {gap}.", **values)
    return msg("From “{before}” to “{after}” there is no clear change: {gap}.", **values)


def gap_sentence(result: GroupComparison, amounts: Amounts) -> Message | None:
    """The size of the gap that the headline is about."""
    if not result.differing:
        return None
    high, low = result.differing[0]
    gap = result.standout.gap.difference if result.standout else result.pair(high, low).difference
    size = amounts.gap(gap.scaled(math.copysign(1, gap.value)))
    if result.standout or len(result.pairs) == 1:
        return msg("The gap is {gap}.", gap=size)
    values = {"high": label(high), "low": label(low), "gap": size}
    return msg("The largest clear difference: “{high}” is above “{low}” by {gap}.", **values)


def _detail(result: GroupComparison, amounts: Amounts) -> Message | None:
    if not result.by:
        before, after = (amounts.level(result.level(each)) for each in result.groups.index.tolist())
        return msg("It was {before} before and {after} after.", before=before, after=after)
    if result.unadjusted:
        return _with_held(result, result.unadjusted, amounts)
    if not result.differing:
        return _too_close(result, amounts)
    count = msg(
        "The difference is clear for {n} of the {pairs} pairs of groups.",
        n=len(result.differing),
        pairs=len(result.pairs),
    )
    return sentences(gap_sentence(result, amounts), count if len(result.pairs) > 1 else None)


def _too_close(result: GroupComparison, amounts: Amounts) -> Message | None:
    tested = {pair: gap for pair, gap in result.pairs.items() if gap.p_value is not None}
    if not tested or (result.p_value or 0) < 1 - result.confidence:
        return None
    pair = min(tested, key=lambda each: tested[each].p_value or 0)
    high, low = pair if tested[pair].difference.value >= 0 else pair[::-1]
    gap = result.pair(high, low).difference
    values = {"high": label(high), "low": label(low), "gap": amounts.gap(gap, interval=len(tested) == 1)}
    said = msg("“{high}” is above “{low}” by {gap}, which could be chance.", **values)
    # The rows at which an effect this size is found four times in five.
    more = (0.715 * (gap.high - gap.low) / gap.value) ** 2 if gap.value else math.inf
    if not 1.5 <= more <= 20:
        return said
    return sentences(
        said,
        msg(
            "You would need about {times} times as many rows to confirm a gap of that size.",
            times=round(more),
        ),
    )


def _with_held(result: GroupComparison, plain: GroupComparison, amounts: Amounts) -> Message | None:
    if not (pairs := plain.differing or result.differing):
        return _too_close(result, amounts)
    high, low = pairs[0]
    was, now = plain.pair(high, low), result.pair(high, low)
    values = {
        "high": label(high),
        "low": label(low),
        "was": amounts.gap(was.difference, signed=True, interval=False),
        "now": amounts.gap(now.difference, signed=True),
    }
    said = msg("“{high}” minus “{low}” is {was} overall, and {now} among rows that are alike.", **values)
    kept = now.difference.value / (was.difference.value or math.inf)
    if not plain.differing:
        return sentences(msg("A gap appears."), said)
    if not is_clear(now, result.confidence):
        return sentences(msg("The gap is no longer clear."), said)
    if kept < 0:
        return sentences(msg("The gap reverses (Simpson’s paradox)."), said)
    return sentences(msg("The gap shrinks, but stays.") if kept < 0.75 else msg("The gap holds."), said)


def _groups_grid(result: GroupComparison, amounts: Amounts) -> Grid:
    plain, rows = result.unadjusted, []
    for each, n in zip(result.groups.index.tolist(), result.groups["n"].tolist(), strict=True):
        level = result.level(each)
        rows.append(
            (
                label(each),
                n,
                amounts.level(level),
                amounts.range(level),
                plain and amounts.level(plain.level(each)),
            )
        )
    measure = {"mean": msg("Mean"), "median": msg("Median"), "rate": msg("Rate")}[result.measure]
    headings = [result.by or msg("Column"), msg("Sample size"), measure, msg("95% confidence interval")]
    return Grid.of(msg("The groups"), [*headings, msg("With nothing held fixed") if plain else None], rows)


def _pairs_grid(result: GroupComparison, amounts: Amounts) -> Grid:
    clear, rows = result.differing, []
    for a, b in [*clear, *((a, b) for a, b in result.pairs if (a, b) not in clear and (b, a) not in clear)]:
        gap, name = result.pair(a, b), msg("{a} minus {b}", a=label(a), b=label(b))
        rows.append(
            (name, amounts.gap(gap.difference, signed=True), p_value(gap.p_adjusted), (a, b) in clear)
        )
    several = len(rows) > 1
    headings = [msg("Groups"), msg("Gap"), p_heading(several), msg("Clearly different")]
    caption = plural(
        "The p-values and the last column allow for {n} comparison. Each interval is for its own pair.",
        "The p-values and the last column allow for {n} comparisons. Each interval is for its own pair.",
        n=len(rows),
    )
    return Grid.of(msg("The gaps between groups"), headings, rows, caption if several else None)


def _method(result: GroupComparison) -> list[Message]:
    methods = {gap.method for gap in result.pairs.values()}
    if "regression" in methods:
        test = msg(
            "The groups are compared by linear regression with robust standard errors. Each "
            "value is what the "
            "group would show with the whole table’s mix of the columns held fixed. A number is held fixed "
            "along a straight line."
        )
    elif "paired" in methods:
        test = msg(
            "The same people are in several groups, so each is compared with themselves (a paired t-test)."
        )
    elif result.measure == "median":
        test = msg(
            "Each median’s interval comes from the ranks around it, and gaps use Price and Bonett’s "
            "standard error."
        )
    else:
        test = msg(
            "Each pair is tested as in an A/B test: rates by the score test or an exact one, and means by "
            "Welch’s test or, for skewed values, a permutation test."
        )
    return [test, msg("Holm’s method keeps the chance of any false claim among the pairs at 5%.")]
