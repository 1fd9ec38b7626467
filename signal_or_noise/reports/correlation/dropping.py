"""Which columns to drop."""

import math
from functools import partial

import pandas as pd

from signal_or_noise.figures.correlation.matrix import vif_chart
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Column,
    Download,
    Folded,
    Grid,
    KeyFigure,
    Note,
    Report,
    Verdict,
)
from signal_or_noise.reports.correlation import wording
from signal_or_noise.reports.correlation.source import Ready
from stats_core import correlation
from stats_core.messages import Message, Number, msg, plural

_SHEET_ROWS = 2**20


def dropping_report(data: Ready, target: str | None = None, threshold: float = 10) -> Report:
    found = correlation.redundancy(data.columns, target=target, threshold=threshold)
    width = data.frame.shape[1]
    figures = [KeyFigure(msg("Columns to keep"), wording.share(width - len(found.drop), width))]
    blocks: list[Block] = []
    if found.drop:
        reasons = {name: wording.reason_text(reason) for name, reason in found.reasons.items()}
        reduced = partial(_reduced, data, found.drop)
        blocks += [
            wording.reasons_grid(msg("What to drop, and why"), reasons),
            Download(msg("Download the table without them (CSV)"), "reduced.csv", reduced),
        ]
        if len(data.frame) < _SHEET_ROWS:
            blocks.append(Download(msg("Download it for Excel"), "reduced.xlsx", reduced))
    if found.vif.empty:
        blocks.append(
            Note(
                msg(
                    "The variance inflation factor (VIF) needs numeric columns, and more complete rows than "
                    "columns. Only pairs were compared."
                )
            )
        )
    else:
        figures.append(
            KeyFigure(msg("Highest VIF"), _vif(found.vif.max()), msg("on {n} complete rows", n=found.n))
        )
        if found.drop and not found.vif_after.empty:
            figures.append(KeyFigure(msg("After dropping"), _vif(found.vif_after.max())))
        # A short list of reasons would leave a hole beside the controls, so the chart leads.
        blocks = [_chart(found), *blocks, _all_columns(found)]
    return Report(
        title=msg("Which columns to drop"),
        verdict=_verdict(found),
        figures=figures,
        blocks=[*blocks, *wording.left_out(found.excluded, data)],
        method=[
            msg(
                "A column’s variance inflation factor (VIF) is 1 ÷ (1 − R²), where R²"
                " is the share of it that the "
                "other columns of numbers explain, on the rows where all are filled in."
            ),
            msg(
                "Exact copies and sums are dropped first. Then the column with the highest VIF is dropped, "
                "one at a time, while that is above the limit and statistically significant. In a near tie, "
                "the one more related to the target stays."
            ),
        ],
        settings=[(msg("Target"), target), (msg("VIF limit"), threshold)],
        result=found,
        **data.about(drop=True, target=target, threshold=threshold),
    )


def _reduced(data: Ready, dropped: list[str]) -> pd.DataFrame:
    return data.found.table.cells().drop(columns=dropped)


def _verdict(found: correlation.Redundancy) -> Verdict:
    if not found.drop:
        return Verdict(msg("Keep every column: none clearly repeats the others."), "good")
    name, reason = next(iter(found.reasons.items()))
    if len(found.drop) == 1:
        return Verdict(
            msg("Drop “{column}”. {reason}", column=name, reason=wording.reason_text(reason)), "caution"
        )
    text = plural(
        "Drop {n} column that repeats the others: {columns}.",
        "Drop {n} columns that repeat the others: {columns}.",
        n=len(found.drop),
        columns=wording.in_quotes(found.drop),
    )
    hint = msg("If you plan to predict one of these, choose it as the target and it will stay.")
    exact = [wording.equation_text(each.equation) for each in found.reasons.values() if each.equation]
    if 0 < len(exact) <= 3:
        return Verdict(text, "caution", msg("In every complete row, {equations}.", equations=exact))
    return Verdict(text, "caution", hint if found.target is None else None)


def _vif(value: float) -> Number | Message:
    return msg("exact") if math.isinf(value) else Number(value, ",.1f")


def _chart(found: correlation.Redundancy) -> Chart:
    caption = msg(
        "At 1 a column has nothing in common with the others. At the dashed line"
        " they explain {share:.0%} of it.",
        share=1 - 1 / found.threshold,
    )
    return Chart(
        msg("Multicollinearity: how much each column repeats the others"), partial(vif_chart, found), caption
    )


def _all_columns(found: correlation.Redundancy) -> Folded:
    vif = found.vif.sort_values(ascending=False, kind="stable")
    title, after = msg("The VIF of every column"), Column(msg("After dropping"), ",.1f")
    rows = zip(vif.index, map(_vif, vif), found.vif_after.reindex(vif.index), strict=True)
    return Folded(title, [Grid.of(title, [msg("Column"), msg("VIF"), after], rows)])
