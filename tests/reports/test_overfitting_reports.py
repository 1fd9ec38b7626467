import base64
import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from signal_or_noise.datasets import file_dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.overfitting import degrees, ideas, log
from stats_core import InputError, Table, overfitting
from stats_core.overfitting import Scene
from tests.support import check_report, dataset

SCENES = {
    "fit": lambda scene: degrees.simulated(scene, 8, 15),
    "bias": lambda scene: ideas.bias_and_variance(scene, 8, 15, 100),
    "one fit": lambda scene: ideas.bias_and_variance(scene, 8, 0, 1),
    "folds": lambda scene: ideas.folds(scene, 8, 4, 10, False, 10),
    "learning": lambda scene: ideas.more_data(scene, 8, 7, 12),
    "descent": lambda scene: ideas.double_descent(
        Scene(min(scene.points, 25), scene.noise, scene.truth), 8, 14
    ),
}


def numbers(packed):
    return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("scene", [Scene(), Scene(10, 0.0, "flat"), Scene(200, 1.0, "step", 1e-6)], ids=str)
def test_every_scene_draws_and_can_be_reproduced(name, scene):
    assert "simulated" in check_report(SCENES[name](scene))


@pytest.mark.parametrize("name", SCENES)
def test_figures_are_valid_and_their_frames_carry_only_what_moves(name):
    figure = SCENES[name](Scene()).blocks[0].figure(Style("vi", presenter=True))
    checked = go.Figure(figure.to_dict())
    assert len(checked.frames) == len(checked.layout.sliders[0].steps) > 1
    assert all(
        "range" in axis.to_plotly_json() for axis in (*checked.select_xaxes(), *checked.select_yaxes())
    )
    assert {key for frame in figure.to_dict()["frames"] for trace in frame["data"] for key in trace} <= {
        "x",
        "y",
    }
    assert len(figure.to_json()) < (160_000 if name == "bias" else 75_000)


def test_the_chart_opens_on_the_starting_degree_and_draws_its_fit():
    report = degrees.simulated(Scene(), 8, 6)
    parts = json.loads(report.blocks[0].figure(Style()).to_json())
    fit = next(trace for trace in parts["data"] if trace.get("name") == "Fitted curve")
    assert parts["layout"]["sliders"][0]["active"] == 6
    assert numbers(fit["y"]) == pytest.approx(report.result.predict(numbers(fit["x"]), 6), abs=1e-4)
    assert fit["y"] == parts["frames"][6]["data"][0]["y"]


def test_fits_sent_as_bytes_land_within_a_pixel():
    report = ideas.bias_and_variance(Scene(), 8, 3, 1)
    parts = report.blocks[0].figure(Style()).to_dict()
    fit, axis = parts["data"][1], parts["layout"]["yaxis"]
    ticks = [float(text.replace("−", "-")) for text in axis["ticktext"]]
    drawn = np.interp(numbers(fit["y"])[:-1], axis["tickvals"], ticks)
    assert drawn == pytest.approx(report.result.fits(numbers(fit["x"])[:-1])[0][3, 0], abs=0.01)


def test_a_degree_too_high_for_the_folds_is_explained():
    with pytest.raises(InputError, match="too few points"):
        ideas.folds(Scene(10), 1, 9, 5, True, 1)


def test_a_real_table(data):
    report = degrees.own_data(dataset(data / "tables/penguins.csv"), "flipper_length_mm", "body_mass_g")
    assert "2 rows with a blank" in check_report(report)
    assert 0.74 < report.result.explained < 0.79  # r = 0.871 for a straight line


def test_the_verdict_names_the_true_degree_where_the_lowest_error_is_often_luck():
    draws, named, lowest = np.random.default_rng(0), 0, 0
    for _ in range(100):
        x = draws.uniform(0, 12, 120)
        frame = pd.DataFrame({"x": x, "y": 3 + 1.1 * x - 0.06 * x**2 + draws.normal(0, 0.7, 120)})
        report = degrees.own_data(file_dataset("marks.csv", Table(frame), {}), "x", "y")
        named += str(report.verdict.text).startswith("Degree 2 ")
        lowest += report.result.best_degree == 2
    assert lowest < 75 < 92 < named


def test_the_parts_of_the_error_read_plainly():
    report = ideas.bias_and_variance(Scene(), 8, 5, 1)
    assert "0.3² = 0.09" in check_report(report)
    steps = report.blocks[0].figure(Style()).layout["sliders"][0]["steps"]
    assert steps[5]["label"].endswith("bias² 0 + variance 0.0234 + noise 0.09")


def test_noise_gets_no_curve():
    frame = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=["a", "b"])
    report = degrees.own_data(file_dataset("noise.csv", Table(frame), {}), "a", "b")
    assert "No curve" in str(report.verdict.text)


@pytest.mark.parametrize(
    ("example", "verdict"),
    list(zip(log.EXAMPLES, ["Overfitting", "Plateau", "Still improving"], strict=True)),
)
def test_example_logs(example, verdict):
    report = log.training_log(example.dataset, overfitting.understand(example.dataset.table))
    assert str(report.verdict.text).startswith(verdict)
    assert verdict in check_report(report)


def test_a_real_log(data):
    source = dataset(data / "training/lightning_metrics.csv")
    assert "model from epoch 154" in check_report(
        log.training_log(source, overfitting.understand(source.table))
    )


def test_column_names_stay_text(tmp_path):
    names = ["a <img src=x onerror=alert(1)>", "**b** %{x} '", "=1+1"]
    overfitting.log_example().set_axis(names, axis=1).to_csv(tmp_path / "odd.csv", index=False)
    source = dataset(tmp_path / "odd.csv")
    found = overfitting.understand(source.table, epoch=names[0], training=names[1], validation=names[2])
    for report in (degrees.own_data(source, *names[:2]), log.training_log(source, found)):
        assert names[0] in check_report(report)
        body = report_html(report, "en").partition("<body>")[2]
        assert "<img" not in body
        assert "\\u003cimg" not in body
