from signal_or_noise.reports.correlation.dropping import dropping_report
from signal_or_noise.reports.correlation.overview import overview
from signal_or_noise.reports.correlation.pair import pair_report
from signal_or_noise.reports.correlation.target import target_choices, target_report
from signal_or_noise.reports.correlation.wording import MEASURES
from signal_or_noise.web import controls, draw
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.correlation import picking
from signal_or_noise.web.views.correlation.reading import pick_table, read_columns
from stats_core.messages import msg

VIEWS = {
    "heatmap": msg("All pairs"),
    "pair": msg("One pair"),
    "target": msg("A target"),
    "drop": msg("What to drop"),
}

page = Page(msg("Correlation heatmap"))
picking.follow_click()
with page.top:
    view = controls.view(VIEWS)

with page.controls:
    data = pick_table()
    if view in ("heatmap", "pair"):
        method = controls.choice("method", msg("Measure"), MEASURES)
table = read_columns(page, data)
with page.controls:
    if view == "heatmap":
        report = compute(overview, table, method)
        picking.offer(table, method)
        draw.caption(msg("Click a cell of the heatmap, or tick a row of the table, to open that pair."))
    elif view == "pair":
        report = compute(pair_report, table, *picking.pick_pair(table, method), method)
    elif view == "target":
        target = controls.choice("target", msg("Target"), *compute(target_choices, table), about=data)
        hold = not table.columns.labelled or controls.toggle("hold", msg("Hold categories fixed too"), True)
        report = compute(target_report, table, target, hold_categories=hold)
    else:
        usable, _ = compute(target_choices, table)
        kept = controls.optional_column("keep", msg("Target, never dropped"), usable, about=data)
        hint = msg(
            "A column is dropped when its overlap with the others is above this. 10 is usual; 5 is strict."
        )
        limit = controls.number("vif", msg("VIF limit"), 10.0, 1.5, 1000.0, step=1.0, help=hint)
        report = compute(dropping_report, table, kept, limit)
page.show(report)
