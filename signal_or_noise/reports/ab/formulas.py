"""Why calculators disagree about the size of the same test."""

from signal_or_noise.datasets import call
from signal_or_noise.reports.ab import words
from signal_or_noise.reports.blocks import Block, Column, Grid, Note, Report, Verdict
from signal_or_noise.reports.numbers import percent
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.messages import msg, sentences

FORMULAS = {
    "fleiss": (msg("Fleiss (used here, and by R)"), msg("Allows for the noise of both rates.")),
    "continuity": (
        msg("With continuity correction"),
        msg("Sizes a more cautious test, like Fisher’s exact one."),
    ),
    "unpooled": (msg("Unpooled"), msg("Uses each group’s own variance.")),
    "arcsine": (
        msg("Arcsine (Cohen’s h)"),
        msg("Uses the arcsine transform, which is less accurate when the rates are far apart."),
    ),
    "evan_miller": (
        msg("Evan Miller’s"),
        msg("Uses the baseline’s variance under the null hypothesis, and treats a baseline of 70% as 30%."),
    ),
    "baseline_variance": (
        msg("Baseline variance only"),
        msg("Ignores that the noise changes with the rate."),
    ),
    "lehr": (msg("Rule of 16 (Lehr)"), msg("A rule of thumb, made for 5% significance and 80% power only.")),
}


def formulas_report(design: ab.Design) -> Report:
    rate = design.baseline or 0
    change = design.sign * (design.absolute_lift(rate) or 0)
    levels = {"alpha": design.alpha, "power": design.power}
    formulas = ab.compare_formulas(rate, change, **levels)
    fewest, most = min(formulas, key=lambda f: f.users), max(formulas, key=lambda f: f.users)
    lift = words.both_ways(rate, change, True)
    power = Column(msg("Real power"), ".1%")
    rows = [(FORMULAS[each.code][0], each.users, each.power, FORMULAS[each.code][1]) for each in formulas]
    return Report(
        title=msg("Why does my other calculator disagree?"),
        verdict=Verdict(
            msg(
                "Calculators use different formulas, which ask for {fewest} to {most} users per group here.",
                fewest=fewest.users,
                most=most.users,
            ),
            detail=msg(
                "For {lift}, the smallest answer really has a power of {power:.1%}; you asked "
                "for {target:.0%}.",
                lift=lift,
                power=fewest.power,
                target=design.power,
            ),
        ),
        blocks=[
            Grid.of(
                msg("The common formulas, side by side"),
                [msg("Formula"), msg("Users per group"), power, msg("How it differs")],
                rows,
                msg("All are for two even groups, a two-sided test and no interim checks."),
            ),
            Note(
                msg(
                    "A much larger gap has another cause: a lift in points taken as relative, "
                    "a one-sided test, or a total taken as users per group."
                )
            ),
        ],
        method=[
            msg("The real power is computed exactly, from the chance of every possible result of the test.")
        ],
        settings=[
            (msg("Minimum detectable effect"), lift),
            (msg("Significance level"), percent(design.alpha, 4)),
        ],
        result=formulas,
        snippet=snippet(result=call("ab.compare_formulas", rate, change, **levels)),
    )


def formulas_blocks(design: ab.Design) -> list[Block]:
    """The same, as a fold of the plan."""
    report = formulas_report(design)
    return [Note(sentences(report.verdict.text, report.verdict.detail)), *report.blocks]
