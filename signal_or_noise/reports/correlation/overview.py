"""Which columns move together."""

from functools import partial

from signal_or_noise.figures.correlation.matrix import MOST_COLUMNS, heatmap
from signal_or_noise.reports.blocks import Block, Chart, Download, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.correlation import wording
from signal_or_noise.reports.correlation.source import Ready
from stats_core import correlation
from stats_core.correlation.matrix import in_engine
from stats_core.correlation.ranks import Progress, unwatched
from stats_core.messages import Message, msg, plural, sentences

CELL_KEY, ROW_KEY = "correlation-cell", "correlation-row"
MOST_NOTES = 3
LISTED_PAIRS = 500
FEW_ROWS = 30
_COPY = 0.9995
_ON_ALL_ROWS = msg("The correlations between numbers use all the rows. All else here uses a random sample.")


def overview(data: Ready, method: str = "mixed", *, progress: Progress = unwatched) -> Report:
    found = data.correlations(method, progress)
    findings = correlation.findings(data.columns, found)
    notes, pushed = _notes(findings), in_engine(data.columns, method)
    top, pairs = found.ranking.top, len(found.ranking)
    blocks: list[Block] = [
        *([Note(_ON_ALL_ROWS)] if pushed else []),
        *notes[:1],
        Chart(msg("The correlation of every pair"), partial(heatmap, found), _legend(found), key=CELL_KEY),
        *notes[1:],
        *_advice(correlation.redundancy(data.columns)),
        wording.ranked_grid(
            msg("The pairs, strongest first"),
            found.ranking.links(slice(LISTED_PAIRS)),
            [msg("Column"), msg("With")],
            caption=msg(
                "“From” and “To” give the 95% confidence interval: where the true r is likely to be."
            ),
            key=ROW_KEY,
        ),
    ]
    if pairs > LISTED_PAIRS:
        blocks.append(Download(msg("Download all {n} pairs", n=pairs), "pairs.csv", lambda: found.pairs))
    best = _top_signed(found) or top
    misleads = any({each.a, each.b} == {best.a, best.b} for each in findings)
    text = _top_pair(top) if found.ranking.real[0] else wording.after_noise(_top_pair(top))
    verdict = Verdict(
        text,
        "caution" if misleads else "good",
        _beyond_copies(found) or (None if best == top else _also(best)),
    )
    standing = wording.share(int(found.ranking.real.sum()), pairs)
    measure = wording.used_measure(method, found.ranking.signed.all())
    return Report(
        title=msg("Correlation heatmap"),
        verdict=verdict if top.real else _no_pair(found, data),
        figures=[
            KeyFigure(msg("Pairs that stand out from noise"), standing),
            KeyFigure(msg("Columns compared"), wording.share(len(found.r), data.frame.shape[1])),
        ],
        blocks=[*blocks, *wording.left_out(found.excluded, data)],
        method=wording.measuring(measure),
        settings=[(msg("Measure"), wording.MEASURES[measure])],
        result=found,
        all_rows=pushed and bool(found.ranking.signed.all() or (top.real and top.signed)),
        **data.about(method=method),
    )


def _top_signed(found: correlation.Correlations) -> correlation.Link | None:
    signed = found.ranking.signed & found.ranking.real
    return found.ranking.links([int(signed.argmax())])[0] if signed.any() else None


def _beyond_copies(found: correlation.Correlations) -> Message | None:
    """That a column matches its own copy is no news, so the first pair that is news is named."""
    ranking = found.ranking
    news = ranking.real & (abs(ranking.estimates.r) < _COPY)
    if abs(ranking.top.r) < _COPY or not news.any():
        return None
    [best] = ranking.links([int(news.argmax())])
    return msg(
        "Apart from such copies, “{a}” and “{b}” are the strongest: {estimate}.", **wording.about_pair(best)
    )


def _also(best: correlation.Link) -> Message:
    """A category's strength is no r, so the strongest pair of numbers is named as well."""
    values = wording.about_pair(best)
    return msg("The strongest pair of numeric columns is “{a}” and “{b}”: {estimate}.", **values)


def _top_pair(top: correlation.Link) -> Message:
    values = wording.about_pair(top)
    if abs(top.r) < 0.15:
        return msg("The strongest pair, “{a}” and “{b}”, is related only very weakly: {estimate}.", **values)
    if not top.signed:
        return msg("Strongest pair: “{a}” and “{b}”, at {estimate}.", **values)
    if top.r > 0:
        return msg("Strongest pair: “{a}” and “{b}” rise together, at {estimate}.", **values)
    return msg("Strongest pair: “{b}” falls as “{a}” rises, at {estimate}.", **values)


def _no_pair(found: correlation.Correlations, data: Ready) -> Verdict:
    top, pairs = found.ranking.top, len(found.ranking)
    values = wording.about_pair(top)
    detail = plural(
        "“{a}” and “{b}” have {estimate}, which could be chance.",
        "The strongest, “{a}” and “{b}”, has {estimate}. Among {n} pairs, that could be chance.",
        n=pairs,
        **values,
    )
    if found.ranking.estimates.n.max() >= FEW_ROWS:
        filled = data.columns.frame[found.ranking.names].count()
        if short := wording.in_quotes(filled.index[filled < FEW_ROWS]):
            detail = sentences(
                detail, msg("Too few rows are filled in to tell for {columns}.", columns=short)
            )
        return Verdict(msg("No correlation stands out from noise."), "neutral", detail)
    needed = correlation.rows_needed(0.5, pairs)
    text = msg(
        "Cannot tell yet: there are too few rows. A moderate relationship needs about {n} to show.", n=needed
    )
    return Verdict(text, "caution", detail)


def _advice(redundant: correlation.Redundancy) -> list[Note]:
    if len(redundant.drop) == 1:
        [(name, reason)] = redundant.reasons.items()
        return [
            Note(msg("You can drop “{column}”. {reason}", column=name, reason=wording.reason_text(reason)))
        ]
    text = msg(
        "You can drop {columns}, which repeat other columns.", columns=wording.in_quotes(redundant.drop)
    )
    return [Note(text)] if redundant.drop else []


def _notes(findings: list[correlation.Finding]) -> list[Note]:
    """One note for each kind of finding, which names at most three pairs."""
    kinds: dict[object, list[correlation.Finding]] = {}
    for each in findings:
        kinds.setdefault(each.pattern, []).append(each)
    return [
        wording.finding_note(first, [each for each in rest if each.by == first.by][:2])
        for first, *rest in list(kinds.values())[:MOST_NOTES]
    ]


def _legend(found: correlation.Correlations) -> Message:
    text = msg(
        "Blue is positive: the two rise together. Orange is negative: one falls as the other rises. Faded "
        "cells could be noise."
    )
    if not found.ranking.signed.all():
        text = msg("{legend} Violet pairs involve a category, so they have no sign.", legend=text)
    if len(found.r) > MOST_COLUMNS:
        text = msg(
            "{legend} The {n} columns with the strongest pairs are shown.", legend=text, n=MOST_COLUMNS
        )
    return (
        msg("{legend} Drag to zoom in; double-click to go back.", legend=text) if len(found.r) > 45 else text
    )
