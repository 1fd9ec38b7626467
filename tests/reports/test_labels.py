import pytest

from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.labels import shortened
from signal_or_noise.figures.style import Style
from stats_core import Estimate

ASKED = "How satisfied are you with the {} that you got from our team in the last twelve months?"


def test_short_names_are_untouched():
    assert shortened(["price", "tip", "price"]) == ["price", "tip", "price"]


def test_names_that_differ_in_the_middle_keep_that_part():
    assert shortened([ASKED.format("support"), ASKED.format("price")]) == ["How…support…", "How…price…"]


@pytest.mark.parametrize(
    "names",
    [
        [f"/api/v2/organisations/{who}/settings/{what}/history/export.csv" for who in "ab" for what in "xy"],
        ["x" * 40 + digit + "x" * 40 for digit in "123"],
        [ASKED.format("tea and cake"), ASKED.format("cake and tea")],
    ],
)
def test_long_names_stay_distinct_in_a_chart(names):
    figure = forest([Row(name, Estimate(1, 0, 2)) for name in names], None, Style())
    labels = figure.layout["yaxis"]["ticktext"]
    assert len(set(labels)) == len(names) and max(map(len, labels)) <= 52
