import streamlit as st

from signal_or_noise.web import links
from signal_or_noise.web.views.saved import listing, reading
from signal_or_noise.web.visitor import workspace
from signal_or_noise.workspace import findings
from stats_core.messages import msg

saved, link = findings.listed(workspace().store), links.current()
wanted, place = st.query_params.get("finding"), link.place("finding")
link.arrived.pop(place, None)
link.settings.pop(place, None)
if opened := next((each for each in saved if each.key == wanted), None):
    link.show(place, opened.key)
    reading.show(opened)
else:
    if wanted:
        link.problems.append(msg("That finding is not in your workspace."))
    listing.show(saved)
