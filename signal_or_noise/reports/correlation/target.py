"""What moves with a target."""

from functools import partial

from signal_or_noise.figures.correlation.matrix import drivers_chart
from signal_or_noise.reports.blocks import Block, Chart, Folded, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.correlation import wording
from signal_or_noise.reports.correlation.source import LESSON, Ready
from stats_core import correlation
from stats_core.messages import Message, msg

_COPY = 0.99


def likeliest_target(data: Ready) -> str:
    """An example's target is found by its place, as its name changes with the language."""
    if data.is_example:
        name = str(data.frame.columns[2 if data.name == LESSON.title else -1])
        if name in data.columns.numbers:
            return name
    return correlation.guess_target(data.columns)


def target_report(data: Ready, target: str, *, hold_categories: bool = True) -> Report:
    found = correlation.drivers(data.columns, target, hold_categories=hold_categories)
    alone, held = list(found.alone_links.values()), list(found.held_links.values())
    grid = partial(wording.ranked_grid, names=[msg("Column")], sortable=True)
    caption = msg("Bars are 95% confidence intervals, and a hollow mark could be noise.")
    blocks: list[Block] = [
        *_cautions(found),
        Chart(msg("What moves with “{target}”", target=target), partial(drivers_chart, found), caption),
        *_explanations(found),
        grid(msg("Each column alone"), alone),
    ]
    figures = [KeyFigure(msg("Related alone"), _real_share(alone))]
    if held:
        title, rows = (
            msg("Partial correlations: with the other columns held fixed"),
            msg("on {n} complete rows", n=held[0].n),
        )
        blocks.append(Folded(title, [grid(title, held)]))
        figures.append(KeyFigure(msg("Related with the others held fixed"), _real_share(held), rows))
    coding = [] if found.positive is None else [(msg("Counted as 1"), found.positive)]
    return Report(
        title=msg("What moves with “{target}”", target=target),
        verdict=_verdict(found),
        figures=figures,
        blocks=[*blocks, *wording.left_out(found.excluded, data)],
        method=[
            *wording.measuring("mixed"),
            msg(
                "“Held fixed” is the partial correlation: r between what is left of a column and of the "
                "target once the other columns have explained what they can. Categories are held fixed "
                "too, the most closely related first, as far as there are ten rows for each label."
            ),
        ],
        settings=[
            (msg("Target"), target),
            *coding,
            (msg("Categories held fixed"), found.held_categories or None),
        ],
        result=found,
        **data.about(target=target, hold_categories=hold_categories),
    )


def _real_share(links: list[correlation.Link]) -> Message:
    return wording.share(sum(link.real for link in links), len(links))


def _verdict(found: correlation.Drivers) -> Verdict:
    detail: Message | None = None
    if best := next((link for link in found.held_links.values() if link.real), None):
        detail = msg(
            "With the others held fixed, the most closely related numeric column is “{column}”: {estimate}.",
            column=best.a,
            estimate=wording.estimate(best),
        )
    top = max(found.alone_links.values(), key=lambda link: link.real)
    values = {"target": found.target, "column": top.a, "estimate": wording.estimate(top)}
    if not top.real:
        closest = msg("The strongest is “{column}”, with {estimate}, which could be chance.", **values)
        return Verdict(
            msg("On its own, no column moves with “{target}” more than noise would.", **values),
            detail=detail or closest,
        )
    text = msg("“{column}” is the column most closely related to “{target}”: {estimate}.", **values)
    if top.a != next(iter(found.alone_links)):
        text = wording.after_noise(text)
    return Verdict(text, "caution" if _cautions(found) else "good", detail)


def _cautions(found: correlation.Drivers) -> list[Note]:
    copies = [name for name, link in found.alone_links.items() if link.real and abs(link.r) > _COPY]
    if found.equation is not None:
        equation = wording.equation_text(found.equation)
        return [
            Note(
                msg("The target is calculated from other columns: {equation}.", equation=equation), "caution"
            )
        ]
    if copies:
        text = msg(
            "Possible leak: the target is almost the same as {columns}. Check that this is known before the "
            "outcome.",
            columns=wording.in_quotes(copies),
        )
        return [Note(text, "caution")]
    return []


def _explanations(found: correlation.Drivers) -> list[Note]:
    held = found.held_links
    both = [(link, held[name]) for name, link in found.alone_links.items() if link.real and name in held]
    notes = []
    if found.positive is not None:
        notes.append(
            msg(
                "A positive r means that “{target}” is more often “{label}”.",
                target=found.target,
                label=found.positive,
            )
        )
    if gone := wording.in_quotes(after.a for _, after in both if not after.real):
        notes.append(
            msg(
                "Related alone, but not clearly once the other columns are held fixed: {columns}.",
                columns=gone,
            )
        )
    if flipped := wording.in_quotes(
        after.a for before, after in both if after.real and before.r * after.r < 0
    ):
        notes.append(msg("The sign flips once the other columns are held fixed: {columns}.", columns=flipped))
    if not held and found.equation is None:
        notes.append(
            msg(
                "There are no partial correlations: they need a numeric target, two other columns and "
                "enough rows."
            )
        )
    return [Note(text) for text in notes]
