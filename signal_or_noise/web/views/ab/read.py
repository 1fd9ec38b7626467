"""Reading a test from typed numbers or from a file."""

from string import ascii_uppercase

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.ab.readout import EXAMPLES, counts_report, file_report, gathered, plan_line
from signal_or_noise.web import controls, draw, links, preparing, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.ab import applying
from signal_or_noise.web.views.ab.design import LARGEST, Options, ask_design, input_rows
from signal_or_noise.web.views.ab.query import offer_query
from signal_or_noise.web.visitor import label
from stats_core import ab
from stats_core.ab.checks import plan_fits
from stats_core.ab.design import EVEN
from stats_core.ab.guesses.groups import guess_split
from stats_core.ab.readout import said_by
from stats_core.messages import Message, msg
from stats_core.prepare.files import may_go_together

# Odd enough that nobody types them: users, conversions and average, for the control and for a variant.
_EXAMPLE = ((31_417, 1571, 50.0), (31_283, 1743, 52.0))
_SPREAD = 80.0
_FILES_SEEN = "files that the A/B page has seen"


def has_test_file() -> bool:
    """Whether the current file, or one that may go with it as assignments go with orders, is of a test."""
    own = uploads.current()
    if own is None or (file := uploads.file_of(own)) is None:
        return False
    others = [
        each.dataset for each in uploads.files().values() if may_go_together(file.columns, each.columns)
    ]
    return any(compute(_suits, each) for each in (own, *others[-preparing.MOST_FILES_TRIED :]) if each)


def _suits(data: Dataset) -> bool:
    return ab.suits(data.table)


def open_new_file() -> None:
    """Whoever adds a test's file beside typed numbers wants its verdict, and must not take theirs for it."""
    keys, link = set(uploads.files()), links.current()
    added = keys - st.session_state.get(_FILES_SEEN, keys)
    st.session_state[_FILES_SEEN] = keys
    on_screen = link.chosen.get(link.place("view")) == "counts" and link.place("view") not in link.arrived
    if added and on_screen and has_test_file():
        link.receive({"view": "file"})


def show_counts(page: Page) -> None:
    settings = _Settings(page, typed=True)
    is_rate, groups = settings.asked.plan["spread"] is None, {}
    for name, row in zip(
        ascii_uppercase, input_rows(page, settings.asked.plan["variants"] + 1), strict=False
    ):
        with row:
            groups[name] = _ask_group(name, is_rate=is_rate)
    examples = {(events, users) if is_rate else (mean, _SPREAD, users) for users, events, mean in _EXAMPLE}
    design = settings.shown(settings.design())
    if not design.split and (split := guess_split([each[-1] for each in groups.values()])):
        uneven = next(each for each in (split.value, *split.rivals) if each != EVEN)
        with page.remarks:
            controls.preset(msg("The split was planned as {split}", split=Message(uneven)), split=uneven)
    page.show(compute(counts_report, groups, design, example=not examples.isdisjoint(groups.values())))


def show_file(page: Page) -> None:
    with page.controls:
        data = uploads.pick(EXAMPLES)
    main = page.controls.container()
    guardrails = page.controls.expander(label(msg("Guardrails")), key="guardrails")
    settings = _Settings(page, typed=False)
    places = dict.fromkeys(("experiment", "metric", "goal"), main)
    places |= dict.fromkeys(("must_not_fall", "must_not_rise"), guardrails)
    places |= dict.fromkeys(("others", "segments", "per", "before"), page.more)
    said = said_by(settings.design())
    if settings.planned == "no":
        said.pop("goal", None)
    data = preparing.prepared(page, data, "ab", main)
    found = roles.read(page, ab.understand, data, places=places, **said)
    experiment = compute(gathered, data, ab.ExperimentLayout.of(found.arguments), found.get("missing", ()))
    fits = plan_fits(ab.Design(spread=settings.asked.plan["spread"] or None), experiment)
    fits &= len(experiment.groups) <= settings.asked.plan["variants"] + 1
    design = settings.design(fits=fits, higher_is_better=found["goal"] == "higher")
    page.show(compute(file_report, data, found, settings.shown(design), experiment))
    offer_query(page, data, found.arguments, experiment)


class _Settings:
    """The plan with its switch beside the verdict, and what else a readout can be told."""

    def __init__(self, page: Page, *, typed: bool) -> None:
        with page.remarks.container(horizontal=True, vertical_alignment="center"):
            self.planned = applying.ask_planned()
            self.line = st.container()
        fold = page.controls.expander(label(msg("The plan")), key="plan")
        with page.controls.expander(label(msg("What it is worth")), key="worth"):
            hint = msg("For an average such as revenue, the value of one unit of it: usually 1.")
            value = controls.number(
                "value", msg("Value of a conversion"), 0.0, 0.0, LARGEST, step=1.0, help=hint
            )
            hint = msg("Leave it at zero to estimate it from the test’s daily traffic.")
            yearly = controls.number(
                "yearly", msg("Users in a year"), 0, 0, int(LARGEST), step=10_000, help=hint
            )
        self.extras: Options = {"value": value or None, "yearly_users": yearly or None}
        rest = page.more if typed else fold
        self.asked = ask_design(fold, fold, fold, shape=rest, goal=rest, rules=page.more)
        self.worth = 0.0
        if self.planned != "yes":
            with page.more:
                hint = msg("The smallest lift that you would ship for. With zero, any real lift counts.")
                title = msg("Worthwhile gain (% relative)")
                self.worth = controls.number("worth", title, 0.0, 0.0, 1e4, step=1.0, help=hint)

    def design(self, *, fits: bool = True, **changes: object) -> ab.Design:
        options: Options = self.extras | changes
        by_link = self.planned == "auto" and fits and applying.link_applies(self.asked.plan)
        if self.planned == "yes" or by_link:
            return self.asked.design(**options)
        return self.asked.design(
            planned=False, lift=self.worth / 100 or None, relative=self.worth > 0, **options
        )

    def shown(self, design: ab.Design) -> ab.Design:
        with self.line:
            draw.caption(compute(plan_line, design))
        return design


def _ask_group(name: str, *, is_rate: bool) -> tuple[float, ...]:
    code, (users, events, mean) = name.lower(), _EXAMPLE[name != "A"]
    group = msg("A (control)") if name == "A" else Message(name)
    users = controls.number(f"{code}_users", msg("{group}: users", group=group), users, 0, int(LARGEST))
    if is_rate:
        title = msg("{group}: conversions", group=Message(name))
        return controls.number(f"{code}_conversions", title, events, 0, int(LARGEST)), users
    mean = controls.number(
        f"{code}_mean", msg("{group}: average", group=Message(name)), mean, -LARGEST, LARGEST
    )
    title = msg("{group}: standard deviation", group=Message(name))
    return mean, controls.number(f"{code}_spread", title, _SPREAD, 0.0, LARGEST), users
