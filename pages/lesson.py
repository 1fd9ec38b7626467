from signal_or_noise.reports.lesson.correlation import noise_report, shapes_report
from signal_or_noise.reports.lesson.fitting import MISTAKES, three_degrees
from signal_or_noise.reports.lesson.peeking import peeking_report
from signal_or_noise.reports.lesson.performance import kfold
from signal_or_noise.web import controls
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core.messages import msg

VIEWS = {
    "noise": msg("Pure noise"),
    "shapes": msg("Same r"),
    "degrees": msg("Side by side"),
    "peeking": msg("Peeking"),
    "kfold": msg("One model’s accuracy"),
}

page = Page(msg("Lesson"))
with page.top:
    view = controls.view(VIEWS)
with page.controls:
    if view == "shapes":
        report = compute(shapes_report, controls.number("r", msg("Correlation (r)"), 0.7, -0.95, 0.95))
    elif view == "degrees":
        report = compute(three_degrees, controls.choice("mistake", msg("Make a common mistake"), MISTAKES))
    elif view == "noise":
        report = compute(
            noise_report,
            controls.number("rows", msg("Rows"), 100, 5, 100_000),
            controls.number("columns", msg("Number of columns"), 30, 2, 300),
            skewed=controls.toggle("skewed", msg("Skewed values")),
            draw=controls.number("draw", msg("Random seed"), 1, 1, 1_000_000),
        )
    elif view == "peeking":
        report = compute(
            peeking_report,
            controls.number("days", msg("Days, with a look on each"), 10, 1, 20),
            controls.number("tests", msg("Simulated tests"), 10_000, 100, 20_000),
            controls.choice("spending", msg("Early-stopping rule"), ["obrien_fleming", "pocock"]),
            controls.number("seed", msg("Random seed"), 1, 0, 10**6),
        )
    else:
        report = compute(
            kfold,
            controls.number("k", msg("Folds"), 5, 2, 20),
            controls.number("resamples", msg("Resamples"), 1000, 200, 100_000),
            controls.number("confidence", msg("Confidence (%)"), 95, 80, 99) / 100,
            controls.number("small", msg("Examples in the common mistake"), 50, 10, 500),
        )
page.show(report)
