"""Keeping an answer: the Save form and the Export menu."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from signal_or_noise.export.document import HEADINGS, report_html
from signal_or_noise.export.names import file_stem
from signal_or_noise.export.text import report_markdown
from signal_or_noise.language import translator
from signal_or_noise.reports.blocks import Report
from signal_or_noise.web import draw, file_box, links, uploads
from signal_or_noise.web.navigation import link_to, other_pages
from signal_or_noise.web.visitor import label, say, style, workspace
from signal_or_noise.workspace import findings
from stats_core.messages import InputError, Message, msg

LONGEST_TITLE, LONGEST_NOTE = 200, 5000


def save_form(report: Report) -> None:
    if title := st.session_state.pop("saved_as", None):
        st.session_state["menu-save"] = False
        with st.session_state["answer_place"], st.container(horizontal=True, vertical_alignment="center"):
            draw.note(msg("Saved as “{title}”.", title=title), "good")
            link_to("saved", msg("See your saved findings"))
    fold = st.expander(
        label(msg("Save")), key="menu-save", type="compact", on_change="rerun", icon=":material/bookmark:"
    )
    if not fold.open:
        return
    names = report.source_names
    usual = say(msg("{label}: {value}", label=report.title, value=names) if names else report.title)[
        :LONGEST_TITLE
    ]
    with fold:
        with st.form("save", border=False):
            title = st.text_input(
                label(msg("Title")), max_chars=LONGEST_TITLE, key="save_title", placeholder=usual
            )
            note = st.text_area(label(msg("Your note")), max_chars=LONGEST_NOTE, key="save_note", height=68)
            plan = (
                _plan_answered()
                if report.log_entry and report.log_entry.planned and report.log_entry.outcome
                else None
            )
            sent = st.form_submit_button(label(msg("Save this finding")), type="primary")
        if sent:
            _save(report, title.strip() or usual, note.strip(), plan)
        draw.caption(file_box.where_kept())


def _plan_answered() -> str | None:
    plans = {each.key: each for each in findings.listed(workspace().store) if each.is_plan}
    if not plans:
        return None
    shown = {"": say(msg("None"))} | {key: each.title for key, each in plans.items()}
    awaiting = workspace().get("current", "plan")
    at = list(shown).index(awaiting) if awaiting in plans and _is_applied(plans[awaiting]) else 0
    title = label(msg("The saved plan that this is the result of"))
    return st.selectbox(title, list(shown), at, shown.__getitem__, key=f"save_plan_{awaiting}_{at}") or None


def _is_applied(plan: findings.Finding) -> bool:
    """Whether the settings that the page shares with a saved plan are all as they were then."""
    link = links.current()
    shared = {name: link.settings.get(link.place(name), text) for name, text in plan.link.items()}
    return shared | {"view": ""} == plan.link | {"view": ""}


def _save(report: Report, title: str, note: str, plan: str | None) -> None:
    uploads.mark_link(answered=True)
    link, space = links.current(), workspace()
    settings = {name: text for name, text in link.parameters().items() if name not in links.EVERY_PAGE}
    others = other_pages(link.page)
    try:
        saved = findings.save(
            space,
            report,
            title=title,
            note=note,
            page=link.page,
            link=settings,
            other_pages=others,
            plan=plan,
        )
    except InputError as error:
        draw.note(msg("This finding was not saved. {reason}", reason=error.message), "bad")
        return
    if saved.is_plan or plan:
        space.put("current", "plan", saved.key if saved.is_plan else "")
    st.session_state["saved_as"] = title
    st.rerun()  # which closes the form


def export_menu(report: Report) -> None:
    language = style().language
    with st.expander(label(msg("Export")), key="menu-export", type="compact", icon=":material/download:"):
        name = f"{file_stem(report.title, translator(language), report)}.html"
        draw.download(msg("Download the report"), name, partial(report_html, report, language), key="report")
        _code_fold(
            msg("Copy as Markdown"), "markdown", partial(report_markdown, report, translator(language))
        )
        if report.snippet:
            _code_fold(HEADINGS["python"], "python", lambda: report.snippet)


def _code_fold(title: Message, language: str, text: Callable[[], str]) -> None:
    """Drawn only when open, because code makes the browser fetch half a megabyte to colour it."""
    with (fold := st.expander(label(title), key=language, type="compact", on_change="rerun")):
        if fold.open:
            draw.code(text(), language)
