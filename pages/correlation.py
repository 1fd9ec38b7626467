from signal_or_noise.reports.correlation.dropping import dropping_report
from signal_or_noise.reports.correlation.overview import overview
from signal_or_noise.reports.correlation.pair import pair_report
from signal_or_noise.reports.correlation.target import likeliest_target, target_report
from signal_or_noise.reports.correlation.wording import MEASURES
from signal_or_noise.web import controls, draw
from signal_or_noise.web.cache import compute
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.correlation import picking
from signal_or_noise.web.views.correlation.reading import pick_table, read_columns
from stats_core.messages import msg

VIEWS = {
    "heatmap": msg("All pairs"),
    "pair": msg("One pair"),
    "target": msg("One column"),
    "drop": msg("What to drop"),
}

page = Page(msg("Correlation heatmap"))
picking.follow_click()
with page.top:
    view = controls.view(VIEWS)

with page.controls:
    data = pick_table()
table = read_columns(page, data)
with page.controls:
    if view == "heatmap":
        method = controls.choice("method", msg("Measure"), MEASURES)
        report = compute(overview, table, method)
        picking.offer(table, method)
        draw.caption(msg("Click a cell of the heatmap, or tick a row of the table, to open that pair."))
    elif view == "pair":
        a, b, by = picking.pick_pair(table)
        numbers = {a, b} <= table.columns.numbers.keys()
        method = controls.choice("method", msg("Measure"), MEASURES) if numbers else "mixed"
        report = compute(pair_report, table, a, b, by, method)
    elif view == "target":
        likeliest = compute(likeliest_target, table)
        target = picking.pick_target(table, data, msg("{column} (a guess)", column=likeliest)) or likeliest
        hold = not table.columns.labelled or controls.toggle("hold", msg("Hold categories fixed too"), True)
        report = compute(target_report, table, target, hold_categories=hold)
        link_to("explore", msg("See the effects in real units"), view="drivers")
    else:
        kept = picking.pick_target(table, data, msg("None"))
        hint = msg(
            "The variance inflation factor (VIF) measures how well the other columns predict a column. One "
            "above this limit is dropped. 10 is usual; 5 is strict."
        )
        limit = controls.number("vif", msg("VIF limit"), 10.0, 1.5, 1000.0, step=1.0, help=hint)
        report = compute(dropping_report, table, kept, limit)
page.show(report)
