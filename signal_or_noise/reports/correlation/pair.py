"""One pair up close."""

from functools import partial

from signal_or_noise.figures.correlation.pair import pair_chart, panels
from signal_or_noise.reports.blocks import Block, Chart, Column, Folded, Grid, KeyFigure, Report, Verdict
from signal_or_noise.reports.correlation import wording
from signal_or_noise.reports.correlation.source import Ready
from signal_or_noise.reports.numbers import p_value
from stats_core import correlation
from stats_core.correlation.ranks import Progress, unwatched
from stats_core.messages import Message, msg


def pair_report(
    data: Ready,
    a: str,
    b: str,
    by: str | None = None,
    method: str = "mixed",
    *,
    progress: Progress = unwatched,
) -> Report:
    if not {a, b} <= data.columns.numbers.keys():
        method = "mixed"
    pair = correlation.examine(data.columns, a, b, by=by, method=method)
    # A pair that was picked from the heatmap is judged as it is there, as one of many.
    among = data.correlations(method, progress)
    adjusted, tried = among.p_adjusted(a, b), len(among.ranking)
    r = pair.r
    row = correlation.Link(
        a, b, r.value, r.low, r.high, pair.n, pair.p_value, adjusted, adjusted < 0.05, pair.signed
    )
    blocks: list[Block] = [
        *map(wording.finding_note, pair.findings),
        Chart(msg("“{b}” against “{a}”", a=pair.a, b=pair.b), partial(pair_chart, pair), _caption(pair)),
    ]
    if by is not None and not pair.groups.empty:
        columns = {"group": Column(by), **wording.FIGURES}
        blocks.append(Grid(msg("Within each group"), pair.groups.reset_index(), columns))
    if len(pair.clouds) > 1:
        title, labels = msg("One chart for each group"), [cloud.label for cloud in pair.clouds]
        blocks.append(
            Folded(title, [Chart(title, partial(panels, pair.clouds, labels, a, b, same_axes=True))])
        )
    measure = wording.used_measure(method, pair.signed)
    figures = [KeyFigure(msg("p-value"), p_value(pair.p_value))]
    if tried > 1:
        figures.append(
            KeyFigure(msg("Adjusted p-value"), p_value(adjusted), msg("for {n} pairs tried", n=tried))
        )
    return Report(
        title=msg("One pair of columns"),
        verdict=_verdict(pair, row, tried),
        figures=figures,
        blocks=blocks,
        method=wording.measuring(measure),
        settings=[(msg("Measure"), wording.MEASURES[measure])],
        result=pair,
        **data.about(pair=(a, b), by=by, method=method),
    )


def _verdict(pair: correlation.Pair, row: correlation.Link, tried: int) -> Verdict:
    values, r = {"a": pair.a, "b": pair.b, "estimate": wording.estimate(row)}, pair.r
    if row.real:
        if abs(r.value) < 0.15:
            text = msg("“{a}” and “{b}” are related, but r is very weak: {estimate}.", **values)
        elif not pair.signed:
            text = msg("“{a}” and “{b}” are related: {estimate}.", **values)
        elif r.value > 0:
            text = msg("Overall, “{a}” and “{b}” rise together: {estimate}.", **values)
        else:
            text = msg("Overall, “{b}” falls as “{a}” rises: {estimate}.", **values)
        return Verdict(text, "caution" if pair.findings else "good")
    if 0 not in r:
        text = msg("“{a}” and “{b}” look related on their own, but it could be luck: {estimate}.", **values)
        return Verdict(text, "caution", msg("Among {n} pairs, chance makes some look like this.", n=tried))
    if max(-r.low, r.high) < 0.3:
        return Verdict(msg("“{a}” and “{b}” show little or no correlation: {estimate}.", **values))
    needed = correlation.rows_needed(max(abs(r.value), 0.1), tried)
    detail = (
        msg("A relationship of this size needs about {n} rows to show.", n=needed)
        if needed > pair.n
        else None
    )
    return Verdict(
        msg("Cannot tell yet whether “{a}” and “{b}” are related: {estimate}.", **values), "caution", detail
    )


def _caption(pair: correlation.Pair) -> Message:
    if pair.counts is not None:
        return msg(
            "Each cell counts the rows with that pair of labels. Darker cells are a larger share of their "
            "column."
        )
    if pair.boxes is not None:
        return msg(
            "Each box covers the middle half of the rows. Its whiskers run from the 5th to the 95th "
            "percentile."
        )
    if pair.density is not None:
        return msg("Bluer cells hold more rows. The line is the straight line that fits best.")
    shown = sum(len(cloud.x) for cloud in pair.clouds)
    if shown < pair.n:
        return msg(
            "{shown} of the {n} rows are drawn. Each line is the best straight fit to its whole group.",
            shown=shown,
            n=pair.n,
        )
    return msg("Each point is a row, and each line the straight line that fits best.")
