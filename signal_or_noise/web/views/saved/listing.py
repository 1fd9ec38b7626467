"""The list of saved findings, and the newest of them for the Home page."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.language import reworded
from signal_or_noise.lesson.room import the_class
from signal_or_noise.reports.blocks import EXAMPLE_MARK, Verdict
from signal_or_noise.web import controls, draw, file_box, uploads
from signal_or_noise.web.keeping import LONGEST_NOTE, LONGEST_TITLE
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.views.saved import reading
from signal_or_noise.web.visitor import is_owner, label, say, style, workspace
from signal_or_noise.workspace import findings
from signal_or_noise.workspace.findings import Finding
from signal_or_noise.workspace.logbook import log_of_tests
from signal_or_noise.workspace.results import results
from stats_core import Table
from stats_core.messages import InputError, msg, plural

AT_A_TIME = 20


def show(saved: Sequence[Finding]) -> None:
    st.container(key="title").title(label(msg("Saved")), anchor=False)
    if saved:
        _report_row([each for each in saved if each.in_report])
    else:
        how = msg(
            "Choose Save beside any answer. It stays here with its charts, even if its file is removed."
        )
        draw.html("verdict", Verdict(msg("Nothing is saved yet."), detail=how))
    if log := log_of_tests(saved, style().language):
        draw.blocks([log], "log")
    shown = st.session_state.get("findings_shown", AT_A_TIME)
    for each in saved[:shown]:
        with st.container(border=True, gap="xsmall", key=f"finding-{each.key}"):
            _card(each, first=each is saved[0], last=each is saved[-1])
    if saved[shown:]:
        st.button(
            label(msg("Show more")),
            on_click=st.session_state.update,
            args=({"findings_shown": shown + AT_A_TIME},),
        )
    draw.caption(file_box.where_kept())
    with st.expander(label(msg("Delete all my work")), key="wipe", type="compact"):
        draw.note(msg("Your files, answers, settings, saved findings and class will be deleted for good."))
        st.button(label(msg("Delete everything")), on_click=_attempt, args=(_delete_everything,))


def recent_work(most: int = 3) -> None:
    """The current file and the newest findings, each as a link. It draws nothing for a newcomer."""
    data = uploads.current()
    newest = sorted(findings.listed(workspace().store), key=lambda each: each.when, reverse=True)[:most]
    if not (data or newest):
        return
    with st.container(gap="xsmall", key="recent"):
        draw.html("title", msg("Recent work"))
        if data:
            link_to("data", msg("See what is in {file}", file=data.name))
        for each in newest:
            with st.container(gap=None):
                link_to("saved", each.title, finding=each.key)
                draw.caption(each.marked(reworded(each.verdict, style().language)))


def _report_row(chosen: Sequence[Finding]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = say(msg("Findings"))
        # Being about something keeps the user's words out of the address.
        title = controls.text(
            "title", msg("Title of the report"), usual, about=Dataset("", Table(pd.DataFrame()), key="report")
        )
        if chosen:
            button = plural(
                "Download {n} finding as a report", "Download {n} findings as one report", n=len(chosen)
            )
            reading.download(button, title.strip() or usual, chosen)
        else:
            draw.caption(msg("Tick the findings that go in the report."))


def _card(finding: Finding, *, first: bool, last: bool) -> None:
    store, key = workspace().store, finding.key
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            draw.html("title", finding.title)
            draw.caption(reading.provenance(finding))
        st.session_state[box := f"include-{key}"] = finding.in_report
        include = (findings.change, store, key)
        st.checkbox(
            label(msg("In the report")),
            key=box,
            on_change=_attempt,
            args=include,
            kwargs={"in_report": not finding.in_report},
        )
    verdict = Verdict(reworded(finding.verdict, style().language), finding.tone)
    draw.html("verdict", verdict, EXAMPLE_MARK if finding.example else None)
    if finding.note:
        draw.html("remark", finding.note)
    with st.container(horizontal=True, vertical_alignment="center"):
        link_to("saved", msg("Read it"), finding=key)
        reading.ways_back(finding)
        for by, title, icon, at_end in (
            (-1, msg("Move up"), "upward", first),
            (1, msg("Move down"), "downward", last),
        ):
            if not at_end:
                action: dict[str, Any] = {"on_click": _attempt, "args": (findings.move, store, key, by)}
                st.button(
                    label(title), f"{icon}-{key}", type="tertiary", icon=f":material/arrow_{icon}:", **action
                )
        fold = st.expander(
            label(msg("Rename or delete")), key=f"in-row-edit-{key}", type="compact", on_change="rerun"
        )
        if fold.open:
            with fold:
                _edit(finding)


def _edit(finding: Finding) -> None:
    store, key = workspace().store, finding.key

    def keep() -> None:
        title, note = (st.session_state[f"{name}-{key}"].strip() for name in ("title", "note"))
        _attempt(findings.change, store, key, title=title or finding.title, note=note)
        st.session_state[f"in-row-edit-{key}"] = False

    with st.form(f"edit-{key}", border=False):
        st.text_input(label(msg("Title")), finding.title, LONGEST_TITLE, key=f"title-{key}")
        st.text_area(
            label(msg("Your note")), finding.note, max_chars=LONGEST_NOTE, key=f"note-{key}", height=68
        )
        with st.container(horizontal=True):
            st.form_submit_button(label(msg("Save the changes")), type="primary", on_click=keep)
            st.form_submit_button(
                label(msg("Delete this finding")), on_click=_attempt, args=(findings.delete, store, key)
            )


def _delete_everything() -> None:
    if is_owner():
        the_class().open(afresh=True)
        the_class().close()
    workspace().delete_mentions("")
    results.forget(workspace().person)
    del st.session_state["link"]


def _attempt(action: Callable[..., object], *arguments: object, **options: object) -> None:
    """A button's work runs before the page does, where no handler would word a failure."""
    try:
        action(*arguments, **options)
    except InputError as error:
        workspace().notify(msg("That change was not saved. {reason}", reason=error.message))
