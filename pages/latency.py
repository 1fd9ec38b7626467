from typing import Any

from signal_or_noise.reports.latency import source, wording
from signal_or_noise.reports.latency.views import report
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


def view_controls(view: str, requests: source.Log) -> dict[str, Any]:
    if view == "groups":
        names = {p: wording.percentile_name(p) for p in PERCENTILES}
        return {"percentile": controls.choice("rank", msg("Rank by"), names, 95)}
    if view == "target":
        share = controls.number("share", msg("Share of requests (%)"), 99.0, 2.0, 99.9999, step=0.5)
        title = msg("Within (ms)") if requests.found["unit"] else msg("Within (in the file’s own unit)")
        return {"share": share, "limit": controls.number("limit", title, 300.0, 0.0, 1e15, step=10.0)}
    if view == "compare":
        hint = msg("A change smaller than this does not matter to you.")
        return {"margin": controls.number("margin", msg("Margin (%)"), 5.0, 0.0, 100.0, step=1.0, help=hint)}
    if view == "describe" and requests.files[0].key == source.LESSON.dataset.key:
        return {
            "outliers": controls.number("outliers", msg("Add outliers"), 0, 0, MOST_OUTLIERS, slider=True)
        }
    return {}


def options_controls(page: Page, requests: source.Log) -> source.Options:
    """The warm-up stays with its files, and its box is in sight whenever the page suggests one."""
    about, warmup, skip = None if requests.used[0].is_example else requests.used, 0.0, 0
    slow_start = compute(source.starts_slowly, requests)
    with page.controls if requests.found.view == "time" or slow_start else page.more:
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


page = Page(wording.TITLE)
with page.top:
    view = controls.view(VIEWS)
files = [preparing.prepared(page, each, "latency") for each in pick_files(page, view)]
beside_chart = {"groups": ["group"], "compare": ["before", "after"]}.get(view, [])
places = dict.fromkeys(beside_chart, page.controls)
found = roles.read(page, latency.understand, files if len(files) > 1 else files[0], places=places, view=view)
assert isinstance(found, latency.LatencyUnderstanding)
requests = compute(source.log_of, found, files)
with page.controls:
    settings = view_controls(view, requests) if found.sides else {}
if view != "groups" or not found.sides:
    with page.more if view in ("target", "compare") else page.controls:
        settings["log"] = controls.toggle("log", msg("Log scale"))
options = options_controls(page, requests) if found.sides else source.Options()
page.show(compute(report, requests, options, **settings))
