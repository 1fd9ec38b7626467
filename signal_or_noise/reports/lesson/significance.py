"""Significance: two models on the same test sets."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import Source, call
from signal_or_noise.figures import lesson as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.numbers import between, p_value
from signal_or_noise.reports.snippets import snippet
from stats_core import models
from stats_core.messages import Number, msg

TEST_SETS = range(5, 31)
_NAMES = {"Model A": msg("Model A"), "Model B": msg("Model B")}


def two_models(sets: int) -> Report:
    scores = _scores()
    pairs = {
        n: models.compare_scores(scores[:n], design="paired").pair("Model B", "Model A") for n in TEST_SETS
    }
    gaps = {n: pair.difference.scaled(100) for n, pair in pairs.items()}
    readings = {
        n: (msg("{n} test sets", n=n), msg("p = {p}", p=p_value(pair.p_value))) for n, pair in pairs.items()
    }
    gap = gaps[sets]
    facts = {"n": sets, "gap": Number(gap.value, ".1f"), "interval": between(gap)}
    if 0 in gap:
        answer = msg("On {n} test sets, a gap of {gap} percentage points may be noise ({interval}).", **facts)
    else:
        answer = msg("On {n} test sets, B’s lead of {gap} percentage points is real ({interval}).", **facts)
    unpaired = models.compare_scores(scores[:sets], design="independent").pair("Model B", "Model A")
    mistake = msg(
        "A common mistake: the unpaired t-test, which gives p = {wrong}. Models that share test sets call "
        "for the paired test: p = {right}.",
        wrong=p_value(unpaired.p_value),
        right=p_value(pairs[sets].p_value),
    )
    differences = 100 * (scores["Model B"] - scores["Model A"])
    draw = partial(figures.narrowing, differences, gaps, Slider("sets", readings, sets))
    board = call("models.compare_scores", Source("scores"), design="paired")
    return Report(
        title=msg("Two models"),
        verdict=Verdict(
            answer,
            "caution" if 0 in gap else "neutral",
            msg("A higher mean is not enough. The confidence interval of the difference must exclude zero."),
        ),
        figures=[
            KeyFigure(title, Number(scores[name][:sets].mean(), ".1%")) for name, title in _NAMES.items()
        ],
        blocks=[Chart(msg("Drag to use fewer test sets"), draw), Note(mistake, "caution")],
        method=[
            msg(
                "The accuracies are simulated: normal, with means 87.3% and 88.1% and a standard deviation "
                "of 1.5 points."
            )
        ],
        settings=[(msg("Test sets"), sets)],
        result=pairs[sets],
        snippet=snippet(
            scores=f"models.lesson_example()[{list(_NAMES)}][:{sets}]",
            result=f'{board}.pair("Model B", "Model A")',
        ),
    )


def accuracies(report: Report) -> Chart:
    [(_, sets)] = report.settings
    scores = 100 * _scores().iloc[: int(str(sets))]
    rows = {
        msg("{name}: {mean:.1f}%", name=title, mean=scores[name].mean()): scores[name]
        for name, title in _NAMES.items()
    }
    return Chart(msg("Each dot is one test set"), partial(figures.dot_rows, rows, msg("Accuracy (%)")))


def _scores() -> pd.DataFrame:
    return models.lesson_example()[list(_NAMES)]
