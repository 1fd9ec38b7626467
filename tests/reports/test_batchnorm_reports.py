from types import SimpleNamespace

import plotly.graph_objects as go
import pytest

from signal_or_noise.export.document import report_html
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.batchnorm import depth, modes, one_batch, race
from signal_or_noise.reports.blocks import Chart, unfolded
from stats_core import Estimate
from tests.support import check_report, dataset

LESSON, FOUR = (example.dataset for example in one_batch.EXAMPLES)
REPORTS = {
    "32 × 64 batch": lambda: one_batch.one_batch(LESSON, 32, 1.5, 2.0, "beta"),
    "spread with γ = 0.5 and its mean with β = 3": lambda: one_batch.one_batch(FOUR, 4, 0.5, 3.0),
    "-1.1619, where BatchNorm gives -1.3416": lambda: one_batch.one_batch(FOUR),
    "signal fades": lambda: depth.deep_network(30, "sigmoid", 0.1, 1, 30),
    "signal blows up": lambda: depth.deep_network(30, "relu", 4.0, 1, 1),
    "is saturated": lambda: depth.deep_network(10, "tanh", 4.0, 1, 30),
    "holds even without": lambda: depth.deep_network(2, "relu", 1.4, 1, 1),
    "take 29 steps": lambda: modes.running(32, 0.1, 1),
    "take 1 step ": lambda: modes.running(2, 1.0, 1),
    "always 1.00": lambda: modes.forgotten(8, 1),
    "A batch of one": lambda: modes.forgotten(1, 1),
    "batch of two": lambda: modes.tiny(1, 1),
    "+2.0 standard deviations": lambda: modes.shifted(2.0, 1),
    "still debated": lambda: race.race(10, 3.0, 2, 2, 1),
}


@pytest.mark.parametrize("words", REPORTS)
def test_every_report_draws_and_can_be_reproduced(words):
    report = REPORTS[words]()
    assert words in check_report(report).replace("−", "-")
    for chart in (block for block in unfolded(report.blocks) if isinstance(block, Chart)):
        figure = chart.figure(Style(presenter=True))
        assert go.Figure(figure.to_dict()).data
        assert len(figure.to_json()) < 50_000


def test_a_wide_interval_around_no_gain_is_not_called_level():
    heat = SimpleNamespace(gain=Estimate(0.01, -0.2, 0.22))
    assert str(race._finding(heat)) == "no clear difference"


def test_an_upload_is_a_batch_and_its_rows_stay_out_of_the_report(data):
    report = one_batch.one_batch(dataset(data / "tables/penguins.csv"))
    assert "32 × 4 batch" in check_report(report)
    assert "39.1000" not in report_html(report, "en").partition("<body>")[2]


def test_the_axis_is_fixed_unless_the_last_steps_would_vanish(data):
    lesson, grams = (
        one_batch.one_batch(source).blocks[0].figure(Style()).to_dict()["frames"]
        for source in (LESSON, dataset(data / "tables/penguins.csv"))
    )
    assert not any("layout" in frame for frame in lesson)
    assert grams[0]["layout"]["xaxis.range"][1] > 4000 > 5 > grams[-1]["layout"]["xaxis.range"][1]
