"""The phrases that several correlation reports share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from signal_or_noise.reports.blocks import Block, Column, Folded, Grid, Note
from signal_or_noise.reports.correlation.source import Ready
from signal_or_noise.reports.numbers import Rounded, p_heading, p_value
from stats_core.correlation import Equation, Finding, Link, Pattern, Reason, Why
from stats_core.messages import Message, Number, msg, plural, quoted

MEASURES = {
    "mixed": msg("Pearson, and categories too"),
    "pearson": msg("Pearson (straight line)"),
    "spearman": msg("Spearman (ranks)"),
    "kendall": msg("Kendall (order)"),
}
_MEASURING = {
    "pearson": msg("Pearson’s r says how closely two columns follow a straight line, from −1 to 1."),
    "spearman": msg("Spearman’s r is Pearson’s r of the ranks, so it sees any steady rise or fall."),
    "kendall": msg(
        "Kendall’s tau-b compares how many pairs of rows two columns put in the "
        "same order and in opposite orders."
    ),
    "mixed": msg(
        "Numbers and yes/no get Pearson’s r. Two categories get Cramér’s V, and a category with a number "
        "gets the correlation ratio; both run from 0 to 1, have no sign, and are corrected for chance."
    ),
}
_STRENGTHS = ((0.7, msg("Strong")), (0.4, msg("Moderate")), (0.15, msg("Weak")), (0, msg("Very weak")))
FIGURES = {
    "r": Column(msg("r"), ".3f"),
    "low": Column(msg("From"), ".3f"),
    "high": Column(msg("To"), ".3f"),
    "n": Column(msg("Rows")),
}
_INTERVALS = msg(
    "Each pair uses the rows where both columns are filled in. Confidence intervals are Fisher’s, widened "
    "where the data has heavy tails and, given a time column, where rows close in time resemble each other."
)
SCREENING = msg(
    "A pair stands out from noise when its p-value stays under 0.05 after "
    "adjusting for all the pairs that were "
    "tried (Benjamini–Hochberg). Moving together does not show that one column causes the other."
)


def in_quotes(names: Iterable[str]) -> list[Message]:
    return list(map(quoted, names))


def used_measure(method: str, signed: object) -> str:
    """With no category in it, the mixed measure is Pearson's."""
    return "mixed" if not signed else "pearson" if method == "mixed" else method


def measuring(method: str) -> list[Message]:
    return [_MEASURING[method], _INTERVALS, SCREENING]


def digits(row: Link) -> Rounded:
    """The `r`, `low` and `high` of a row, to three decimals, or more where a bound would read as 0 or 1."""
    ends = (row.r, row.low, row.high)
    close = any(1e-6 < distance < 5e-4 for end in ends for distance in (abs(end), 1 - abs(end)))
    return Rounded(*(Number(end, ".5f" if close else ".3f") for end in ends))


def estimate(row: Link) -> Message:
    """Such as "r = 0.871 (0.843 to 0.895), n = 342"."""
    r, low, high = digits(row)
    values = {"r": r, "interval": msg("{low} to {high}", low=low, high=high), "n": row.n}
    if row.signed:
        return msg("r = {r} ({interval}), n = {n}", **values)
    return msg("strength {r} out of 1 ({interval}), n = {n}", **values)


def about_pair(link: Link) -> dict[str, object]:
    """The values of a sentence about one pair."""
    return {"a": link.a, "b": link.b, "estimate": estimate(link)}


def after_noise(claim: Message) -> Message:
    """For the strongest finding, where the table opens with a larger r that is none."""
    return msg("{claim} The larger values below could be noise.", claim=claim)


def ranked_grid(title: Message, links: Collection[Link], names: Sequence[Message], **options: Any) -> Grid:
    """A row for each link. `names` titles its `a`, or its `a` and `b`."""
    headings: list[Column | Message] = [*names, *FIGURES.values(), p_heading(len(links) > 1), msg("Strength")]
    rows = [
        (*link[: len(names)], link.r, link.low, link.high, link.n, p_value(link.p_adjusted), _reading(link))
        for link in links
    ]
    return Grid.of(title, headings, rows, **options)


def _reading(link: Link) -> Message:
    if not link.real:
        return msg("Could be noise")
    strength = next(word for least, word in _STRENGTHS if abs(link.r) >= least)
    return strength if link.signed else msg("{strength}, no sign", strength=strength)


def finding_note(finding: Finding, alike: Sequence[Finding] = ()) -> Note:
    """`alike` are further pairs with the same pattern, which share the note."""
    values = {"a": finding.a, "b": finding.b, "r": finding.r, "instead": finding.instead, "by": finding.by}
    match finding.pattern:
        case Pattern.REVERSAL:
            text = msg(
                "The sign reverses within “{by}” (Simpson’s paradox): “{a}” and “{b}” have r = {r:+.2f} "
                "overall, but {instead:+.2f} inside the groups.",
                **values,
            )
        case Pattern.DRIFT if finding.by:
            text = msg(
                "“{a}” and “{b}” may only share a trend over “{by}”: r = {r:+.2f}, but {instead:+.2f} "
                "between their changes from one time to the next.",
                **values,
            )
        case Pattern.DRIFT:
            text = msg(
                "“{a}” and “{b}” may only share a trend down the rows: r = {r:+.2f}, but {instead:+.2f} "
                "between their changes from one row to the next.",
                **values,
            )
        case Pattern.FEW_ROWS:
            text = plural(
                "“{a}” and “{b}” owe their r = {r:+.2f} to {n} row. Without it, r = {instead:+.2f}.",
                "“{a}” and “{b}” owe their r = {r:+.2f} to {n} rows. Without them, r = {instead:+.2f}.",
                n=finding.rows,
                **values,
            )
        case Pattern.CURVE:
            text = msg(
                "“{a}” and “{b}” follow a curve that a straight line misses: r = {r:+.2f}, "
                "but the curve’s strength is {instead:.2f}.",
                **values,
            )
    others = [msg("“{a}” with “{b}”", a=each.a, b=each.b) for each in alike]
    return Note(
        msg("{finding} The same goes for {pairs}.", finding=text, pairs=others) if others else text, "caution"
    )


def equation_text(equation: Equation) -> Message:
    """Such as "total = a + b − 2 × c + 5"."""
    terms: list[tuple[float, object]] = [
        (
            weight,
            name
            if abs(abs(weight) - 1) < 1e-7
            else msg("{weight} × {column}", weight=Number(abs(weight), ".6g"), column=name),
        )
        for name, weight in equation.terms.items()
    ]
    terms += [(equation.constant, Number(abs(equation.constant), ".6g"))] if equation.constant else []
    (sign, right), *rest = sorted(terms, key=lambda term: term[0] < 0)
    right = right if sign > 0 else msg("−{term}", term=right)
    for sign, term in rest[:11]:
        right = (
            msg("{left} + {term}", left=right, term=term)
            if sign > 0
            else msg("{left} − {term}", left=right, term=term)
        )
    if len(rest) > 11:
        right = plural("{left} … ({n} more term)", "{left} … ({n} more terms)", n=len(rest) - 11, left=right)
    return msg("{column} = {sum}", column=equation.column, sum=right)


def reason_text(reason: Reason) -> Message:
    by = in_quotes(reason.by)
    if reason.equation is not None:
        return msg("It adds nothing: {equation}.", equation=equation_text(reason.equation))
    if reason.why is Why.NEAR_COPY:
        return msg("It is a near-copy of {by} (r = {r:.3f}).", by=by, r=reason.r)
    if reason.why is Why.RELABELLED:
        return msg("It is {by} under other labels.", by=by)
    if reason.why is Why.LEAKS_TARGET:
        return msg("It is the target, {by}, under other labels, so a model would cheat with it.", by=by)
    return msg("Other columns explain {share:.1%} of it, mainly {by}.", share=reason.explained, by=by)


def reasons_grid(title: Message, reasons: Mapping[str, Message]) -> Grid:
    return Grid.of(title, [msg("Column"), msg("Why")], reasons.items())


def left_out(excluded: Mapping[str, Message], data: Ready) -> list[Block]:
    """The columns that this view cannot use. Those that none can use are named by the verdict."""
    excluded = {name: why for name, why in excluded.items() if name in data.columns.usable}
    title = plural("{n} column left out", "{n} columns left out", n=len(excluded))
    return [Folded(title, [reasons_grid(title, excluded)])] if excluded else []


def share(some: int, total: int) -> Message:
    return msg("{some} of {all}", some=some, all=total)
