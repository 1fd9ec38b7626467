from functools import partial

from signal_or_noise.reports.explore.drivers import drivers_report
from signal_or_noise.reports.explore.findings import findings_report
from signal_or_noise.reports.explore.groups import groups_report
from signal_or_noise.reports.explore.over_time import change_dates, trend_report
from signal_or_noise.reports.explore.wording import HOMES, SIGNUPS, SURVEY, TAXIS
from signal_or_noise.web import controls, preparing, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.data.suggestions import suggest_topic
from signal_or_noise.web.views.explore.findings import cards
from stats_core import explore
from stats_core.messages import msg

VIEWS = {
    "findings": msg("Findings"),
    "groups": msg("Compare groups"),
    "time": msg("Over time"),
    "drivers": msg("Key drivers"),
}
EXAMPLES = {
    "findings": [TAXIS, SURVEY, SIGNUPS, HOMES],
    "groups": [SURVEY, TAXIS, HOMES, SIGNUPS],
    "time": [SIGNUPS, TAXIS],
    "drivers": [HOMES, TAXIS, SURVEY],
}

page = Page(msg("Explore"))
with page.top:
    view = controls.view(VIEWS)
# The findings need the whole width, so their few controls stand in a row above them.
beside = page.remarks.container(horizontal=True) if view == "findings" else page.controls
with beside:
    data = uploads.pick(EXAMPLES[view])
data = preparing.prepared(page, data, "explore", beside)

if view == "findings":
    if not data.is_example:
        with page.top:
            suggest_topic(data)
    found = roles.read(page, explore.understand_findings, data, places={"focus": beside})
    report = compute(findings_report, data, found)
    example = next(
        (each.code for each in EXAMPLES[view] if data.is_example and each.title == data.name), None
    )
    page.show(report, body=partial(cards, page.below, data, report, example=example))
elif view == "groups":
    places = dict.fromkeys(("outcome", "by", "hold", "measure"), page.controls)
    page.show(compute(groups_report, data, roles.read(page, explore.understand_groups, data, places=places)))
elif view == "time":
    places = dict.fromkeys(("value", "how", "every", "segment"), page.controls)
    found = roles.read(page, explore.understand_trend, data, places=places)
    with page.controls:
        hint = msg(
            "Did it change from this date on? Choose the date for what happened then, not from the chart."
        )
        dates = compute(change_dates, found)
        since = controls.choice("since", msg("Change since"), dates, help=hint, about=data)
    page.show(compute(trend_report, data, found, since))
else:
    places = dict.fromkeys(("target", "using"), page.controls)
    page.show(
        compute(drivers_report, data, roles.read(page, explore.understand_drivers, data, places=places))
    )
