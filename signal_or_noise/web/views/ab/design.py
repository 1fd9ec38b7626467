"""The controls of a test's design. Every view draws the same ones, so the plan carries over."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.reports.ab import words
from signal_or_noise.web import controls, links
from stats_core import ab
from stats_core.ab.design import MOST_PLANNED_LOOKS, MOST_VARIANTS
from stats_core.messages import msg

Options = dict[str, Any]
LARGEST = 1e12


class Example(NamedTuple):
    """The plan that the page opens on, as it is typed."""

    rate: float
    mean: float
    spread: float
    lift: float
    daily: float
    power: float


EXAMPLE = Example(rate=5.0, mean=50.0, spread=80.0, lift=10.0, daily=3000, power=80.0)
# What a link means when it holds a plan and names no example. It is part of the link format: never change it.
_UNNAMED_EXAMPLE = "5_50_80_10_3000_80"


@dataclass(frozen=True)
class Asked:
    """Fields of `ab.Design`: the `rules` hold for any readout, the `plan` only for one judged against it."""

    rules: Options
    plan: Options
    example: Example

    def design(self, *, planned: bool = True, **changes: Any) -> ab.Design:
        rules: Options = self.rules | {"split": ab.parse_split(self.rules["split"])}
        return ab.Design(**rules | (self.plan if planned else {}) | changes)

    @property
    def is_own_plan(self) -> bool:
        """Whether the plan was changed from the example that it started as."""
        rate, mean, spread, lift, daily, power = self.example
        start: Options = (
            {"baseline": mean, "spread": spread} if self.plan["spread"] else {"baseline": _share(rate)}
        )
        start |= {"lift": _share(lift), "daily_users": daily, "power": _share(power)}
        start |= {"relative": True, "traffic": 1, "looks": 1, "solve": "users", "no_worse": False}
        return any(self.plan[name] != value for name, value in start.items())


def ask_design(
    first: DeltaGenerator,
    rest: DeltaGenerator,
    *,
    shape: DeltaGenerator | None = None,
    rules: DeltaGenerator | None = None,
    past: ab.History | None = None,
    higher_is_better: bool | None = None,
) -> Asked:
    """Draw the main numbers in `first`, and the others in `rest` or in the place named for them.

    Numbers that the `past` gives are not asked for, nor is a direction that is already known.
    """
    example = _starting_example()
    from_file = past is not None and past.baseline is not None
    with shape or rest:
        if past and from_file:
            is_rate = past.spread is None
        else:
            kinds = {"rate": msg("A rate"), "average": msg("An average")}
            is_rate = controls.choice("metric", msg("The metric is"), kinds, buttons=True) == "rate"
        variants = controls.number("variants", msg("Variants, besides the control"), 1, 1, MOST_VARIANTS)
    with rest:
        questions = {"users": msg("Users needed"), "lift": msg("Detectable lift"), "power": msg("Power")}
        solve = controls.choice("solve", msg("Solve for"), questions)
        no_worse = controls.toggle("noworse", msg("Only show that it is no worse"))
    plan: Options = {
        "variants": variants,
        "solve": solve,
        "no_worse": no_worse,
        "lift": None,
        "relative": False,
    }
    with first:
        plan |= (
            {"baseline": past.baseline, "spread": past.spread} if past and from_file else ask_today(is_rate)
        )
        if solve != "lift":
            plan |= ask_lift(is_rate, no_worse=no_worse)
        if solve != "users":
            plan["weeks"] = controls.number("weeks", msg("Weeks of running"), 4, 1, 520)
        daily = past and past.daily_users
        plan["daily_users"] = daily or controls.number(
            "daily", msg("New users per day"), int(EXAMPLE.daily), 1, 10**10, step=500
        )
    with rules or rest:
        higher = ask_direction() if higher_is_better is None else higher_is_better
        shared: Options = {"higher_is_better": higher, "alpha": ask_alpha()}
        shared["sides"] = controls.choice("sides", msg("Test"), words.SIDES)
        hint = msg(
            "Such as 90/10: the control first, then the variants in alphabetical order. Empty is even."
        )
        split = controls.text("split", msg("Planned split"), help=hint)
    with rest:
        plan["power"] = ask_power()
        plan["traffic"] = (
            controls.number("traffic", msg("Share of traffic (%)"), 100.0, 0.01, 100.0, step=10.0) / 100
        )
        hint = msg("Evenly spaced looks at which you may stop, the last one included.")
        plan["looks"] = controls.number("looks", msg("Looks"), 1, 1, MOST_PLANNED_LOOKS, help=hint)
        if plan["looks"] > 1:
            plan["spending"] = ask_spending()
        plan["start"] = controls.day("start", msg("Start date"), date.today()).isoformat()
    return Asked({**shared, "split": split}, plan, example)


def _starting_example() -> Example:
    """The example that the plan started as. The link keeps it, so a new example changes no link's meaning."""
    link = links.current()
    place = link.place("from")
    unnamed = _UNNAMED_EXAMPLE if link.place("looks") in link.arrived else ""  # only a whole plan has "looks"
    text = link.arrived.get(place) or link.settings.get(place) or unnamed
    example = EXAMPLE
    with suppress(TypeError, ValueError):  # a mangled one stays among the link's unused settings
        example = Example(*map(float, text.split("_")))
        link.arrived.pop(place, None)
    link.keep(place, "_".join(f"{number:.12g}" for number in example))
    return example


def ask_today(is_rate: bool) -> Options:
    if is_rate:
        return {
            "baseline": _share(
                controls.number("rate", msg("Today’s rate (%)"), EXAMPLE.rate, 0.0, 100.0, step=0.5)
            ),
            "spread": None,
        }
    hint = msg("The standard deviation between users. A history file can supply it.")
    return {
        "baseline": controls.number(
            "mean", msg("Today’s average"), EXAMPLE.mean, -LARGEST, LARGEST, step=1.0
        ),
        "spread": controls.number(
            "spread", msg("Spread (standard deviation)"), EXAMPLE.spread, 0.0, LARGEST, step=1.0, help=hint
        ),
    }


def ask_lift(is_rate: bool, *, no_worse: bool = False) -> Options:
    title = msg("Largest acceptable loss") if no_worse else msg("Smallest lift worth finding")
    with st.container(gap="xsmall"):
        lift = controls.number("lift", title, EXAMPLE.lift, 0.0, LARGEST, step=1.0)
        units = {"relative": msg("% relative"), "absolute": msg("Points") if is_rate else msg("Absolute")}
        relative = (
            controls.choice("unit", msg("Unit of the lift"), units, buttons=True, hide_title=True)
            == "relative"
        )
    return {"lift": _share(lift) if relative or is_rate else lift, "relative": relative}


def ask_direction() -> bool:
    goals = {"higher": words.DIRECTIONS[True], "lower": words.DIRECTIONS[False]}
    return controls.choice("goal", msg("Goal"), goals) == "higher"


def ask_alpha() -> float:
    hint = msg("How often you accept finding an effect that is not there (alpha).")
    return _share(controls.number("alpha", msg("False-alarm rate (%)"), 5.0, 0.01, 30.0, step=1.0, help=hint))


def ask_power() -> float:
    hint = msg("How often the test should find the lift when it is real.")
    return _share(controls.number("power", msg("Power (%)"), EXAMPLE.power, 50.0, 99.9, step=5.0, help=hint))


def ask_spending() -> str:
    return controls.choice("spending", msg("Early-stopping rule"), words.SPENDING)


def _share(percent: float) -> float:
    """Without the stray last digit of a division, which would show in the snippet."""
    return float(f"{percent / 100:.12g}")
