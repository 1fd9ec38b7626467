"""A batch on its way through BatchNorm, a deep network layer by layer, the two modes, and the race."""

from collections.abc import Sequence

import numpy as np

from signal_or_noise.figures.axes import log_axis, span
from signal_or_noise.figures.dragging import Moving, Panel, Slider, cursor, draggable, panelled
from signal_or_noise.figures.figure import Figure, Trace
from signal_or_noise.figures.style import BLUE, GREEN, GREY, ORANGE, Style, faded
from signal_or_noise.figures.traces import HOVER, dots, line
from stats_core.batchnorm import DeepNetwork, Flow, Normalized, Outputs, Race, RunningStatistics
from stats_core.batchnorm.modes import MEAN, SPREAD
from stats_core.messages import Message, msg

FEATURES_SHOWN = 5
LONGEST_NAME = 14
SIDES = ((msg("Without"), ORANGE), (msg("With BatchNorm"), BLUE))
LAYERS = {
    "train": (msg("Train"), ORANGE),
    "eval": (msg("Eval"), BLUE),
    "layer_norm": (msg("LayerNorm"), GREEN),
}
SETUPS = {"sigmoid": msg("Sigmoid, small weights"), "relu": msg("ReLU, He weights")}
# Smaller numbers than this are rounding error in a deep network, and wait at the edge of the chart.
SMALLEST = 1e-14


def steps(result: Normalized, names: Sequence[str], slider: Slider, style: Style) -> Figure:
    """The first features as rows of dots, which move by hand into the rings of torch's output."""
    by_hand, torch = result.steps[..., :FEATURES_SHOWN], result.output[:, :FEATURES_SHOWN]
    rows, count = torch.shape
    y = np.arange(count) + np.linspace(-0.3, 0.3, rows)[:, None]
    size = 6 if rows > 8 else 11
    up = style.axis(
        msg("Feature"),
        range=[count - 0.5, -0.5],
        tickvals=list(range(count)),
        ticktext=style.ticks(names[:count], LONGEST_NAME),
    )
    traces = [
        dots(style, torch, y, ORANGE, msg("torch’s output"), size=size + 4, symbol="circle-open"),
        dots(style, Moving(by_hand), y, BLUE, msg("By hand"), size=size),
    ]
    # Values in the thousands would squeeze the last steps into a line, so those get an axis of their own.
    near = span(by_hand[2:])
    roomy = np.ptp(span(by_hand)) < 8 * np.ptp(near)
    reach = span(by_hand) if roomy else Moving([span(by_hand[:2], torch)] * 2 + [near] * 3)
    across = style.axis(msg("Value"), range=reach, zeroline=True, zerolinecolor=GREY)
    return draggable(style, slider, Panel(across, up, traces), glide=350)


def layers(result: DeepNetwork, slider: Slider, style: Style) -> Figure:
    """One layer's activations, and its place on the curve of their spread."""
    histograms = []
    for flow, (name, colour) in zip(_flows(result), SIDES, strict=True):
        outline = Moving(np.repeat(flow.histograms, 2, axis=1))
        trace = line(style, np.repeat(result.edges, 2)[1:-1], outline, colour, name, width=2)
        histograms.append(trace | {"fill": "tozeroy", "fillcolor": faded(colour, 0.25)})
    tallest = min(max(flow.histograms.max() for flow in _flows(result)) * 1.08, 0.6)
    shares = Panel(
        style.axis(msg("Activation"), range=span(result.edges, pad=0.02)),
        style.axis(msg("Share"), range=[0, tallest], tickformat=".0%"),
        histograms,
    )
    return draggable(style, slider, shares, _by_layer(style, result, "spread", msg("Spread"), moving=True))


def gradients(result: DeepNetwork, style: Style) -> Figure:
    saturated = [
        _marked(style, flow.layers.index, flow.layers["saturated"], colour, None)
        for flow, (_, colour) in zip(_flows(result), SIDES, strict=True)
    ]
    first = _by_layer(style, result, "gradient", msg("Gradient"), moving=False)
    share = style.axis(msg("Saturated"), range=[-0.03, 1], tickformat=".0%")
    return panelled(style, first, Panel(first.x, share, saturated))


def running(result: RunningStatistics, slider: Slider, style: Style) -> Figure:
    """The running mean and variance on their way to the truth, for each momentum."""
    step = np.arange(result.means.shape[1])
    panels: list[Panel] = []
    for title, estimates, batches, truth in (
        (msg("Mean"), result.means, result.batch_means, MEAN),
        (msg("Variance"), result.variances, result.batch_variances, SPREAD**2),
    ):
        named = not panels
        traces = [
            dots(style, step[1:], batches, faded(GREY, 0.7), msg("Batch") if named else None, size=4),
            line(style, step[[0, -1]], [truth] * 2, GREEN, msg("True value") if named else None, dash="dash"),
            line(style, step, Moving(estimates), BLUE, msg("Running") if named else None, width=3),
        ]
        across = style.axis(msg("Training step"), range=span(step, pad=0.02))
        panels.append(Panel(across, style.axis(title, range=span(batches, [0])), traces))
    return draggable(style, slider, *panels)


def outputs(result: Outputs, across: Message, scattered: bool, slider: Slider, style: Style) -> Figure:
    """What the three layers give, for each batch size."""
    traces = [
        line(style, result.inputs, result.eval[0], BLUE, LAYERS["eval"][0]),
        line(style, result.inputs, result.layer_norm[0], GREEN, LAYERS["layer_norm"][0], dash="dash"),
    ]
    name, colour = LAYERS["train"]
    moving = (style, result.inputs, Moving(result.train), colour, name)
    traces.append(dots(*moving, size=8) if scattered else line(*moving, width=3.5))
    up = style.axis(msg("Output"), range=span(result.train, result.eval, result.layer_norm))
    return draggable(
        style, slider, Panel(style.axis(across, range=span(result.inputs, pad=0.02)), up, traces)
    )


def shifted(result: Outputs, slider: Slider, style: Style) -> Figure:
    """One row of dots for each layer's outputs, as the inputs drift."""
    jitter = np.linspace(-0.28, 0.28, len(result.inputs))
    traces = [
        dots(style, Moving(getattr(result, layer)), row + jitter, colour)
        for row, (layer, (_, colour)) in enumerate(LAYERS.items())
    ]
    names = [style.say(name) for name, _ in LAYERS.values()]
    up = style.axis(None, range=[2.5, -0.5], tickvals=[0, 1, 2], ticktext=names)
    across = style.axis(msg("Output"), range=span(result.eval), zeroline=True, zerolinecolor=GREY)
    return draggable(style, slider, Panel(across, up, traces))


def race(result: Race, style: Style) -> Figure:
    """Each seed as a thin line and their mean as a thick one, for both set-ups."""
    panels: list[Panel] = []
    for setup, outcome in result.heats.items():
        traces = []
        for curves, (name, colour) in zip(outcome.curves.swapaxes(0, 1), SIDES, strict=True):
            traces += [line(style, result.checks, curve, faded(colour, 0.45), width=1) for curve in curves]
            mean = line(style, result.checks, curves.mean(axis=0), colour, None if panels else name, width=3)
            traces.append(mean | HOVER)
        up = style.axis(msg("Test accuracy"), range=[0, 1.03], tickformat=".0%")
        panels.append(Panel(style.axis(msg("Training step")), up, traces, SETUPS[setup]))
    return panelled(style, *panels)


def _flows(result: DeepNetwork) -> tuple[Flow, Flow]:
    return result.plain, result.normalized


def _marked(style: Style, x: object, y: object, colour: str, name: Message | None) -> Trace:
    return line(style, x, y, colour, name) | {"mode": "lines+markers"} | HOVER


def _by_layer(style: Style, result: DeepNetwork, measure: str, title: Message, *, moving: bool) -> Panel:
    curves = [flow.layers[measure].clip(lower=SMALLEST) for flow in _flows(result)]
    traces = []
    for curve, (name, colour) in zip(curves, SIDES, strict=True):
        if moving:
            traces += [line(style, curve.index, curve, colour), cursor(style, curve.index, curve, colour)]
        else:
            traces.append(_marked(style, curve.index, curve, colour, name))
    across = style.axis(
        msg("Layer"), range=span(curves[0].index, pad=0.04), dtick=1 if len(curves[0]) <= 10 else 5
    )
    up = log_axis(style, title, np.min(curves) / 2, np.max(curves) * 2) | {"hoverformat": ".2g"}
    return Panel(across, up, traces)
