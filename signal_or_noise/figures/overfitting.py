"""Fits beside their errors, and the curves of a training log."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from signal_or_noise.figures.axes import log_axis, span
from signal_or_noise.figures.dragging import Moving, Panel, Slider, cursor, draggable, panelled
from signal_or_noise.figures.figure import Figure, Trace
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, Style, faded
from signal_or_noise.figures.traces import HOVER, dots, line
from stats_core.inference import Floats
from stats_core.messages import Message, msg
from stats_core.overfitting import LESSON_DEGREES, BiasVariance, DegreeCurve, LogDiagnosis, Scene, Sweep

FITS_A_TRACE = 10
# The hundred fits travel as single bytes: the height of y = 0, and the distance from there to the edge.
BYTE_MIDDLE, BYTE_REACH = 124, 118


def degrees(
    curve: DegreeCurve, scene: Scene | None, names: tuple[object, object], slider: Slider, style: Style
) -> Figure:
    """The fit of each degree, and its place on the curves of training and cross-validation error."""
    grid = _grid(161, curve.basis.low, curve.basis.high)
    points = curve.shown
    fits = np.array([curve.predict(grid, degree) for degree in curve.cv_mse.index])
    reach = _reach(scene) if scene else span(points["y"], pad=0.15)
    traces = [
        _points(style, points["x"], points["y"], len(points)),
        *([_truth(style, scene)] if scene else []),
        _fit(style, grid, fits, reach),
    ]
    across = style.axis(names[0], range=span(grid, pad=0.02))
    errors = {msg("Training"): (curve.train_mse, BLUE), msg("Cross-validation"): (curve.cv_mse, ORANGE)}
    return draggable(
        style,
        slider,
        Panel(across, style.axis(names[1], range=reach), traces),
        _errors(style, _degree_axis(style, curve.cv_mse.index), errors, curve.cv_mse),
    )


def side_by_side(curve: DegreeCurve, style: Style) -> Figure:
    """The lesson's three degrees on the same points."""
    scene, grid = Scene(points=curve.n), _grid(161)
    panels = [
        Panel(
            style.axis(msg("x"), range=[-0.03, 1.03], tickvals=[0, 0.5, 1]),
            style.axis(msg("y"), range=_reach(scene)),
            [
                dots(style, curve.shown["x"], curve.shown["y"], faded(GREY, 0.7), size=4.5),
                _truth(style, scene) | {"showlegend": False},
                line(style, grid, curve.predict(grid, degree), PINK, width=3.5),
            ],
            msg("Degree {degree}", degree=degree),
        )
        for degree in LESSON_DEGREES
    ]
    return panelled(style, *panels, across=True)


def many_fits(result: BiasVariance, slider: Slider, style: Style) -> Figure:
    """The fits to many samples, and the parts of their expected error."""
    scene, grid, reach = result.scene, _grid(40), _reach(result.scene)
    fits, means = result.fits(grid)
    count = fits.shape[1]

    def height(y: Floats) -> Floats:
        return BYTE_MIDDLE + y * BYTE_REACH / reach[1]

    # A blank x after each fit breaks the line, and several traces let overlapping fits darken.
    small = np.pad(height(fits).round().clip(0, 2 * BYTE_MIDDLE), [(0, 0), (0, 0), (0, 1)]).astype(np.uint8)
    colour, width = faded(PINK, max(count**-0.3, 0.3)), 3.5 if count == 1 else 1
    traces = [_points(style, scene.x, height(result.samples[0]), scene.points)] if count == 1 else []
    for first in range(0, count, FITS_A_TRACE):
        group = small[:, first : first + FITS_A_TRACE]
        x = np.tile(np.append(grid, np.nan), group.shape[1])
        traces.append(
            line(style, x, Moving(group), colour, msg("Fitted curve") if count == 1 else None, width=width)
        )
    if count > 1:
        traces.append(line(style, grid, Moving(height(_near(means, reach))), RED, msg("Mean fit"), width=4))
    truth = _truth(style, scene)
    traces.append(truth | {"y": height(truth["y"])})
    ticks = np.arange(-4.0, 5.0, 1 + (reach[1] >= 3))
    up = style.axis(
        msg("y"),
        range=[BYTE_MIDDLE - BYTE_REACH, BYTE_MIDDLE + BYTE_REACH],
        tickvals=height(ticks).tolist(),
        ticktext=[style.say(tick) for tick in ticks],
    )
    parts = result.errors
    errors = {
        msg("Bias²"): (parts["bias2"], BLUE),
        msg("Variance"): (parts["variance"], PINK),
        msg("Total"): (parts["total"], ORANGE),
    }
    return draggable(
        style,
        slider,
        Panel(style.axis(msg("x"), range=[-0.02, 1.02]), up, traces),
        _errors(style, _degree_axis(style, parts.index), errors, parts["total"], scene, below=100),
    )


def folds(curve: DegreeCurve, scene: Scene, degree: int, slider: Slider, style: Style) -> Figure:
    """Each fold held out in turn, with the misses of the curve that was fitted without it."""
    grid, reach, points = _grid(161), _reach(scene), curve.shown
    errors, numbers = curve.fold_mse[:, degree], np.arange(len(curve.fold_mse))
    held = [points[points["fold"] == fold] for fold in numbers]
    fits = np.array([curve.predict(grid, degree, without_fold=fold) for fold in numbers.tolist()])
    misses = [
        np.column_stack(
            [each["y"], _near(curve.predict(each["x"], degree, without_fold=fold), reach), each["y"] * np.nan]
        )
        for fold, each in enumerate(held)
    ]
    xs, ys = ([each[name] for each in held] for name in "xy")
    traces = [
        dots(style, points["x"], points["y"], GREY, msg("Training")),
        line(style, Moving([np.repeat(x, 3) for x in xs]), Moving(misses), ORANGE, width=1.5),
        dots(style, Moving(xs), Moving(ys), ORANGE, msg("Held out"), size=10, symbol="diamond"),
        _fit(style, grid, fits, reach),
    ]
    across = style.axis(msg("Fold"), range=[0.5, len(errors) + 0.5], dtick=1)
    scores = [
        dots(style, numbers + 1, errors, ORANGE, msg("Each fold")),
        line(style, across["range"], [curve.cv_mse[degree]] * 2, GREY, msg("Mean"), dash="dash"),
        cursor(style, numbers + 1, errors, ORANGE),
    ]
    up = style.axis(msg("Squared error"), range=span(errors, [0], pad=0.1))
    return draggable(style, slider, _simulated(style, scene, traces), Panel(across, up, scores))


def sweep(result: Sweep, scene: Scene, slider: Slider, style: Style) -> Figure:
    """The fit as points are added or the degree rises, and its exact expected errors."""
    values = result.errors.index.to_numpy()
    growing = result.errors.index.name == "points"
    x, y = (Moving([each[:n] for n in values]) if growing else each for each in (result.x, result.y))
    traces = [
        _points(style, x, y, slider.value if growing else len(result.x)),
        _truth(style, scene),
        _fit(style, result.grid, result.fits, _reach(scene)),
    ]
    across = log_axis(style, msg("Data points") if growing else msg("Degree"), values[0], values[-1])
    new = result.errors["new"]
    errors = {msg("Training"): (result.errors["train"], BLUE), msg("New data"): (new, ORANGE)}
    right = _errors(style, across, errors, new, scene, above=1e4)
    return draggable(style, slider, _simulated(style, scene, traces), right)


def training_log(result: LogDiagnosis, across: object, up: object, style: Style) -> Figure:
    curves = result.shown
    sides = {"training": (BLUE, msg("Training")), "validation": (ORANGE, msg("Validation"))}
    traces = [
        line(style, drawn["epoch"], drawn[side], *look) | HOVER
        for side, look in sides.items()
        if len(drawn := curves.dropna(subset=side))
    ]
    best = dots(
        style, [result.best_epoch], [result.best_value], GREEN, msg("Best"), size=13, symbol="diamond"
    )
    # The first epochs can be so far off that they would flatten all the rest.
    scores = curves[["training", "validation"]]
    settled = span(scores.iloc[len(scores) // 10 :], [result.best_value], pad=2)
    reach = span(scores.clip(*settled), [result.best_value])
    panel = Panel(style.axis(across), style.axis(up, range=reach), [*traces, best | HOVER])
    return panelled(style, panel)


def _grid(count: int, low: float = 0, high: float = 1) -> Floats:
    """Places to draw a polynomial, closer together at the ends, where it bends most."""
    return np.interp(-np.cos(np.linspace(0, np.pi, count)), [-1, 1], [low, high])


def _reach(scene: Scene) -> list[float]:
    """The same for every sample, so that a new one moves the curve and not the axis."""
    half = max(2.0, 1 + 3 * scene.noise)
    return [-half, half]


def _near(values: Floats, reach: list[float]) -> Floats:
    """Keep a wild fit close enough to the chart for the browser to draw it."""
    low, high = span(reach, pad=5)
    return np.clip(values, low, high)


def _points(style: Style, x: ArrayLike | Moving, y: ArrayLike | Moving, count: int) -> Trace:
    return dots(style, x, y, faded(GREY, 0.9), msg("Data"), size=7 if count <= 60 else 4.5)


def _fit(style: Style, x: Floats, fits: Floats, reach: list[float]) -> Trace:
    return line(style, x, Moving(_near(fits, reach)), PINK, msg("Fitted curve"), width=3.5)


def _truth(style: Style, scene: Scene) -> Trace:
    x = np.linspace(0, 1, 121)
    return line(style, x, scene.true(x), GREEN, msg("True function"), width=2, dash="dash")


def _simulated(style: Style, scene: Scene, traces: list[Trace]) -> Panel:
    return Panel(style.axis(msg("x"), range=[-0.02, 1.02]), style.axis(msg("y"), range=_reach(scene)), traces)


def _degree_axis(style: Style, index: pd.Index) -> dict[str, object]:
    return style.axis(msg("Degree"), range=span(index, pad=0.03), dtick=1 if len(index) < 9 else 3)


def _errors(
    style: Style,
    across: dict[str, object],
    curves: Mapping[Message, tuple[pd.Series, str]],
    main: pd.Series,
    scene: Scene | None = None,
    *,
    below: float = 10,
    above: float = 100,
) -> Panel:
    """Error curves on a log axis around the dip of `main`. A cursor whose curve leaves waits at the edge."""
    values = np.concatenate([errors for errors, _ in curves.values()])
    first = float(main.iloc[0]) or 1.0
    dip = max(float(main.min()), first * 1e-6)
    low = min(max(values.min(), dip / below), dip / 1.2)
    high = max(min(values.max(), dip * above), first, dip * 1.2)
    traces = []
    for name, (errors, colour) in curves.items():
        traces.append(line(style, errors.index, errors.clip(low / 1e3, high * 1e3), colour, name))
        traces.append(cursor(style, errors.index, errors.clip(low, high), colour))
    if scene and scene.noise:
        # The curves leave room at the start as points are added, and in the middle as the degree rises.
        growing = main.index.name == "points"
        stops = main.index[[0, 0 if growing else len(main) // 2, -1]]
        floor = line(style, stops, [scene.noise**2] * 3, GREY, width=1.5, dash="dot")
        place = "bottom right" if growing else "bottom center"
        label = {"text": ["", style.say(msg("Noise")), ""], "textposition": place}
        # An unseen marker keeps the label clear of the line.
        traces.append(floor | label | {"mode": "lines+markers+text", "marker": {"size": 8, "opacity": 0}})
    return Panel(across, log_axis(style, msg("Squared error"), low, high), traces)
