"""Reading saved findings: one on the page, or several as a report."""

from collections.abc import Sequence

import streamlit as st

from signal_or_noise.export.document import Chapter, collection_html
from signal_or_noise.export.names import file_stem
from signal_or_noise.language import reworded, translator, verbatim
from signal_or_noise.web import draw, links
from signal_or_noise.web.navigation import link_to, open_page
from signal_or_noise.web.reopening import reopen
from signal_or_noise.web.visitor import label, style, workspace
from signal_or_noise.workspace import findings
from signal_or_noise.workspace.findings import Finding
from signal_or_noise.workspace.logbook import log_of_tests
from stats_core.messages import Message, msg

# What a saved plan's link needs in order to read a result against it.
_RESULT_FROM = {"counts": msg("Add its result from counts"), "file": msg("Add its result from a file")}


def provenance(finding: Finding) -> Message:
    when = {"day": finding.when.date(), "time": verbatim(f"{finding.when:%H:%M}")}
    if not finding.data:
        return msg("Saved on {day} at {time}.", **when)
    data = [reworded(name, style().language) for name in finding.data]
    return msg("Saved on {day} at {time}, from {data}.", data=data, **when)


def show(finding: Finding) -> None:
    """As it was when it was saved."""
    st.container(key="title").title(label(msg("Saved finding")), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        link_to("saved", msg("All saved findings"))
        ways_back(finding)
        download(msg("Download the report"), finding.title, [finding])
    report = findings.report_of(workspace().store, finding, style().language)
    draw.html("title", finding.title)
    draw.caption(provenance(finding))
    draw.html("verdict", report.verdict, report.mark)
    if finding.note:
        draw.html("remark", finding.note)
    if report.figures:
        draw.html("figures", report.figures)
    draw.blocks(report.blocks, "saved", report)
    with st.expander(label(msg("Method and settings")), key="method"):
        draw.html("account", report)
        if report.snippet:
            draw.code(report.snippet, "python")


def ways_back(finding: Finding) -> None:
    """Buttons that lead to the live page."""
    hint = label(msg("Opens its page with the settings, answers and filters of that time."))
    key = f"reopen-{finding.key}"
    asked = st.button(label(msg("Reopen")), key, help=hint, type="tertiary", icon=":material/tune:")
    if asked and findings.replaces_later_work(workspace(), finding):
        changed = msg(
            "You have since changed how its file is read, prepared or filtered. Reopening undoes that."
        )
        with st.container(width="content"):
            draw.note(changed, "caution")
        st.button(label(msg("Reopen anyway")), f"anyway-{key}")
    elif asked or st.session_state.get(f"anyway-{key}"):
        reopen(finding)
    for view, title in _RESULT_FROM.items() if finding.is_plan else ():
        if st.button(label(title), f"result-{view}-{finding.key}", type="tertiary", icon=":material/add:"):
            workspace().put("current", "plan", finding.key)
            # What was off screen then, such as another test's counts, is no part of the plan.
            plan = {name: text for name, text in finding.link.items() if not name.startswith(links.PARKED)}
            plan.pop(links.FILE, None)
            open_page(finding.page, **plan | {"view": view, "planned": "yes"})


def download(button: Message, title: str, chosen: Sequence[Finding]) -> None:
    language, store = style().language, workspace().store

    def make() -> str:
        chapters = [
            Chapter(findings.report_of(store, each, language), each.title, provenance(each), each.note)
            for each in chosen
        ]
        keys = {each.key for each in chosen}
        logged = [each for each in findings.listed(store) if keys & {each.key, each.plan}]
        return collection_html(title, chapters, language, log_of_tests(logged, language))

    draw.download(button, f"{file_stem(title, translator(language))}.html", make, key="findings")
