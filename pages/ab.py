from signal_or_noise.web import controls
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.ab.plan import show_formulas, show_plan
from signal_or_noise.web.views.ab.read import open_new_file, show_counts, show_file
from stats_core.messages import msg

VIEWS = {
    "plan": (msg("Sample size"), show_plan),
    "counts": (msg("Significance calculator"), show_counts),
    "file": (msg("Analyse a file"), show_file),
    "formulas": (msg("Other calculators"), show_formulas),
}

page = Page(msg("A/B calculator"))
open_new_file()
with page.top:
    # Other calculators are a fold of the plan, and a view only for a link that opens them.
    opened = controls.setting("view", msg("View"), list(VIEWS))
    view = controls.view(
        {code: title for code, (title, _) in VIEWS.items() if code != "formulas" or code == opened}
    )
VIEWS[view][1](page)
