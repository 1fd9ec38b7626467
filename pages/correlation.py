from signal_or_noise.reports.correlation.dropping import dropping_report
from signal_or_noise.reports.correlation.overview import overview
from signal_or_noise.reports.correlation.pair import pair_report
from signal_or_noise.reports.correlation.target import target_choices, target_report
from signal_or_noise.reports.correlation.teaching import noise_report, shapes_report
from signal_or_noise.reports.correlation.wording import MEASURES
from signal_or_noise.web import controls, draw, uploads
from signal_or_noise.web.cache import compute, compute_heavy
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.correlation import picking
from signal_or_noise.web.views.correlation.reading import pick_table, read_columns
from stats_core.messages import msg

VIEWS = {
    "heatmap": msg("All pairs"),
    "pair": msg("One pair"),
    "target": msg("A target"),
    "drop": msg("What to drop"),
    "noise": msg("Pure noise"),
    "shapes": msg("Same r"),
}

page = Page(msg("Correlation heatmap"))
picking.follow_click()
with page.top:
    view = controls.view(VIEWS)

if view == "shapes":
    with page.controls:
        r = controls.number("r", msg("Correlation (r)"), 0.7, -0.95, 0.95, step=0.05, slider=True)
    page.show(compute(shapes_report, r))
elif view == "noise":
    newest = uploads.uploaded()[-1:]
    height, width = newest[0].frame.shape if newest else (100, 30)
    with page.controls:
        rows, columns = (
            controls.number(name, title, min(max(start, low), high), low, high, about=newest or None)
            for name, title, start, low, high in (
                ("rows", msg("Rows"), height, 5, 100_000),
                ("columns", msg("Number of columns"), width, 2, 300),
            )
        )
        skewed = controls.toggle("skewed", msg("Skewed values"))
        seed = controls.number(
            "draw", msg("Random seed"), 1, 1, 1_000_000, help=msg("Each number gives new noise.")
        )
        draw.caption(msg("The size starts as that of “{file}”.", file=newest[0].name) if newest else None)
    work = compute_heavy if rows * columns > 1_000_000 else compute
    page.show(work(noise_report, rows, columns, skewed=skewed, draw=seed))
else:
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
            hold = not table.columns.labelled or controls.toggle(
                "hold", msg("Hold categories fixed too"), True
            )
            report = compute(target_report, table, target, hold_categories=hold)
        else:
            usable, _ = compute(target_choices, table)
            kept = controls.optional_column("keep", msg("Target, never dropped"), usable, about=data)
            hint = msg(
                "A column is dropped when its overlap with the others is above "
                "this. 10 is usual; 5 is strict."
            )
            limit = controls.number("vif", msg("VIF limit"), 10.0, 1.5, 1000.0, step=1.0, help=hint)
            report = compute(dropping_report, table, kept, limit)
    page.show(report)
