"""Reading a test from typed numbers or from a file."""

from dataclasses import replace
from string import ascii_uppercase

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.ab.readout import (
    EXAMPLES,
    counts_report,
    file_report,
    gathered,
    plan_line,
    reading,
)
from signal_or_noise.reports.ab.words import DIRECTIONS
from signal_or_noise.web import controls, draw, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.ab.design import LARGEST, Asked, ask_design
from signal_or_noise.web.visitor import label
from stats_core import ab
from stats_core.columns import numeric_columns
from stats_core.messages import Message, msg

_USERS, _CONVERSIONS, _MEANS, _SPREAD = 31_234, (1562, 1740), (50.0, 52.0), 80.0
_EXAMPLE_GROUPS = {
    *((count, _USERS) for count in _CONVERSIONS),
    *((mean, _SPREAD, _USERS) for mean in _MEANS),
}


def show_counts(page: Page) -> None:
    numbers, planning = page.controls.container(), _Planning(page)
    asked = ask_design(planning.fold, planning.fold, shape=page.more, rules=page.more)
    with numbers:
        names = ascii_uppercase[: asked.plan["variants"] + 1]
        groups = {name: _ask_group(name, is_rate=asked.plan["spread"] is None) for name in names}
    design = planning.design(asked, fits=True)
    page.show(compute(counts_report, groups, design, example=bool(_EXAMPLE_GROUPS & {*groups.values()})))


def show_file(page: Page) -> None:
    with page.controls:
        data = uploads.pick(EXAMPLES)
    main, planning = page.controls.container(), _Planning(page)
    layout = _ask_layout(page, main, data)
    others = [name for name, _ in layout.metrics[1:]]
    with page.more:
        falls = controls.choices("floors", msg("Guardrails that must not fall"), others, about=data)
        rises = controls.choices("ceilings", msg("Guardrails that must not rise"), others, about=data)
    higher = None
    if ab.sounds_bad(layout.metric):
        with main:
            higher = controls.choice("direction", msg("Goal"), DIRECTIONS, False, about=data)
    asked = ask_design(planning.fold, planning.fold, rules=page.more, higher_is_better=higher)
    experiment = compute(gathered, data, layout)
    fits = ab.plan_fits(ab.Design(spread=asked.plan["spread"] or None), experiment)
    design = planning.design(asked, fits=fits and len(experiment.groups) <= asked.plan["variants"] + 1)
    # An example's report is keyed by its settings alone, so that all visitors share it.
    kept = None if data.is_example else experiment
    page.show(compute(file_report, data, layout, design, kept, must_not_fall=falls, must_not_rise=rises))


class _Planning:
    """Whether the readout is judged against the plan, and the fold that holds the plan's controls."""

    def __init__(self, page: Page) -> None:
        self.page = page
        with page.controls:
            options = {"auto": msg("If I made one"), "yes": msg("Yes"), "no": msg("No")}
            self.choice = controls.choice("planned", msg("Judge against the plan"), options)
            self.line = st.container()
            self.fold = st.expander(label(msg("The plan")), key="plan")

    def design(self, asked: Asked, *, fits: bool) -> ab.Design:
        if self.choice == "yes" or (self.choice == "auto" and asked.is_own_plan and fits):
            design = asked.design()
        else:
            with self.page.more:
                hint = msg("Lets the verdict say that there is no worthwhile effect. Zero sets no limit.")
                worth = controls.number(
                    "worth", msg("Worthwhile gain (% relative)"), 0.0, 0.0, 1e4, step=1.0, help=hint
                )
            design = asked.design(planned=False, lift=worth / 100 or None, relative=worth > 0)
        with self.line:
            draw.caption(compute(plan_line, design))
        return design


def _ask_group(name: str, *, is_rate: bool) -> tuple[float, ...]:
    code, letter, variant = name.lower(), Message(name), name != "A"
    left, right = st.columns(2, gap="xsmall")
    with left:
        title = msg("{group}: users", group=letter) if variant else msg("A (control): users")
        users = controls.number(f"{code}_users", title, _USERS, 0, int(LARGEST))
    with right:
        if is_rate:
            title = msg("{group}: converted", group=letter)
            return controls.number(
                f"{code}_conversions", title, _CONVERSIONS[variant], 0, int(LARGEST)
            ), users
        mean = controls.number(
            f"{code}_mean", msg("{group}: average", group=letter), _MEANS[variant], -LARGEST, LARGEST
        )
    title = msg("{group}: standard deviation", group=letter)
    return mean, controls.number(f"{code}_spread", title, _SPREAD, 0.0, LARGEST), users


def _ask_layout(page: Page, main: DeltaGenerator, data: Dataset) -> ab.Layout:
    columns, numbers = list(data.frame.columns), numeric_columns(data.frame, yes_no=True)
    arm, unsure = compute(_first_guess, data)
    with page.reading(unsure=unsure):
        arm = controls.choice("arm", msg("Groups are in"), columns, arm, about=data)
        guess, labels = compute(_guess, data, arm)
        columns, numbers = ([name for name in each if name != arm] for each in (columns, numbers))
        control = controls.choice("control", msg("The control is"), labels, str(guess.control), about=data)
        users = controls.optional_column(
            "counts", msg("Users summed per row"), numbers, guess.users, about=data
        )
        unit = (
            None if users else controls.optional_column("id", msg("User ID"), columns, guess.unit, about=data)
        )
        day = controls.optional_column("day", msg("Day"), columns, guess.day, about=data)
    with main:
        metric = controls.choice("main", msg("Main metric"), numbers, guess.metric, about=data)
    numbers = [name for name in numbers if name != metric]
    layout = ab.Layout(arm=arm, control=control, metric=metric, unit=unit, day=day, users=users)
    with page.more:
        rest = [name for name in (guess.metric, *guess.others) if name in numbers]
        others = controls.choices("others", msg("Other metrics"), numbers, rest, about=data)
        segments = controls.choices("segments", msg("Segments"), columns, guess.segments, about=data)
        if users:
            hint = msg("Sum of squares, if not found by name")
            layout = replace(layout, squares=controls.optional_column("squares", hint, numbers, about=data))
        else:
            per = controls.optional_column("per", msg("Divide the main metric by"), numbers, about=data)
            twin = guess.before if metric == guess.metric else None
            before = controls.optional_column(
                "before", msg("Measured before the test"), numbers, twin, about=data
            )
            layout = replace(layout, per=per, before=before)
    layout = replace(
        layout, others=tuple(name for name in others if name != layout.before), segments=segments
    )
    if compute(_with_blanks, data) & {name for pair in layout.metrics for name in pair}:
        with main:
            layout = replace(
                layout, blanks_as_zero=controls.toggle("zero", msg("Count blanks as zero"), about=data)
            )
    if users:
        found = compute(_running_totals, data, layout)
        answers: dict[bool | None, Message] = {None: msg("Choose…")} if found is None else {}
        answers |= {False: msg("No: add the rows up"), True: msg("Yes: take the latest")}
        with page.more if found is False else main:
            running = controls.choice("running", msg("Running totals"), answers, found, about=data)
        layout = replace(layout, running_totals=running)
    page.read_as(reading(layout))
    return layout


def _first_guess(data: Dataset) -> tuple[str, bool]:
    """The column of groups, and whether the visitor had better confirm it or its control."""
    arm = ab.guess_arm(data.frame)
    return arm, not ab.suits(data.frame) or ab.named_control(data.frame[arm].unique()[:100].tolist()) is None


def _guess(data: Dataset, arm: str) -> tuple[ab.Layout, list[str]]:
    return ab.guess_layout(data.frame, arm), [str(each) for each in ab.group_labels(data.frame, arm)]


def _running_totals(data: Dataset, layout: ab.Layout) -> bool | None:
    return ab.are_running_totals(data.frame, layout)


def _with_blanks(data: Dataset) -> set[str]:
    return {name for name in numeric_columns(data.frame, yes_no=True) if data.frame[name].hasnans}
