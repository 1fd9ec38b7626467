"""How the values of one column are spread."""

from functools import partial

from signal_or_noise.datasets import Dataset, Source, call
from signal_or_noise.figures.data import MOST_BARS, distribution
from signal_or_noise.reports.blocks import Block, Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.data.overview import is_plain, share
from signal_or_noise.reports.data.wording import TYPES, brief
from signal_or_noise.reports.snippets import snippet
from stats_core.columns import is_postcode, measure_columns
from stats_core.messages import Message, Number, msg, plural
from stats_core.tables import ColumnSummary, summarize_column


def summarize(data: Dataset, name: str) -> ColumnSummary:
    return summarize_column(data.frame[name])


def first_measure(data: Dataset) -> str | None:
    return next(iter(measure_columns(data.frame)), None)


def column_report(data: Dataset, name: str) -> Report:
    column, rows = summarize(data, name), len(data.frame)
    blocks: list[Block] = [Note(line, "caution") for line in data.table.filters]
    if column.counts or column.commonest:
        draw = partial(distribution, column, data.table.units.get(name))
        blocks.append(Chart(msg("Rows by “{column}”", column=name), draw, _caption(column)))
    return Report(
        title=msg("Data"),
        verdict=Verdict(_verdict(column, rows)),
        figures=[
            *(_moments(column) or [KeyFigure(msg("Type"), TYPES[column.kind])]),
            KeyFigure(msg("Filled cells"), rows - column.missing),
            KeyFigure(msg("Blank cells"), share(column.missing / max(rows, 1))),
            KeyFigure(msg("Distinct values"), column.distinct),
        ],
        blocks=blocks,
        method=[msg("Blank and infinite cells are left out. The standard deviation divides by n − 1.")],
        settings=[(msg("Column"), name)],
        sources=[data],
        result=column,
        snippet=snippet(
            table=data.code, result=call("tables.summarize_column", Source(f"table.frame[{name!r}]"))
        ),
    )


def _moments(column: ColumnSummary) -> list[KeyFigure]:
    if column.std is None or column.is_identifier or is_postcode(column.name):
        return []
    mean = Number(column.mean or 0, ".1f") if is_plain(column) else column.mean
    typical = msg("how far values typically lie from the mean")
    return [KeyFigure(msg("Mean"), mean), KeyFigure(msg("Standard deviation"), column.std, typical)]


def _verdict(column: ColumnSummary, rows: int) -> Message:
    if not column.distinct:
        return msg("“{column}” is empty.", column=column.name)
    # Two values, such as 0 and 1, have no middle to speak of.
    if column.low is not None and not (column.distinct == 2 and column.commonest):
        low, median, high = (
            brief(value, plain=True) if is_plain(column) else value
            for value in (column.low, column.median, column.high)
        )
        if column.distinct == 1:
            return msg("“{column}” has one value: {value}.", column=column.name, value=low)
        return msg(
            "“{column}” runs from {low} to {high}. The median is {median}.",
            column=column.name,
            low=low,
            high=high,
            median=median,
        )
    value, count = max(column.commonest.items(), key=lambda item: item[1])
    if count == 1 and column.distinct > 1:
        return msg("No value of “{column}” appears twice.", column=column.name)
    return msg(
        "The most common value of “{column}” is “{value}”, in {share} of the rows.",
        column=column.name,
        value=brief(value, plain=is_plain(column)),
        share=share(count / rows),
    )


def _caption(column: ColumnSummary) -> Message | None:
    if column.outside:
        return plural(
            "{n} extreme value lies outside the chart.",
            "{n} extreme values lie outside the chart.",
            n=column.outside,
        )
    if not column.counts and column.distinct > MOST_BARS:
        return msg("The {n} most common of {distinct} values.", n=MOST_BARS, distinct=column.distinct)
    return None
