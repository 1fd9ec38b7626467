from signal_or_noise.reports.ab.formulas import formulas_report
from signal_or_noise.web import controls
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.ab import design
from signal_or_noise.web.views.ab.plan import show_plan
from signal_or_noise.web.views.ab.read import show_counts, show_file
from stats_core import ab
from stats_core.messages import msg


def show_formulas(page: Page) -> None:
    with page.controls:
        options = design.ask_today(is_rate=True) | design.ask_lift(is_rate=True)
    with page.more:
        options["higher_is_better"] = design.ask_direction()
        options |= {"alpha": design.ask_alpha(), "power": design.ask_power()}
    page.show(compute(formulas_report, ab.Design(**options)))


VIEWS = {
    "plan": (msg("Plan a test"), show_plan),
    "counts": (msg("Read counts"), show_counts),
    "file": (msg("Read a file"), show_file),
    "formulas": (msg("Other calculators"), show_formulas),
}

page = Page(msg("A/B calculator"))
with page.top:
    view = controls.view({code: title for code, (title, _) in VIEWS.items()})
VIEWS[view][1](page)
