from signal_or_noise.reports.latency import reported, source, wording
from signal_or_noise.reports.latency.compare import compare
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.groups import groups
from signal_or_noise.reports.latency.outliers import with_outliers
from signal_or_noise.reports.latency.target import target
from signal_or_noise.reports.latency.timeline import timeline
from signal_or_noise.web import controls, preparing, roles
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.latency.files import pick_files
from stats_core import latency
from stats_core.latency.examples import MOST_OUTLIERS
from stats_core.latency.sample import PERCENTILES
from stats_core.messages import msg

VIEWS = {
    "describe": msg("Distribution"),
    "time": msg("Over time"),
    "groups": msg("By endpoint"),
    "target": msg("Target (SLO)"),
    "compare": msg("Before and after"),
}


def log_control() -> bool:
    return controls.toggle("log", msg("Log scale"))


def options_controls(page: Page, requests: source.Log, *, over_time: bool = False) -> source.Options:
    """The warm-up stays with its files, and its box is in sight whenever the page suggests one."""
    about, warmup, skip = None if requests.used[0].is_example else requests.used, 0.0, 0
    slow_start = compute(source.starts_slowly, requests)
    with page.controls if over_time or slow_start else page.more:
        if all((run.sampled or run).clock is not None for run in requests.whole):
            warmup = controls.number(
                "warmup", msg("Leave out the first seconds"), 0.0, 0.0, 1e7, step=5.0, about=about
            )
        elif all(run.in_order for run in requests.whole):
            skip = controls.number(
                "skip", msg("Leave out the first requests"), 0, 0, 10**9, step=10, about=about
            )
    with page.more:
        return source.Options(controls.choice("rule", msg("Percentile rule"), wording.RULES), warmup, skip)


def show_distribution(page: Page, requests: source.Log) -> None:
    is_lesson = requests.files[0].key == source.LESSON.dataset.key
    with page.controls:
        outliers = (
            controls.number("outliers", msg("Add outliers"), 0, 0, MOST_OUTLIERS, slider=True)
            if is_lesson
            else 0
        )
        log = log_control()
    options = options_controls(page, requests)
    if is_lesson:
        page.show(compute(with_outliers, requests, options, outliers, log=log))
    else:
        page.show(compute(describe, requests, options, log=log))


def show_time(page: Page, requests: source.Log) -> None:
    with page.controls:
        log = log_control()
    options = options_controls(page, requests, over_time=True)
    page.show(compute(timeline, requests, options, log=log))


def show_groups(page: Page, requests: source.Log) -> None:
    with page.controls:
        percentile = controls.choice(
            "rank", msg("Rank by"), {p: wording.percentile_name(p) for p in PERCENTILES}, 95
        )
    options = options_controls(page, requests)
    page.show(compute(groups, requests, options, percentile))


def show_target(page: Page, requests: source.Log) -> None:
    with page.controls:
        share = controls.number(
            "share", msg("Share of requests (%)"), source.DEFAULT_PERCENT, 2.0, 99.9999, step=0.5
        )
        title = msg("Within (ms)") if requests.found["unit"] else msg("Within (in the file’s own unit)")
        limit = controls.number("limit", title, 300.0, 0.0, 1e15, step=10.0)
    options = options_controls(page, requests)
    with page.more:
        log = log_control()
    page.show(compute(target, requests, options, limit, share, log=log))


def show_comparison(page: Page, requests: source.Log) -> None:
    with page.controls:
        hint = msg("A change smaller than this does not matter to you.")
        margin = controls.number(
            "margin", msg("Margin (%)"), source.DEFAULT_MARGIN, 0.0, 100.0, step=1.0, help=hint
        )
    options = options_controls(page, requests)
    with page.more:
        log = log_control()
    page.show(compute(compare, requests, options, margin, log=log))


def show_summaries(page: Page, summaries: source.Log) -> None:
    with page.controls:
        log = log_control()
    page.show(compute(reported.reported, summaries, log=log))


page = Page(wording.TITLE)
with page.top:
    view = controls.view(VIEWS)
files = [preparing.prepared(page, each, "latency") for each in pick_files(page, view)]
beside_chart = {"groups": ["group"], "compare": ["before", "after"]}.get(view, [])
places = dict.fromkeys(beside_chart, page.controls)
found = roles.read(page, latency.understand, files if len(files) > 1 else files[0], places=places, view=view)
assert isinstance(found, latency.LatencyUnderstanding)
shows = {
    "describe": show_distribution,
    "time": show_time,
    "groups": show_groups,
    "target": show_target,
    "compare": show_comparison,
}
(shows[view] if found.sides else show_summaries)(page, compute(source.log_of, found, files))
