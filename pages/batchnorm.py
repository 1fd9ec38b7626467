import streamlit as st

from signal_or_noise.reports.batchnorm import depth, modes, one_batch, race
from signal_or_noise.reports.blocks import Report
from signal_or_noise.web import controls, uploads, worker
from signal_or_noise.web.batchnorm_torch import require_torch
from signal_or_noise.web.cache import compute, compute_heavy
from signal_or_noise.web.page import Page
from stats_core.batchnorm.depth import DEEPEST, LARGEST_SCALE, SMALLEST_SCALE
from stats_core.batchnorm.modes import BATCH_SIZES, MOMENTA, SHIFTS
from stats_core.batchnorm.race import MOST_SEEDS, MOST_STEPS
from stats_core.messages import msg

page = Page(msg("BatchNorm demo"))
require_torch()


def seed() -> int:
    with page.more:
        return controls.number("seed", msg("Random seed"), 1, 0, 9999)


def batch_view() -> Report:
    data = uploads.pick(one_batch.EXAMPLES)
    gamma = controls.number("gamma", msg("γ (spread)"), 1.5, 0.0, 3.0, step=0.25, slider=True)
    beta = controls.number("beta", msg("β (mean)"), 2.0, -5.0, 5.0, step=0.5, slider=True)
    with page.more:
        stage = controls.choice("step", msg("Step"), one_batch.STAGES)
        rows = controls.number("rows", msg("Rows in the batch"), 32, 1, 128)
    return compute(one_batch.one_batch, data, rows, gamma, beta, stage)


def deep_view() -> Report:
    layers = controls.number("depth", msg("Depth"), 10, 2, DEEPEST, slider=True)
    activation = controls.choice("activation", msg("Activation"), depth.ACTIVATIONS)
    usual = msg("1 is Xavier initialisation, usual for tanh. 1.4 is He initialisation, usual for ReLU.")
    scale = controls.number(
        "scale", msg("Weight scale"), 0.5, SMALLEST_SCALE, LARGEST_SCALE, step=0.1, slider=True, help=usual
    )
    with page.more:
        layer = controls.number("layer", msg("Layer"), 3, 1, DEEPEST)
    return compute(depth.deep_network, layers, activation, round(scale, 6), seed(), layer)


def modes_view() -> Report:
    scenes = {
        "running": msg("Running statistics"),
        "forgot": msg("A forgotten eval()"),
        "shift": msg("Shifted data"),
        "tiny": msg("Batches of one and two"),
    }
    scene = controls.choice("scene", msg("Topic"), scenes)
    if scene == "running":
        momentum = controls.choice("momentum", msg("Momentum"), MOMENTA, 0.1)
        size = controls.choice("batch", msg("Batch size"), BATCH_SIZES, 32)
        return compute(modes.running, size, momentum, seed())
    if scene == "forgot":
        return compute(modes.forgotten, controls.choice("size", msg("Batch size"), BATCH_SIZES, 8), seed())
    if scene == "shift":
        return compute(modes.shifted, controls.choice("shift", msg("Shift"), SHIFTS, 2.0), seed())
    return compute(modes.tiny, controls.choice("tiny_size", msg("Batch size"), BATCH_SIZES, 2), seed())


def race_view() -> Report:
    steps = controls.choice("steps", msg("Training steps"), [100, 300, MOST_STEPS], 300)
    rate = controls.choice("rate", msg("Learning rate"), [0.01, 0.03, 0.1, 0.3, 1.0, 3.0], 0.1)
    size = controls.choice("race_batch", msg("Batch size"), [2, 4, 16, 60, 128], 60)
    with page.more:
        seeds = controls.number("seeds", msg("Number of seeds"), 3, 2, MOST_SEEDS)
    first = seed()
    with page.answer:
        bar = st.empty()
        report = compute_heavy(
            race.race, steps, rate, size, seeds, first, progress=bar.progress, runner=worker.call
        )
    bar.empty()
    return report


VIEWS = {
    "batch": (msg("One batch"), batch_view),
    "deep": (msg("Deep network"), deep_view),
    "modes": (msg("Train and eval"), modes_view),
    "race": (msg("Training race"), race_view),
}
with page.top:
    view = controls.view({code: title for code, (title, _) in VIEWS.items()})
with page.controls:
    answer = VIEWS[view][1]()
page.show(answer)
