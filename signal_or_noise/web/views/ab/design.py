"""The controls of a test's design. Every view draws the same ones, so the plan carries over."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.reports.ab import words
from signal_or_noise.web import controls
from signal_or_noise.web.page import Page
from stats_core import ab
from stats_core.ab.design import MOST_PLANNED_LOOKS, MOST_VARIANTS, parse_split
from stats_core.messages import msg
from stats_core.roles import GOAL

Options = dict[str, Any]
LARGEST = 1e12


@dataclass(frozen=True)
class Asked:
    """Fields of `ab.Design`: the `rules` hold for any readout, the `plan` only for one judged against it."""

    rules: Options
    plan: Options

    def design(self, *, planned: bool = True, **changes: Any) -> ab.Design:
        rules: Options = self.rules | {"split": parse_split(self.rules["split"])}
        return ab.Design(**rules | (self.plan if planned else {}) | changes)


def input_rows(page: Page, count: int) -> list[DeltaGenerator]:
    """Rows of inputs, two abreast where there is room. They go above the answer, for a phone's sake."""
    halves = [half for _ in range(0, count, 2) for half in page.top.columns(2)]
    return [half.container(horizontal=True, vertical_alignment="bottom") for half in halves[:count]]


def ask_design(
    first: DeltaGenerator,
    effect: DeltaGenerator,
    rest: DeltaGenerator,
    *,
    shape: DeltaGenerator | None = None,
    rules: DeltaGenerator | None = None,
    goal: DeltaGenerator | None = None,
    past: ab.History | None = None,
) -> Asked:
    """Draw the baseline and the traffic in `first`, and the lift in `effect`.

    The others go in `rest`, or in the place named for them. Numbers that `past` gives are not asked for.
    """
    from_file = past is not None and past.baseline is not None
    with shape or rest:
        if past and from_file:
            is_rate = past.spread is None
        else:
            kinds = {"rate": msg("A rate"), "average": msg("An average")}
            is_rate = controls.choice("metric", msg("The metric is"), kinds, buttons=True) == "rate"
        variants = controls.number("variants", msg("Variants, besides the control"), 1, 1, MOST_VARIANTS)
    with rest:
        questions = {
            "users": msg("Sample size"),
            "lift": msg("Minimum detectable effect"),
            "power": msg("Power"),
        }
        solve = controls.choice("solve", msg("Solve for"), questions)
        no_worse = controls.toggle("noworse", msg("Non-inferiority: only show that it is no worse"))
    plan: Options = {"variants": variants, "solve": solve, "no_worse": no_worse}
    with first:
        known = {"baseline": past.baseline, "spread": past.spread} if past and from_file else None
        plan |= known or ask_baseline(is_rate)
        daily = past and past.daily_users
        plan["daily_users"] = daily or controls.number(
            "daily", msg("New users per day"), 3000, 1, 10**10, step=500
        )
    with effect:
        plan |= {"lift": None, "relative": False}
        if solve != "lift":
            plan |= ask_effect(is_rate, no_worse=no_worse)
        if solve != "users":
            plan["weeks"] = controls.number("weeks", msg("Test length in weeks"), 4, 1, 520)
    with goal or rest:
        higher = ask_direction()
    with rules or rest:
        shared: Options = {"higher_is_better": higher, "alpha": ask_alpha()}
        shared["sides"] = controls.choice("sides", msg("Test"), words.SIDES)
        hint = msg(
            "Such as 90/10: the control first, then the variants in alphabetical order. Empty is even."
        )
        split = controls.text("split", msg("Planned split"), help=hint)
    with rest:
        plan["power"] = ask_power()
        traffic = controls.number("traffic", msg("Share of traffic (%)"), 100.0, 0.01, 100.0, step=10.0)
        plan["traffic"] = share(traffic)
        hint = msg(
            "Evenly spaced checks at which you may stop, the final one included. 1 means none before the end."
        )
        plan["looks"] = controls.number(
            "looks", msg("Interim checks, plus the final one"), 1, 1, MOST_PLANNED_LOOKS, help=hint
        )
        if plan["looks"] > 1:
            plan["spending"] = controls.choice("spending", msg("Early-stopping rule"), words.SPENDING)
        plan["start"] = controls.day("start", msg("Start date"), date.today()).isoformat()
    return Asked({**shared, "split": split}, plan)


def ask_baseline(is_rate: bool) -> Options:
    if is_rate:
        rate = controls.number("rate", msg("Baseline conversion rate (%)"), 5.0, 0.0, 100.0, step=0.5)
        return {"baseline": share(rate), "spread": None}
    hint = msg("How much users differ from each other. A history file can supply it.")
    return {
        "baseline": controls.number("mean", msg("Baseline average"), 50.0, -LARGEST, LARGEST, step=1.0),
        "spread": controls.number(
            "spread", msg("Standard deviation"), 80.0, 0.0, LARGEST, step=1.0, help=hint
        ),
    }


def ask_effect(is_rate: bool, *, no_worse: bool = False) -> Options:
    title = msg("Largest acceptable loss") if no_worse else msg("Minimum detectable effect")
    hint = msg("The smallest lift that would justify shipping, not the one that you hope for.")
    lift = controls.number("lift", title, 10.0, 0.0, LARGEST, step=1.0, help=None if no_worse else hint)
    units = {"relative": msg("% relative"), "absolute": msg("Points") if is_rate else msg("Absolute")}
    unit = controls.choice("unit", msg("Unit of the lift"), units, buttons=True, hide_title=True)
    relative = unit == "relative"
    return {"lift": share(lift) if relative or is_rate else lift, "relative": relative}


def ask_direction() -> bool:
    return bool(controls.choice("goal", GOAL.label, GOAL.choices) == "higher")


def ask_alpha() -> float:
    hint = msg("Alpha: how often you accept finding an effect that is not there.")
    return share(
        controls.number("alpha", msg("Significance level (%)"), 5.0, 0.01, 30.0, step=1.0, help=hint)
    )


def ask_power() -> float:
    hint = msg("How often the test should find the lift when it is real.")
    return share(controls.number("power", msg("Power (%)"), 80.0, 50.0, 99.9, step=5.0, help=hint))


def share(percent: float) -> float:
    """Without the stray last digit of a division, which would show in the snippet."""
    return float(f"{percent / 100:.12g}")
