import pandas as pd
from streamlit.dataframe_util import convert_arrow_bytes_to_pandas_df
from streamlit.testing.v1 import AppTest

from signal_or_noise.figures.style import Style
from signal_or_noise.reports.blocks import Column, Grid
from stats_core.messages import Number, msg


def show(grid):
    from signal_or_noise.web import draw

    draw.blocks([grid], "test")


def test_a_sortable_grid_keeps_numbers_under_their_local_wording():
    frame = pd.DataFrame(
        {"own": [Number(1234.56, ",.0f"), Number(9.87, ".1f"), None], "plain": [0.5, None, 0.25]}
    )
    columns = {"own": Column("Own"), "plain": Column("Plain", ".1%")}
    app = AppTest.from_function(show, args=(Grid(msg("Rows"), frame, columns, sortable=True),))
    app.session_state["style"] = Style("vi")
    [grid] = app.run(timeout=60).dataframe
    assert grid.value["own"].tolist()[:2] == [1234.56, 9.87]
    worded = convert_arrow_bytes_to_pandas_df(grid.proto.arrow_data.styler.display_values)
    assert worded.to_numpy().tolist() == [["1.235", "50,0%"], ["9,9", "—"], ["—", "25,0%"]]
