"""What looking at a test every day does to its false alarms."""

from functools import partial

from signal_or_noise.datasets import call
from signal_or_noise.figures.ab import false_alarms, wandering
from signal_or_noise.reports.ab import words
from signal_or_noise.reports.blocks import Chart, KeyFigure, Report, Verdict
from signal_or_noise.reports.numbers import between, rounded
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.ab.peeking import DAILY_USERS, RATE
from stats_core.messages import Number, msg


def peeking_report(days: int, tests: int, spending: str, seed: int) -> Report:
    result = ab.simulate_peeking(days, tests, spending=spending, rng=seed)
    habits = {
        msg("Peeking every day"): result.peeking,
        msg("Looking once, at the end"): result.at_end,
        msg("Peeking with the boundary"): result.with_boundary,
    }
    return Report(
        title=msg("What peeking does"),
        verdict=Verdict(
            msg(
                "Nothing differs in these {tests} tests, yet stopping on the first significant day "
                "finds a “winner” in {share:.1%} of them.",
                tests=tests,
                share=result.peeking.value,
            ),
            "caution",
            msg("Each look is another chance for noise. A boundary raises the bar to pay for the looks."),
        ),
        figures=[
            *(
                KeyFigure(name, rounded(each, percent=True).value, between(each, percent=True))
                for name, each in habits.items()
            ),
            KeyFigure(msg("Daily peeking, in theory"), Number(result.expected, ".1%")),
        ],
        blocks=[
            Chart(msg("False alarms pile up with every look"), partial(false_alarms, result)),
            Chart(
                msg("{count} of the tests, day by day", count=len(result.paths)),
                partial(wandering, result),
                msg("A test that crosses the usual bar mostly wanders back. Few reach the boundary."),
            ),
        ],
        method=[
            msg(
                "Each simulated A/A test gives both groups {users} users a day, who convert at {rate:.0%}. "
                "The boundary is Lan and DeMets’s, and the theory is a numerical integral over all paths.",
                users=DAILY_USERS,
                rate=RATE,
            )
        ],
        settings=[
            (msg("Looks"), days),
            (msg("False-alarm rate"), words.percent(result.alpha)),
            (msg("Early-stopping rule"), words.SPENDING[spending]),
            (msg("Random seed"), seed),
        ],
        result=result,
        snippet=snippet(result=call("ab.simulate_peeking", days, tests, spending=spending, rng=seed)),
        question=msg(
            "Both groups see the same page, and you check every day. How often will you find a “winner”?"
        ),
    )
