"""What looking at a test every day does to its false positives."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.figures import lesson as charts
from signal_or_noise.figures.ab import false_alarms, wandering
from signal_or_noise.reports.blocks import Chart, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.ab.peeking import DAILY_USERS, RATE
from stats_core.messages import msg

BOUNDARIES = {"obrien_fleming": msg("O’Brien–Fleming"), "pocock": msg("Pocock")}


def peeking_report(days: int, tests: int, spending: str, seed: int) -> Report:
    result = ab.simulate_peeking(days, tests, spending=spending, rng=seed)
    return Report(
        title=msg("What peeking does"),
        verdict=Verdict(
            msg(
                "A and B are identical in these {tests} tests, yet stopping on the first significant day "
                "finds a “winner” in {share:.1%} of them.",
                tests=tests,
                share=result.peeking.value,
            ),
            "caution",
            msg(
                "Checking only at the end gives {once:.1%}. A sequential boundary, which asks for stronger "
                "evidence early on, gives {bounded:.1%}.",
                once=result.at_end.value,
                bounded=result.with_boundary.value,
            ),
        ),
        blocks=[
            Chart(msg("False positives pile up with every check"), partial(false_alarms, result)),
            Chart(
                msg("{count} of the tests, day by day", count=len(result.paths)),
                partial(wandering, result),
                msg("Most tests that turn significant drift back again. Few reach the sequential boundary."),
            ),
        ],
        method=[
            msg(
                "Each simulated A/A test gives both groups {users} users a day, who convert at {rate:.0%}. "
                "The boundary is Lan and DeMets’s, and theory gives {expected:.1%} for daily checks.",
                expected=result.expected,
                users=DAILY_USERS,
                rate=RATE,
            )
        ],
        settings=[
            (msg("Days"), days),
            (msg("Sequential boundary"), BOUNDARIES[spending]),
            (msg("Random seed"), seed),
        ],
        result=result,
        snippet=snippet(result=call("ab.simulate_peeking", days, tests, spending=spending, rng=seed)),
    )


def a_few_tests(report: Report) -> Chart:
    result = report.result
    assert isinstance(result, ab.Peeking)
    paths = pd.DataFrame(result.paths[:3].T, index=range(1, result.days + 1))
    draw = partial(charts.curves, paths, msg("Day"), msg("z-score"), limit=result.critical)
    return Chart(msg("Three such tests, day by day"), draw)
