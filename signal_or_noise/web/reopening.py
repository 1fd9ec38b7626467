"""Going back from a saved finding to its live page, which waits for any file that has been removed."""

import streamlit as st

from signal_or_noise.language import reworded
from signal_or_noise.web import links
from signal_or_noise.web.navigation import open_page, other_pages
from signal_or_noise.web.visitor import style, workspace
from signal_or_noise.workspace import findings
from signal_or_noise.workspace.findings import Finding
from stats_core.messages import Message


def reopen(finding: Finding) -> None:
    st.session_state["reopening"] = finding
    open_page(finding.page, **finding.link)


def awaited_files() -> list[Message]:
    """What the finding came from, while any of it is absent. Then its answers and filters are put back."""
    finding, link = st.session_state.get("reopening"), links.current()
    if finding and finding.page == link.page:
        if (keys := findings.restore(workspace(), finding, other_pages(finding.page))) is None:
            return [reworded(name, style().language) for name in finding.data]
        link.file = keys.get(finding.link.get(links.FILE, ""))
    give_up()
    return []


def give_up() -> None:
    st.session_state.pop("reopening", None)
