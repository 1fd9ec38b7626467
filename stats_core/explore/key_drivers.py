"""What goes with a target, in its own units, with the other drivers held fixed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import Timeline
from stats_core.explore.construction import Formula, formulas
from stats_core.explore.regression import MOST_CELLS, Regression, redundant, terms, too_large
from stats_core.explore.variables import Variable
from stats_core.inference import Floats, Rng, generator, holm
from stats_core.messages import InputError, Message, msg

SPARE_ROWS = 5


@dataclass(frozen=True, eq=False)
class KeyDrivers:
    """`effects` has a row for each number and for each label of a category but its `reference`.

    An `effect` is for one unit more of a number, and in points of probability (0.1 is 10) where the target
    is a share of the labels `counted`. `step` is a round amount by which that number commonly varies, and
    `alone` the effect with nothing held fixed. `importance` is each column's fair share of the variance
    that they explain, the largest first. `explained` is R² on held-out rows. `leaks` are the columns
    that contain the target, and `excluded` all that were left out, each with its reason.
    """

    target: str
    effects: pd.DataFrame
    importance: pd.Series
    explained: float
    typical_error: float
    n: int
    confidence: float = 0.95
    counted: tuple[Hashable, ...] = ()
    leaks: Mapping[str, Message] = field(default_factory=dict)
    excluded: Mapping[str, Message] = field(default_factory=dict)
    made_from: tuple[str, ...] = ()


def leaks(
    target: Variable, drivers: Sequence[Variable], order: Sequence[str]
) -> tuple[dict[str, Message], tuple[str, ...]]:
    """The drivers that contain the target, and those that it is itself made from. `order` is the table's."""
    found: dict[str, Message] = {}
    made_from: tuple[str, ...] = ()
    for formula in formulas(sorted([target, *drivers], key=lambda each: order.index(each.name)), target.name):
        if leak := _leak(formula, target, order):
            found.setdefault(*leak)
        elif formula.made == target.name:
            made_from = formula.parts
    return found, made_from


def _leak(formula: Formula, target: Variable, order: Sequence[str]) -> tuple[str, Message] | None:
    made, parts, how = formula
    name = target.name
    if how == "copy" and name in parts:
        return made, msg("the target under another name")
    if name in parts and how != "lookup":
        return made, msg("calculated from it")
    if made == name and how == "bands" and len(parts) == 1:
        return parts[0], msg("it fixes the target exactly")
    if made == name and how == "product":
        # A factor that stands after the product was most likely worked out from it.
        derived = [each for each in parts if order.index(each) > order.index(name)]
        if len(derived) == 1:
            return derived[0], msg("calculated from it")
    return None


def fit_drivers(
    outcome: Variable,
    drivers: Sequence[Variable],
    *,
    counted: tuple[Hashable, ...] = (),
    units: Integers | None = None,
    timeline: Timeline | None = None,
    confidence: float = 0.95,
    rng: Rng = None,
    cross_validate: bool = True,
) -> KeyDrivers:
    """Rows with a blank are left out and, of drivers that repeat each other exactly, the later."""
    target, y = outcome.name, outcome.outcome(counted)
    if not (complete := np.logical_and.reduce([each.present for each in (outcome, *drivers)])).all():
        y, drivers = y[complete], [each.take(complete) for each in drivers]
        units = None if units is None else pd.factorize(units[complete])[0]
        timeline = timeline and timeline.among(complete)
    kept, excluded = _distinct(drivers)
    if not kept or not np.ptp(y):
        raise InputError(msg("Nothing that varies is left to explain “{target}” with.", target=target))
    columns = np.column_stack([block for _, _, block in kept])
    if len(y) < columns.shape[1] + SPARE_ROWS:
        raise InputError(
            msg(
                "{n} complete rows are too few for {terms} effects. Choose fewer drivers.",
                n=len(y),
                terms=columns.shape[1],
            )
        )
    model = Regression(columns, y, units=units, timeline=timeline)
    rows, random = [], generator(rng)
    each_term = [(driver, place, block[:, 0]) for driver, places, block in kept for place in places]
    for change, (driver, place, x) in zip(np.eye(len(each_term)), each_term, strict=True):
        gap, about = model.compare(change, confidence), _about(driver, place, x, y)
        effect = dict(zip(("effect", "low", "high"), vars(gap.difference).values(), strict=True))
        rows.append({"column": driver.name, "level": None, **effect, "p_value": gap.p_value} | about)
    shares = model.shares([len(places) for _, places, _ in kept], random)
    ranked = pd.Series(shares, [driver.name for driver, _, _ in kept]).sort_values(
        ascending=False, kind="stable"
    )
    effects = pd.DataFrame(rows)
    for labels in ("level", "reference"):
        effects[labels] = pd.Series([row[labels] for row in rows], dtype=object)
    effects["p_adjusted"] = holm(effects["p_value"])
    effects = effects.iloc[np.argsort(ranked.index.get_indexer(pd.Index(effects["column"])), kind="stable")]
    misses = model.held_out(random) if cross_validate else np.array([np.nan])
    explained = 1 - float(misses @ misses / len(misses) / (model.y @ model.y / len(y)))
    error = float(np.median(np.abs(misses)))
    effects = effects.reset_index(drop=True)
    return KeyDrivers(target, effects, ranked, explained, error, len(y), confidence, counted, {}, excluded)


def _round_step(values: Floats) -> float:
    """A power of ten by which the values commonly differ, and 1 wherever that is a natural step."""
    low, high = np.quantile(values[:: len(values) // 5000 + 1], [0.1, 0.9])
    spread = float(high - low) or float(np.ptp(values))
    return 1.0 if 1 <= spread < 25 else float(10 ** np.floor(np.log10(spread / 2.5)))


def _reference(driver: Variable) -> int:
    """A yes is set against its no, and other labels against the commonest."""
    sizes = np.bincount(driver.codes, minlength=len(driver.labels))
    return 1 - driver.labels.index(driver.counted[0]) if driver.type == "yes_no" else int(sizes.argmax())


def _about(driver: Variable, place: int, x: Floats, y: Floats) -> dict[str, object]:
    if driver.is_number:
        centred = x - x.mean()
        squares = float(centred @ centred)
        alone, spread = float(centred @ (y - y.mean())) / squares, (squares / len(x)) ** 0.5
        return {"reference": None, "alone": alone, "step": _round_step(x), "spread": spread}
    reference = _reference(driver)
    level = None if repr(driver.labels) == "(0, 1)" else driver.labels[place]
    alone = float(y[driver.codes == place].mean() - y[driver.codes == reference].mean())
    return {"level": level, "reference": driver.labels[reference], "alone": alone, "step": 1.0, "spread": 1.0}


def _distinct(
    drivers: Sequence[Variable],
) -> tuple[list[tuple[Variable, list[int], Floats]], dict[str, Message]]:
    if sum(len(each.values) * max(len(each.labels), 1) for each in drivers) > MOST_CELLS:
        raise too_large()
    varying = [each for each in drivers if len(each.values) and np.ptp(each.values)]
    excluded = {each.name: msg("constant") for each in drivers if each not in varying}
    kept = [(each, *terms(each, None if each.is_number else _reference(each))) for each in varying]
    while kept and len(kept[0][2]) > sum(len(places) for _, places, _ in kept):
        if not (repeats := redundant(np.column_stack([block for _, _, block in kept]))):
            break
        ends = np.cumsum([len(places) for _, places, _ in kept])
        driver, _, _ = kept.pop(int(np.searchsorted(ends, repeats[0], side="right")))
        excluded[driver.name] = msg("repeats other drivers")
    return kept, excluded
