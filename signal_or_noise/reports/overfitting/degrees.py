"""Which degree predicts best: on a simulated sample, on the lesson's, or on two columns of a table."""

from functools import partial
from typing import Any

import pandas as pd

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.figures import overfitting as figures
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Column,
    Folded,
    Grid,
    KeyFigure,
    Note,
    Report,
    Verdict,
)
from signal_or_noise.reports.overfitting.wording import (
    FITTING,
    SIMULATED,
    error,
    nearest,
    scene_code,
    scene_settings,
)
from signal_or_noise.reports.snippets import snippet
from stats_core import overfitting
from stats_core.columns import Kind, kind
from stats_core.messages import msg, plural
from stats_core.overfitting import LESSON_DEGREES, DegreeCurve, Fit, Scene

EXAMPLES = [Example("braking", msg("Simulated: braking"), overfitting.braking_example)]
MISTAKES = {
    "none": msg("None"),
    "sorted": msg("Folds not shuffled"),
    "ridge": msg("Ridge penalty of 1"),
    "both": msg("Both"),
}
HEADINGS = {
    Fit.TOO_SIMPLE: msg("too simple"),
    Fit.ABOUT_RIGHT: msg("about right"),
    Fit.TOO_FLEXIBLE: msg("too flexible"),
}
VALIDATING = msg(
    "Cross-validation deals the points into five folds and predicts each fold from the other four. The "
    "best degree has the lowest mean error, and a degree within one standard error of it is about as good."
)
BEATING = msg(
    "A curve beats the plain average only if its gain on the held-out points "
    "stands out from their scatter. Shuffled folds assume independent rows: "
    "repeated rows and time series make flexible curves look too good."
)


def simulated(scene: Scene, seed: int, start: int) -> Report:
    curve = overfitting.scene_curve(scene, rng=seed)
    return Report(
        title=msg("Too simple, about right, too flexible"),
        verdict=_verdict(curve),
        blocks=_blocks(curve, scene, (msg("x"), msg("y")), start),
        method=[SIMULATED, FITTING, VALIDATING, BEATING],
        settings=scene_settings(scene, seed),
        result=curve,
        snippet=snippet(result=call("overfitting.scene_curve", scene_code(scene), rng=seed)),
        question=msg("As the degree rises, what happens to the error on points that the fit has not seen?"),
    )


def own_data(data: Dataset, x: str, y: str, max_degree: int = 15, start: int | None = None) -> Report:
    curve = overfitting.table_curve(data.frame, x, y, max_degree=max_degree)
    best = curve.best_degree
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
        notes.append(
            Note(msg("The chart shows {shown} of the points. The fit uses them all.", shown=len(curve.shown)))
        )
    if curve.close_degrees[0] == max_degree:
        notes.append(
            Note(msg("The highest degree tried is the best, so a higher one may do better."), "caution")
        )
    chart, table = _blocks(curve, None, (across, up), enough(curve) if start is None else start)
    return Report(
        title=msg("The best degree for your data"),
        verdict=_verdict(curve),
        figures=[
            KeyFigure(msg("Degree with the lowest error"), best),
            KeyFigure(
                msg("Typical miss on unseen rows"), error(curve.cv_mse[best] ** 0.5, curve.cv_mse[0] ** 0.5)
            ),
            KeyFigure(msg("Variation explained"), msg("{share:.0%}", share=curve.explained)),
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
        question=msg("Which degree will predict unseen rows best?"),
    )


def lesson(mistake: str = "none") -> Report:
    curves = {code: overfitting.lesson_curve(**_options(code)) for code in MISTAKES}
    curve = curves[mistake]
    scores = pd.DataFrame({code: each.cv_mse[list(LESSON_DEGREES)] for code, each in curves.items()}).T
    winner = scores.loc[mistake].idxmin()
    detail = {
        "none": msg("With 100 points, degree 15 overfits only a little. With 20 it would be wild."),
        "sorted": msg("Each fold is a stretch of x, so the folds at the ends test guessing beyond the data."),
        "ridge": msg("The penalty flattens every curve, so none can overfit and the U is gone."),
        "both": msg("Unshuffled folds test guessing beyond the data, and the penalty flattens every curve."),
    }[mistake]
    if mistake == "none":
        answer = msg(
            "Of the three, degree {best} predicts best: 1 is too simple, and 15 follows the noise.",
            best=winner,
        )
    elif winner == scores.loc["none"].idxmin():
        answer = msg("A common mistake: degree {best} still wins, but these errors mislead.", best=winner)
    else:
        answer = msg("A common mistake: these errors mislead, and degree {best} seems best.", best=winner)
    table = scores.map(error).rename(columns=str).assign(mistake=pd.Series(MISTAKES))
    columns = {"mistake": Column(msg("Mistake"))}
    columns |= {str(degree): Column(msg("Degree {degree}", degree=degree)) for degree in LESSON_DEGREES}
    return Report(
        title=msg("Three degrees side by side"),
        verdict=Verdict(answer, "neutral" if mistake == "none" else "caution", detail),
        figures=[
            KeyFigure(
                msg("Degree {degree}: cross-validation error", degree=degree),
                error(curve.cv_mse[degree]),
                msg("training {error}", error=error(curve.train_mse[degree])),
            )
            for degree in LESSON_DEGREES
        ],
        blocks=[
            Chart(
                msg("The same 100 points, fitted three ways"),
                partial(figures.side_by_side, curve),
                msg("The dashed line is the true function."),
            ),
            Grid(msg("Cross-validation error under two common mistakes"), table, columns),
        ],
        method=[SIMULATED, FITTING, VALIDATING],
        settings=[(msg("Mistake"), MISTAKES[mistake])],
        result=curve,
        snippet=snippet(result=call("overfitting.lesson_curve", **_options(mistake))),
        question=msg("Which of the degrees 1, 4 and 15 will have the lowest cross-validation error?"),
    )


def enough(curve: DegreeCurve) -> int:
    """The degree that the verdict names: the simplest curve that is about as good as the best, else none."""
    return min(filter(None, curve.close_degrees)) if curve.beats_mean else 0


def _options(mistake: str) -> dict[str, Any]:
    return {"shuffle": mistake not in ("sorted", "both"), "ridge": float(mistake in ("ridge", "both"))}


def _verdict(curve: DegreeCurve) -> Verdict:
    best, simplest = curve.best_degree, enough(curve)
    if not curve.beats_mean:
        doubt = msg("Degree {best} has the lowest error, but its lead could be luck.", best=best)
        return Verdict(msg("No curve clearly beats the plain average."), "caution", doubt if best else None)
    others = [degree for degree in curve.close_degrees if degree != best]
    if simplest < best:
        return Verdict(
            msg(
                "Degree {degree} is enough: it predicts unseen points about as well as any.", degree=simplest
            ),
            detail=msg(
                "Degree {best} has the lowest error. About as good: {others}.", best=best, others=others
            ),
        )
    detail = msg("About as good: {others}.", others=others) if others else msg("No other degree comes close.")
    return Verdict(msg("Degree {best} predicts unseen points best.", best=best), detail=detail)


def _blocks(curve: DegreeCurve, scene: Scene | None, names: tuple[object, object], start: int) -> list[Block]:
    table = pd.DataFrame({"train": curve.train_mse, "cv": curve.cv_mse}).map(error, scale=curve.train_mse[0])
    table["fit"] = table.index.map(lambda degree: HEADINGS[curve.judge(degree)])
    readings = [
        (
            msg("Degree {degree}: {fit}", degree=degree, fit=fit),
            msg("training error {train}, cross-validation {cv}", train=train, cv=cv),
        )
        for degree, train, cv, fit in table.itertuples()
    ]
    columns = {
        "degree": Column(msg("Degree")),
        "train": Column(msg("Training")),
        "cv": Column(msg("Cross-validation")),
        "fit": Column(msg("Fit")),
    }
    return [
        Chart(
            msg("Drag the degree"),
            partial(figures.degrees, curve, scene, names, readings, nearest(table.index, start)),
            msg("Training scores the points that were fitted. Cross-validation scores points left out."),
        ),
        Folded(msg("Errors by degree"), [Grid(msg("Errors by degree"), table.reset_index(), columns)]),
    ]
