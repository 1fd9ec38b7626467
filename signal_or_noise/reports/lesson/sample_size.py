"""Sample size: how many users a small lift takes."""

from functools import cache, partial

import pandas as pd

from signal_or_noise.datasets import call
from signal_or_noise.figures import lesson as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import ab
from stats_core.inference import critical_value
from stats_core.messages import Number, msg

RATE, LIFT, POWER, MISQUOTED = 0.05, 0.005, 0.8, 11_000
NEEDED = ab.ab_test_sample_size(RATE, LIFT)
USERS = sorted([1000, 2000, 5000, 8000, MISQUOTED, 15_000, 20_000, 25_000, NEEDED, 40_000, 50_000, 60_000])
# The needed size goes by a word, so that a link does not give it away.
STOPS = {"enough" if n == NEEDED else str(n): n for n in USERS}


def users_needed(users: str) -> Report:
    power, size = _power(), STOPS[users]
    readings = {
        code: (msg("{n} users per group", n=n), msg("power {power:.0%}", power=power[n]))
        for code, n in STOPS.items()
    }
    mistake = msg(
        "A common mistake: “about {users} users per group”. So few would find the lift only {power:.0%} of "
        "the time.",
        users=MISQUOTED,
        power=power[MISQUOTED],
    )
    draw = partial(figures.power, power, POWER, Slider("users", readings, users))
    return Report(
        title=msg("How many users?"),
        verdict=Verdict(
            msg(
                "With {users} users per group, the test finds the lift {power:.0%} of the time.",
                users=size,
                power=power[size],
            ),
            "caution" if size < NEEDED else "neutral",
            msg("Small lifts need many users: half the lift takes about four times as many."),
        ),
        figures=[
            KeyFigure(msg("Baseline conversion rate"), Number(RATE, ".0%")),
            KeyFigure(msg("Minimum detectable effect"), msg("{lift} percentage points", lift=100 * LIFT)),
            KeyFigure(msg("Sample size for 80% power"), msg("{n} per group", n=NEEDED)),
        ],
        blocks=[Chart(msg("Drag the sample size"), draw), Note(mistake, "caution")],
        method=[
            msg(
                "The sample size is the normal formula for two proportions, two-sided at α = 0.05. The power "
                "is exact: a sum over the outcomes of both groups."
            )
        ],
        settings=[(msg("Users per group"), size)],
        result=NEEDED,
        snippet=snippet(result=call("ab_test_sample_size", RATE, LIFT)),
    )


def two_rates(_: object) -> Chart:
    rates = {msg("Today"): RATE, msg("Hoped for"): RATE + LIFT}
    return Chart(msg("The lift to detect"), partial(figures.bars, rates, None, msg("Conversion rate")))


@cache
def _power() -> pd.Series:
    return pd.Series({n: ab.exact_power(RATE, RATE + LIFT, n, n, critical_value(0.95)) for n in USERS})
