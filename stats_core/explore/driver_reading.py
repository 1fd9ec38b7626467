"""Key drivers, from a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stats_core.correlation.arrays import sample_rows
from stats_core.correlation.inputs import TOO_MANY_LABELS, Timeline
from stats_core.correlation.roles import leave_out_each
from stats_core.explore import guesses, layout, roles
from stats_core.explore.codes import likely_codes
from stats_core.explore.construction import formulas
from stats_core.explore.guesses import settled
from stats_core.explore.key_drivers import KeyDrivers, fit_drivers, leaks
from stats_core.explore.regression import MOST_CELLS
from stats_core.explore.screen import Screen, screen
from stats_core.explore.variables import Variable, variable, variables
from stats_core.inference import Rng
from stats_core.messages import InputError, Message, msg
from stats_core.roles import Understanding, settle_missing
from stats_core.tables import Table

MOST_DRIVERS = 20
MOST_CANDIDATES = 150
_NEAR_REPEAT = 0.94
_MOST_BLANK = 0.3
_MOST_LABELS = 30
_SCREEN_ROWS = 5000


class DriversReading(Understanding):
    """With the columns that the answers select."""

    target: Variable
    drivers: list[Variable]
    timeline: Timeline | None
    leaks: dict[str, Message]
    made_from: tuple[str, ...]


def drivers(
    frame: Table | pd.DataFrame,
    *,
    target: str,
    using: Sequence[str] | None = None,
    confidence: float = 0.95,
    rng: Rng = None,
    **given: Any,
) -> KeyDrivers:
    """Measure how the column `target` goes with each column of `using`, the others held fixed.

    Left out, `using` is every column that can serve and does not nearly repeat another. One that contains the
    target is never used. `counted` lists the answers of the target that count as yes, `unit` names the column
    of people with several rows, `time` the one that orders the rows, `categories` the drivers whose
    numbers are labels, and `missing` the codes for a blank.
    """
    found = understand_drivers(frame, target=target, **given, **({} if using is None else {"using": using}))
    return drivers_result(found, confidence, rng)


def drivers_result(found: Understanding, confidence: float = 0.95, rng: Rng = None) -> KeyDrivers:
    assert isinstance(found, DriversReading)
    found.require()
    result = fit_drivers(
        found.target,
        found.drivers,
        counted=found.get("counted", ()),
        units=layout.unit_codes(found.table.frame, found["unit"]),
        timeline=found.timeline,
        confidence=confidence,
        rng=rng,
    )
    return replace(result, leaks=found.leaks, made_from=found.made_from)


def understand_drivers(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `drivers`."""
    found = DriversReading(roles.DRIVERS_ROLES, data, given)
    table, names = found.table, found.table.frame.columns.tolist()
    usable, unusable = ({}, {}) if given.keys() >= {"target", "using"} else variables(table)
    name = found.settle(roles.TARGET, lambda: settled(guesses.first_outcome(table, usable)))
    others = [each for each in names if each != name]
    found.timeline, time = layout.settle_order(found, [name]), found["time"]
    candidates = [each for each in usable.values() if each.name != name][:MOST_CANDIDATES]
    unchosen = [] if "using" in given else [each.name for each in candidates if each.name != time]
    labels = found.settle(roles.CATEGORIES, lambda: settled(likely_codes(usable, unchosen)), others)

    def as_read(columns: list[Variable], leaking: Collection[str]) -> list[Variable]:
        return [
            each.as_labels() if each.name in labels else each for each in columns if each.name not in leaking
        ]

    def guess() -> tuple[str, ...]:
        target = variable(table, name)
        leaking, inputs = leaks(target, candidates, names)
        rest = as_read(candidates, [*leaking, *inputs])
        chosen, dropped = _usual_drivers(target, rest or as_read(candidates, leaking))
        dropped |= dict.fromkeys(inputs if rest else (), msg("the target is calculated from them"))
        leave_out_each(found, unusable | dropped, name, time)
        return (*chosen, *leaking)

    using = found.settle(roles.USING, lambda: settled(guess()), others)
    found.settle(roles.UNIT, lambda: layout.unit_guess(table, [name, *using]), others)
    settle_missing(found, [name, *using])
    found.target = variable(found.table, name)
    guesses.settle_counted(found, found.target)
    chosen = [variable(found.table, each) for each in using]
    found.leaks, found.made_from = leaks(found.target, chosen, names)
    found.drivers = as_read(chosen, found.leaks)
    if not found.drivers:
        raise InputError(
            msg("Choose at least one driver that is not “{target}” itself in another form.", target=name)
        )
    guesses.complete(found, [found.target, *found.drivers])
    return found


def _usual_drivers(target: Variable, candidates: list[Variable]) -> tuple[list[str], dict[str, Message]]:
    """Those that leave enough complete rows, with one of each set of near-repeats."""
    dropped = _costly(target, candidates)
    candidates = [each for each in candidates if each.name not in dropped]
    by_name = {each.name: each for each in candidates}
    dropped |= {
        each.made: msg("repeats other drivers") for each in formulas(candidates) if each.how != "lookup"
    }
    # By rank, so that a few mistyped values cannot hide that two columns are the same.
    rows = sample_rows(len(target.values), _SCREEN_ROWS)
    sample = [each.take(rows) for each in (target, *candidates) if each.name not in dropped]
    found = screen(
        [replace(each, values=each.ranks) if each.is_number else each for each in sample], _SCREEN_ROWS
    )
    rest = [name for name in by_name if name not in dropped]
    strength = {name: found.strength(name, target.name) for name in rest}
    chosen: list[str] = []
    for best in sorted(rest, key=strength.__getitem__, reverse=True):
        # Of near-repeats only one stays: the first in the table that is about as strong.
        twins = [name for name in rest if found.strength(name, best) > _NEAR_REPEAT]
        if set(twins).isdisjoint(chosen):
            chosen.append(next(name for name in twins if strength[name] >= 0.95 * strength[best]))
    dropped |= {name: msg("repeats other drivers") for name in rest if name not in chosen}
    within = _within_room(chosen, by_name, found, target)
    dropped |= {name: msg("too many columns for one model") for name in chosen if name not in within}
    return [name for name in rest if name in within], dropped


def _costly(target: Variable, candidates: Sequence[Variable]) -> dict[str, Message]:
    dropped, kept = {}, target.present
    for each in sorted(candidates, key=lambda each: -int(each.present.sum())):
        if len(each.labels) > _MOST_LABELS:
            dropped[each.name] = TOO_MANY_LABELS
        elif (kept & each.present).sum() < (1 - _MOST_BLANK) * target.present.sum():
            dropped[each.name] = msg("too many blanks")
        else:
            kept = kept & each.present
    return dropped


def _within_room(
    chosen: list[str], by_name: Mapping[str, Variable], found: Screen, target: Variable
) -> list[str]:
    """If not all fit, the clearly related come first. Taking the luckiest would invent effects."""
    rows = int(target.present.sum())
    links = [link for link in found.links if target.name in link[:2] and link.p_value * len(chosen) < 0.05]
    clear = [name for name in chosen if any(name in link[:2] for link in links)]
    ordered = clear + [name for name in by_name if name in chosen and name not in clear]
    sizes = np.cumsum([max(len(by_name[name].labels), 1) for name in ordered])
    room = min(max(rows / 3, 1), MOST_CELLS / rows)
    return ordered[: max(min(int((sizes <= room).sum()), MOST_DRIVERS), 1)]
