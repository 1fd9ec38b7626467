"""The views on simulated data."""

from collections.abc import Callable
from functools import partial

from signal_or_noise.reports.blocks import Report
from signal_or_noise.reports.overfitting import degrees, ideas
from signal_or_noise.reports.overfitting.wording import TRUTHS
from signal_or_noise.web import controls
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core.messages import Number, msg
from stats_core.overfitting import Scene

RIDGES = {0.0: msg("None"), 1e-6: Number(1e-6, ".6f"), 1e-4: 1e-4, 0.01: 0.01, 1.0: 1}
LAST_SEED = 9999
_degree = partial(controls.number, "degree", msg("Degree"), 1, 0, 15)


def fit(page: Page) -> Report:
    with page.controls:
        scene, seed, start = _scene(page, _points(), _degree)
    return compute(degrees.simulated, scene, seed, start)


def bias(page: Page) -> Report:
    with page.controls:
        fits = controls.choice("fits", msg("Fits"), [1, 10, 100], 100, buttons=True)
        scene, seed, start = _scene(page, _points(), _degree)
    return compute(ideas.bias_and_variance, scene, seed, start, fits)


def further(page: Page) -> Report:
    scenes = {"folds": msg("The folds"), "learning": msg("More data"), "descent": msg("Double descent")}
    with page.controls:
        chosen = controls.choice("scene", msg("Topic"), scenes)
        return {"folds": _folds, "learning": _learning, "descent": _descent}[chosen](page)


def _folds(page: Page) -> Report:
    degree = controls.number("fold_degree", msg("Degree"), 4, 0, 15, slider=True)
    shuffle = controls.toggle("shuffle", msg("Shuffle the points"), True)
    scene, seed, start = _scene(page, _points(), partial(controls.number, "fold", msg("Fold"), 1, 1, 10))
    with page.more:
        count = controls.number("folds", msg("Folds"), 5, 2, 10)
    return compute(ideas.folds, scene, seed, degree, count, shuffle, start)


def _learning(page: Page) -> Report:
    degree = controls.number("learning_degree", msg("Degree"), 9, 0, 15, slider=True)
    scene, seed, start = _scene(page, 300, partial(controls.number, "size", msg("Data points"), 12, 3, 300))
    return compute(ideas.more_data, scene, seed, degree, start)


def _descent(page: Page) -> Report:
    points = controls.number("descent_points", msg("Data points"), 15, 8, 25, slider=True)
    degree = partial(controls.number, "descent_degree", msg("Degree"), 14, 1, 200)
    scene, seed, start = _scene(page, points, degree, penalty=False)
    return compute(ideas.double_descent, scene, seed, start)


def _points() -> int:
    return controls.number("points", msg("Data points"), 20, 10, 200, step=5, slider=True)


def _scene(
    page: Page, points: int, ask_start: Callable[[], int], *, penalty: bool = True
) -> tuple[Scene, int, int]:
    """A simulated scene, its seed, and the value of the chart's slider."""
    noise = controls.number("noise", msg("Noise"), 0.3, 0.0, 1.0, step=0.05, slider=True)
    button = page.controls.container()
    with page.more:
        start = ask_start()
        truth = controls.choice("truth", msg("True function"), TRUTHS)
        ridge = controls.choice("ridge", msg("Ridge penalty"), RIDGES) if penalty else 0.0
        seed = controls.number("seed", msg("Random seed"), 8, 0, LAST_SEED)
    with button:
        controls.preset(msg("New sample"), seed=(seed + 1) % (LAST_SEED + 1))
    return Scene(points, round(noise, 6), truth, ridge), seed, start
