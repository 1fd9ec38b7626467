"""The ideas behind the U: bias and variance, folds, more data, and double descent."""

import math
from functools import partial

from signal_or_noise.figures import overfitting as figures
from signal_or_noise.figures.dragging import Slider
from signal_or_noise.reports.blocks import Chart, Report, Verdict
from signal_or_noise.reports.overfitting import wording
from signal_or_noise.reports.overfitting.wording import EXACT, FITTING, SIMULATED, error, scene_snippet
from stats_core import InputError, overfitting
from stats_core.messages import Message, msg, sentences
from stats_core.overfitting import Scene, Sweep

AVERAGES = msg("The error curves are averages over all possible samples.")


def bias_and_variance(scene: Scene, seed: int, start: int, fits: int) -> Report:
    result = overfitting.bias_variance(scene, samples=fits, rng=seed)
    parts = result.errors
    # A bias too small to show in the total would only put an exponent on the screen.
    table = parts.assign(bias2=parts["bias2"].where(parts["bias2"] > parts["total"] / 1000, 0)).map(error)
    readings = {
        degree: (
            msg("Degree {degree}: expected error {total}", degree=degree, total=total),
            msg("bias² {bias} + variance {variance} + noise {noise}", bias=bias, variance=var, noise=noise),
        )
        for degree, bias, var, noise, total in table.itertuples()
    }
    slider = Slider("degree", readings, start)
    bias, variance, _, total = table.loc[slider.value]
    here = msg(
        "At degree {degree} the expected error is {total}: bias² adds {bias} and variance adds {variance}.",
        degree=slider.value,
        total=total,
        bias=bias,
        variance=variance,
    )
    best = msg(
        "Degree {best} balances bias and variance, with an expected error of {total}.",
        best=result.best_degree,
        total=table["total"][result.best_degree],
    )
    why = msg("Simple fits all miss in the same way: bias. Flexible fits disagree: variance.")
    caption = msg(
        "Each fit comes from a new sample of the same size. No degree can beat the irreducible "
        "error from noise, {floor}.",
        floor=_floor(scene),
    )
    return Report(
        title=msg("Bias and variance"),
        verdict=Verdict(here, detail=sentences(why, best)),
        blocks=[
            Chart(msg("Drag the degree"), partial(figures.many_fits, result, slider), caption),
            wording.by_degree(table, msg("Bias²"), msg("Variance"), msg("Noise"), msg("Total")),
        ],
        method=[
            SIMULATED,
            FITTING,
            EXACT,
            msg(
                "Bias² is the squared distance from the mean of all possible fits to the "
                "truth. Variance is the mean squared distance from a fit to that mean."
            ),
        ],
        settings=[*wording.scene_settings(scene, seed), (msg("Fits"), fits)],
        result=result,
        snippet=scene_snippet("bias_variance", scene, samples=fits, rng=seed),
    )


def folds(scene: Scene, seed: int, degree: int, count: int, shuffle: bool, start: int) -> Report:
    curve = overfitting.scene_curve(scene, folds=count, shuffle=shuffle, rng=seed)
    if math.isinf(curve.cv_mse.get(degree, math.inf)):
        raise InputError(
            msg("With a fold held out, too few points are left for degree {degree}.", degree=degree)
        )
    errors, sizes = curve.fold_mse[:, degree], curve.shown["fold"].value_counts()
    readings = {
        fold + 1: (
            msg("Fold {fold} of {folds}: error {error}", fold=fold + 1, folds=count, error=error(score)),
            msg("points fitted {fitted}, held out {held}", fitted=curve.n - sizes[fold], held=sizes[fold]),
        )
        for fold, score in enumerate(errors)
    }
    slider = Slider("fold", readings, start)
    answer = msg(
        "Fold {fold} has an error of {error}. The cross-validation error is {mean}: the mean of folds that "
        "range from {low} to {high}.",
        fold=slider.value,
        error=error(errors[slider.start]),
        mean=error(curve.cv_mse[degree]),
        low=error(errors.min()),
        high=error(errors.max()),
    )
    fair = msg("Every point is held out once, and predicted by a curve that never saw it.")
    unfair = msg("A common mistake: without shuffling, the folds at the ends make the model extrapolate.")
    return Report(
        title=msg("The folds of cross-validation"),
        verdict=Verdict(answer, "neutral" if shuffle else "caution", fair if shuffle else unfair),
        blocks=[Chart(msg("Drag through the folds"), partial(figures.folds, curve, scene, degree, slider))],
        method=[SIMULATED, FITTING],
        settings=[
            *wording.scene_settings(scene, seed),
            (msg("Degree"), degree),
            (msg("Folds"), count),
            (msg("Shuffle the points"), shuffle),
        ],
        result=curve,
        snippet=scene_snippet("scene_curve", scene, folds=count, shuffle=shuffle, rng=seed),
    )


def more_data(scene: Scene, seed: int, degree: int, start: int) -> Report:
    result = overfitting.learning_curve(scene, degree, rng=seed)
    new = result.errors["new"]
    slider = _slider("size", result, [msg("Points: {n}", n=n) for n in new.index], start)
    here = msg(
        "With {n} points, the error on new data is {error}.", n=slider.value, error=error(new[slider.value])
    )
    course = msg(
        "From {few} to {many} points, it goes from {first} to {last}.",
        few=new.index[0],
        many=new.index[-1],
        first=error(new.iloc[0]),
        last=error(new.iloc[-1]),
    )
    limit = msg(
        "More data removes variance. It cannot remove bias, or the error that noise causes, {floor}.",
        floor=_floor(scene),
    )
    return Report(
        title=msg("The learning curve"),
        verdict=Verdict(here, detail=sentences(course, limit)),
        blocks=[Chart(msg("Drag to add points"), partial(figures.sweep, result, scene, slider), AVERAGES)],
        method=[SIMULATED, FITTING, EXACT],
        settings=[*wording.scene_settings(scene, seed), (msg("Degree"), degree)],
        result=result,
        snippet=scene_snippet("learning_curve", scene, degree, rng=seed),
    )


def double_descent(scene: Scene, seed: int, start: int) -> Report:
    result = overfitting.double_descent(scene, rng=seed)
    new, exact = result.errors["new"], scene.points - 1
    headings = [
        msg("Degree {degree}", degree=degree)
        if degree < exact
        else msg("Degree {degree}: through every point", degree=degree)
        for degree in new.index
    ]
    peak, last, early = new[exact], new.iloc[-1], new[new.index < exact].round(12)
    if round(last, 12) < round(peak, 12):
        answer = msg(
            "The error reaches {peak} at degree {exact}, then falls again to {last}.",
            peak=error(peak),
            exact=exact,
            last=error(last),
        )
    else:
        answer = msg("With these settings the error does not fall again after degree {exact}.", exact=exact)
    detail = msg(
        "Past that degree many curves pass through every point, and a smooth one is chosen. The best simple "
        "fit, degree {best}, has an error of {error}.",
        best=early.idxmin(),
        error=error(early.min()),
    )
    slider = _slider("descent_degree", result, headings, start)
    here = msg(
        "At degree {degree}, the error on new data is {error}.",
        degree=slider.value,
        error=error(new[slider.value]),
    )
    return Report(
        title=msg("Double descent"),
        verdict=Verdict(here, detail=sentences(answer, detail)),
        blocks=[Chart(msg("Drag the degree"), partial(figures.sweep, result, scene, slider), AVERAGES)],
        method=[
            SIMULATED,
            EXACT,
            msg(
                "Where many curves pass through every point, the one with the smallest coefficients "
                "is taken. Term k is the Legendre polynomial divided by k + 1, so wigglier terms "
                "cost more. The second descent depends on that preference for smoothness."
            ),
        ],
        settings=wording.scene_settings(scene, seed),
        result=result,
        snippet=scene_snippet("double_descent", scene, rng=seed),
    )


def _floor(scene: Scene) -> Message:
    return msg("{noise}² = {squared}", noise=scene.noise, squared=error(scene.noise**2))


def _slider(setting: str, result: Sweep, headings: list[Message], start: int) -> Slider:
    readings = {
        value: (heading, msg("training error {train}, on new data {new}", train=error(train), new=error(new)))
        for heading, (value, train, new) in zip(headings, result.errors.itertuples(), strict=True)
    }
    return Slider(setting, readings, start)
