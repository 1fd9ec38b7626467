"""A deep network with and without BatchNorm."""

from functools import partial

from signal_or_noise.datasets import call
from signal_or_noise.figures import batchnorm as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, Column, Folded, Grid, Report, Verdict
from signal_or_noise.reports.snippets import snippet
from stats_core import batchnorm
from stats_core.batchnorm import Flow, Signal
from stats_core.messages import Message, Number, msg, sentences

ACTIVATIONS = {"tanh": msg("tanh"), "sigmoid": msg("Sigmoid"), "relu": msg("ReLU")}
COLUMNS = {
    "layer": Column(msg("Layer")),
    "spread": Column(msg("Spread without"), ".2g"),
    "spread_bn": Column(msg("Spread with"), ".2g"),
    "saturated": Column(msg("Saturated without"), ".0%"),
    "saturated_bn": Column(msg("Saturated with"), ".0%"),
    "gradient": Column(msg("Gradient without"), ".2g"),
    "gradient_bn": Column(msg("Gradient with"), ".2g"),
}


def deep_network(depth: int, activation: str, scale: float, seed: int, layer: int) -> Report:
    result = batchnorm.deep_network(depth, activation, scale, rng=seed)
    plain, normalized = result.plain.layers, result.normalized.layers
    spreads = {
        at: {"plain": _size(plain["spread"][at]), "normalized": _size(normalized["spread"][at])}
        for at in plain.index
    }
    readings = {
        at: (msg("Layer {layer}", layer=at), msg("spread {plain} without, {normalized} with", **each))
        for at, each in spreads.items()
    }
    slider = Slider("layer", readings, layer)
    here = msg(
        "At layer {layer} the spread is {plain} without BatchNorm and {normalized} with it.",
        layer=slider.value,
        **spreads[slider.value],
    )
    steadied = msg(
        "With BatchNorm, the spread is {first} at the first layer and {last} at the last.",
        **_ends(result.normalized),
    )
    spread = msg(
        "Spread is the standard deviation of a unit’s activation: how much it varies from one "
        "input to another."
    )
    gradient = msg(
        "Taking the last layer’s gradient as 1, the first layer’s is {plain} without BatchNorm and "
        "{normalized} with it. In very deep networks BatchNorm itself makes gradients grow.",
        plain=_size(plain["gradient"].iloc[0]),
        normalized=_size(normalized["gradient"].iloc[0]),
    )
    numbers, table = msg("The numbers by layer"), plain.join(normalized.add_suffix("_bn")).reset_index()
    return Report(
        title=msg("A deep network"),
        verdict=Verdict(here, detail=sentences(_answer(result.plain), steadied)),
        blocks=[
            Chart(msg("Drag through the layers"), partial(figures.layers, result, slider), spread),
            Chart(msg("Gradients and saturation by layer"), partial(figures.gradients, result), gradient),
            Folded(numbers, [Grid(numbers, table, COLUMNS)]),
        ],
        method=[
            msg(
                "A batch of 128 simulated inputs passes through untrained torch layers of 64 units, "
                "once with BatchNorm before each activation and once without, on the same weights."
            ),
            msg(
                "Weights are normal, with a standard deviation of the weight scale ÷ √64. The gradient "
                "is that of a random direction at the output, taken at each layer’s activations."
            ),
            msg(
                "An activation is saturated where tanh or sigmoid keeps under a tenth of its "
                "slope. A ReLU unit counts as saturated when it is zero for the whole batch."
            ),
        ],
        settings=[
            (msg("Depth"), depth),
            (msg("Activation"), ACTIVATIONS[activation]),
            (msg("Weight scale"), scale),
            (msg("Random seed"), seed),
        ],
        result=result,
        snippet=snippet(result=call("batchnorm.deep_network", depth, activation, scale, rng=seed)),
    )


def _size(value: float) -> Number | Message:
    """Two digits, without an exponent where that is still short."""
    if value < 1e-6:
        return msg("under a millionth")
    return Number(value, ",.0f" if value >= 10 else ".6f" if value < 1e-4 else ".2g")


def _ends(flow: Flow) -> dict[str, Number | Message]:
    return {"first": _size(flow.layers["spread"].iloc[0]), "last": _size(flow.layers["spread"].iloc[-1])}


def _answer(flow: Flow) -> Message:
    ends = _ends(flow)
    match flow.signal:
        case Signal.FADES:
            return msg("Without BatchNorm the signal fades: its spread falls from {first} to {last}.", **ends)
        case Signal.EXPLODES:
            return msg(
                "Without BatchNorm the signal blows up: its spread grows from {first} to {last}.", **ends
            )
        case Signal.SATURATES:
            return msg(
                "Without BatchNorm, {share:.0%} of the last layer is saturated and passes almost no "
                "gradient.",
                share=flow.layers["saturated"].iloc[-1],
            )
    return msg(
        "Here the signal holds even without BatchNorm: its spread goes from {first} to {last}.", **ends
    )
