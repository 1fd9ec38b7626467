"""The peer of our pages: the plainest Streamlit app that draws a chart."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.browser.driver import serve

ONE_CHART = """
import numpy as np, plotly.express as px, streamlit as st
st.title("One chart")
spread = st.slider("Spread", 0.1, 9.0, 0.5, 0.1)
st.plotly_chart(px.histogram(np.random.default_rng(0).lognormal(3, spread, 1000)))
"""
# `print` stands in for the answer, and the chart is of a thousand values however long the file.
ONE_UPLOAD = """
import pandas, plotly.express as px, streamlit as st
st.title("One upload")
chart = st.container()
print = lambda *answers: st.text(answers)
frame = pandas.DataFrame([[0, 0]])
if file := st.file_uploader("File"):
    frame = pandas.read_csv(file)
    exec({script!r}, globals())
    st.text(f"{{file.name}}, read")
chart.plotly_chart(px.histogram(frame.iloc[:1000, 1]))
"""
START = """
import sys
from streamlit.web.cli import main
main(["run", "plain.py", "--server.port", sys.argv[2], "--server.address=127.0.0.1", "--server.headless=true",
      "--browser.gatherUsageStats=false", "--server.fileWatcherType=none", "--server.maxUploadSize=1024"])
"""


@contextlib.contextmanager
def serve_plain(source: str) -> Iterator[subprocess.Popen]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plain.py").write_text(source)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with serve(program=[sys.executable, "-c", START], cwd=folder, **quiet) as server:
            yield server
