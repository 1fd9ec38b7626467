"""Which degree predicts best: on a simulated sample, or on two columns of a table."""

from functools import partial

import pandas as pd

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.figures import overfitting as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Block, Chart, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.overfitting import wording
from signal_or_noise.reports.overfitting.wording import FITTING, SIMULATED, error
from signal_or_noise.reports.snippets import snippet
from stats_core import overfitting
from stats_core.columns import Kind, kind
from stats_core.messages import msg, plural, sentences
from stats_core.overfitting import DegreeCurve, Fit, Scene

EXAMPLES = [Example("braking", msg("Simulated: braking"), overfitting.braking_example)]
HEADINGS = {
    Fit.TOO_SIMPLE: msg("too simple"),
    Fit.ABOUT_RIGHT: msg("about right"),
    Fit.TOO_FLEXIBLE: msg("too flexible"),
}
VALIDATING = msg(
    "Cross-validation splits the points into five folds and predicts each fold from the other four. The "
    "best degree has the lowest mean error, and a degree within one standard error of it is about as good."
)
BEATING = msg(
    "A curve beats the plain average only if its gain on the held-out points "
    "stands out from their scatter. Shuffled folds assume independent rows: "
    "repeated rows and time series make flexible curves look too good."
)


def simulated(scene: Scene, seed: int, start: int) -> Report:
    curve = overfitting.scene_curve(scene, rng=seed)
    best, degree = _verdict(curve), min(start, curve.cv_mse.index[-1])
    here = msg(
        "Degree {degree} is {fit}. Cross-validation error: {error}.",
        degree=degree,
        fit=HEADINGS[curve.judge(degree)],
        error=error(curve.cv_mse[degree], curve.train_mse[0]),
    )
    return Report(
        title=msg("Too simple, about right, too flexible"),
        verdict=Verdict(here, best.tone, sentences(best.text, best.detail)),
        blocks=_blocks(curve, scene, (msg("x"), msg("y")), degree),
        method=[SIMULATED, FITTING, VALIDATING, BEATING],
        settings=wording.scene_settings(scene, seed),
        result=curve,
        snippet=wording.scene_snippet("scene_curve", scene, rng=seed),
    )


def own_data(data: Dataset, x: str, y: str, max_degree: int = 15, start: int | None = None) -> Report:
    curve = overfitting.table_curve(data.frame, x, y, max_degree=max_degree)
    across, up = (
        msg("{column} (days from the first)", column=name) if kind(data.frame[name]) is Kind.TIME else name
        for name in (x, y)
    )
    notes = []
    if curve.dropped:
        left_out = plural(
            "{n} row with a blank or infinite value was left out.",
            "{n} rows with a blank or infinite value were left out.",
            n=curve.dropped,
        )
        notes.append(Note(left_out))
    if curve.n > len(curve.shown):
        text = msg("The chart shows {shown} of the points. The fit uses them all.", shown=len(curve.shown))
        notes.append(Note(text))
    if curve.close_degrees[0] == max_degree:
        text = msg("The highest degree tried is the best, so a higher one may do better.")
        notes.append(Note(text, "caution"))
    rmse = error(curve.cv_mse[curve.best_degree] ** 0.5, curve.cv_mse[0] ** 0.5)
    chart, table = _blocks(curve, None, (across, up), enough(curve) if start is None else start)
    return Report(
        title=msg("The best degree for your data"),
        verdict=_verdict(curve),
        figures=[
            KeyFigure(msg("Prediction error (RMSE)"), rmse),
            KeyFigure(msg("Variation explained (R²)"), msg("{share:.0%}", share=curve.explained)),
            KeyFigure(msg("Rows"), curve.n),
        ],
        blocks=[chart, *notes, table],
        method=[FITTING, VALIDATING, BEATING],
        settings=[(msg("x"), x), (msg("y"), y), (msg("Highest degree"), max_degree)],
        sources=[data],
        result=curve,
        snippet=snippet(
            table=data.code,
            result=call("overfitting.table_curve", Source("table.frame"), x, y, max_degree=max_degree),
        ),
    )


def enough(curve: DegreeCurve) -> int:
    """The degree that the verdict names: the simplest curve that is about as good as the best, else none."""
    return min(filter(None, curve.close_degrees)) if curve.beats_mean else 0


def _verdict(curve: DegreeCurve) -> Verdict:
    best, simplest = curve.best_degree, enough(curve)
    if not curve.beats_mean:
        doubt = msg("Degree {best} has the lowest error, but its lead could be luck.", best=best)
        return Verdict(msg("No curve clearly beats the plain average."), "caution", doubt if best else None)
    others = [degree for degree in curve.close_degrees if degree != best]
    if simplest < best:
        text = msg(
            "Degree {degree} is enough: it predicts unseen points about as well as any.", degree=simplest
        )
        lowest = msg("Degree {best} has the lowest error. About as good: {others}.", best=best, others=others)
        return Verdict(text, detail=lowest)
    detail = msg("About as good: {others}.", others=others) if others else msg("No other degree comes close.")
    return Verdict(msg("Degree {best} predicts unseen points best.", best=best), detail=detail)


def _blocks(curve: DegreeCurve, scene: Scene | None, names: tuple[object, object], start: int) -> list[Block]:
    table = pd.DataFrame({"train": curve.train_mse, "cv": curve.cv_mse}).map(error, scale=curve.train_mse[0])
    table["fit"] = table.index.map(lambda degree: HEADINGS[curve.judge(degree)])
    readings = {
        degree: (
            msg("Degree {degree}: {fit}", degree=degree, fit=fit),
            msg("training error {train}, cross-validation {cv}", train=train, cv=cv),
        )
        for degree, train, cv, fit in table.itertuples()
    }
    slider = Slider("degree" if scene else "start", readings, start)
    caption = msg(
        "Training error is measured on the fitted points, and cross-validation error on points held out."
    )
    return [
        Chart(msg("Drag the degree"), partial(figures.degrees, curve, scene, names, slider), caption),
        wording.by_degree(table, msg("Training"), msg("Cross-validation"), msg("Diagnosis")),
    ]
