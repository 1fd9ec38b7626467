import streamlit as st

from signal_or_noise.figures import home
from signal_or_noise.web import draw, file_box
from signal_or_noise.web.navigation import link_to, open_page
from signal_or_noise.web.views.saved.listing import recent_work
from signal_or_noise.web.visitor import say
from stats_core.messages import msg

WAYS_IN = (
    (
        home.unusual_month,
        msg("A series that leaves its expected range in the last month"),
        msg("Explore a file"),
        msg("See which groups differ, what changed and what drives a number, with the noise left out."),
        [
            ("explore", msg("Find what is real in a table"), "findings"),
            ("latency", msg("Check whether a service is slower"), ""),
            ("models", msg("Compare two models"), ""),
        ],
    ),
    (
        home.two_groups,
        msg("Two overlapping curves, for a control and a variant"),
        msg("Plan or read an A/B test"),
        msg("Get a sample size before the test, and a verdict from its counts or exports afterwards."),
        [
            ("ab", msg("Calculate the sample size"), "plan"),
            ("ab", msg("Check significance from counts"), "counts"),
            ("ab", msg("Analyse a test’s files"), "file"),
        ],
    ),
    (
        home.twenty_intervals,
        msg("Twenty confidence intervals, of which one misses the true value"),
        msg("Teach a class"),
        msg("A lesson in seven parts. Phones join by one QR code, and the room’s answers become the data."),
        [
            ("lesson", msg("Start the lesson"), ""),
            ("overfitting", msg("Show overfitting"), ""),
            ("batchnorm", msg("Show what BatchNorm does"), ""),
        ],
    ),
)

st.title("Signal or Noise", anchor=False)
draw.note(msg("Is what you see in your data real, or just chance? Get the answer in one plain sentence."))
with st.container(key="drop"):
    file_box.drop_zone("home", msg("Drop a CSV, Excel, JSON or Parquet file here to see what stands out"))
if file_box.took_a_table("home"):
    open_page("explore", view="findings")
for at, (column, way) in enumerate(zip(st.columns(3, border=True), WAYS_IN, strict=True)):
    picture, described, title, promise, links = way
    with column.container(key=f"way-{at}", gap="xsmall"):
        st.image(picture(), width="stretch", alt=say(described))
        draw.html("title", title)
        draw.caption(promise)
        for code, text, view in links:
            link_to(code, text, **({"view": view} if view else {}))
recent_work()
