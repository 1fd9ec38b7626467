from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.latency import reported, source, wording
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.groups import groups
from signal_or_noise.reports.latency.outliers import with_outliers
from signal_or_noise.reports.latency.target import target
from signal_or_noise.reports.latency.timeline import timeline
from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.latency import compare, reading
from stats_core.latency import PERCENTILES
from stats_core.latency.examples import MOST_OUTLIERS
from stats_core.messages import msg

VIEWS = {
    "describe": msg("Distribution"),
    "time": msg("Over time"),
    "groups": msg("By endpoint"),
    "target": msg("Target"),
    "compare": msg("Before and after"),
}
EXAMPLES = {"describe": [source.LESSON, source.LOAD_TEST], "time": [source.COLD_START]}


def show_distribution(page: Page, requests: source.Log) -> None:
    is_lesson = requests.data.key == source.LESSON.dataset.key
    with page.controls:
        outliers = (
            controls.number("outliers", msg("Add outliers"), 0, 0, MOST_OUTLIERS, slider=True)
            if is_lesson
            else 0
        )
        log = reading.log_control()
    options = reading.options_controls(page, [requests])
    if is_lesson:
        page.show(compute(with_outliers, requests, options, outliers, log=log))
    else:
        page.show(compute(describe, requests, options, log=log))


def show_time(page: Page, requests: source.Log) -> None:
    with page.controls:
        log = reading.log_control()
    options = reading.options_controls(page, [requests], over_time=True)
    page.show(compute(timeline, requests, options, log=log))


def show_groups(page: Page, requests: source.Log) -> None:
    with page.controls:
        percentile = controls.choice(
            "rank", msg("Rank by"), {p: wording.percentile_name(p) for p in PERCENTILES}, 95
        )
    options = reading.options_controls(page, [requests])
    page.show(compute(groups, requests, options, percentile))


def show_target(page: Page, requests: source.Log) -> None:
    with page.controls:
        share = controls.number(
            "share", msg("Share of requests (%)"), source.DEFAULT_PERCENT, 2.0, 99.9999, step=0.5
        )
        title = msg("Within (ms)") if requests.whole[0].unit else msg("Within (in the file’s own unit)")
        limit = controls.number("limit", title, 300.0, 0.0, 1e15, step=10.0)
    options = reading.options_controls(page, [requests])
    with page.more:
        log = reading.log_control()
    page.show(compute(target, requests, options, limit, share, log=log))


def show_summaries(page: Page, data: Dataset) -> None:
    with page.controls:
        report = compute(reported.reported, data, log=reading.log_control())
    page.show(report)


def show_one_file(page: Page, view: str) -> None:
    with page.controls:
        data = uploads.pick(EXAMPLES.get(view, [source.LOAD_TEST]))
    if view != "target" and compute(source.holds_summaries, data):
        show_summaries(page, data)
        return
    with page.controls:
        chosen = reading.group_control(data) if view == "groups" else {}
    with page.reading(unsure=reading.unsure(data)):
        chosen |= reading.layout_controls(data, group=view != "groups")
    requests = compute(source.log_of, data, chosen)
    named = msg("{label}: {value}", label=data.name, value=requests.line)
    page.read_as(named if len(uploads.uploaded()) > 1 else requests.line)
    views = {"describe": show_distribution, "time": show_time, "groups": show_groups, "target": show_target}
    views[view](page, requests)


page = Page(wording.TITLE)
with page.top:
    view = controls.view(VIEWS)
if view == "compare":
    compare.show(page)
else:
    show_one_file(page, view)
