import streamlit as st

from signal_or_noise.web import draw, uploads
from signal_or_noise.web.navigation import DESTINATIONS, link_to
from signal_or_noise.web.views.saved.listing import recent_work
from stats_core.messages import msg

st.title("Signal or Noise", anchor=False)
draw.note(
    msg(
        "Is what you see in your data real, or just chance? Pick a question. Each page opens on a worked "
        "example and answers in one sentence, with how sure it is."
    )
)
topics = [(each.code, each.question, each.promise) for each in DESTINATIONS.values() if each.question]
for row in (topics[at : at + 2] for at in range(0, len(topics), 2)):
    for column, (code, question, promise) in zip(st.columns(len(row), border=True), row, strict=True):
        with column.container(key=f"question-{code}", gap="xsmall"):
            link_to(code, question)
            draw.caption(promise)
recent_work()
if not uploads.current():
    draw.note(
        msg(
            "To use your own data, add a CSV, Excel, JSON or Parquet file in the sidebar. It stays loaded on "
            "every page, and goes nowhere but the computer that runs this app."
        )
    )
