"""The guesses that the four views share, and their account of what is left out."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from stats_core.correlation.arrays import Integers
from stats_core.correlation.target import named_target
from stats_core.explore.codes import likely_codes
from stats_core.explore.roles import COUNTED
from stats_core.explore.variables import Variable
from stats_core.messages import InputError, msg, plural
from stats_core.roles import Guess, Understanding, positive_class
from stats_core.tables import Table

T = TypeVar("T")


def settled(value: T) -> Guess[T]:
    """A starting point for a choice that is the user's own question, and so is never asked about."""
    return Guess(value, "evidence")


def named_outcome(usable: Mapping[str, Variable]) -> str | None:
    return named_target([name for name, each in usable.items() if each.type != "category"])


def first_outcome(table: Table, usable: Mapping[str, Variable], besides: Collection[object] = ()) -> str:
    """A column named like an outcome, else a survey answer, the last number, or a yes/no."""
    rest = {name: each for name, each in usable.items() if name not in besides}
    if not rest:
        raise InputError(msg("The table has no column of numbers or answers that varies."))
    scales = [name for name, each in rest.items() if each.type == "scale"]
    codes = likely_codes(usable, rest)
    numbers = [name for name, each in rest.items() if each.is_number and name not in codes]
    flags = [name for name, each in rest.items() if is_event(table, each)]
    return last_event(table, rest) or named_outcome(rest) or [*scales, *numbers[-1:], *flags, *rest][0]


def last_event(table: Table, usable: Mapping[str, Variable]) -> str | None:
    """By custom, a yes/no in the last column is the outcome, unless it ends a run of flags."""
    events = [name for name in table.frame.columns[-2:] if name in usable and is_event(table, usable[name])]
    return events[0] if events == table.frame.columns[-1:].tolist() and events else None


def is_event(table: Table, variable: Variable) -> bool:
    """Whether it is a plain yes or no, unlike "male" and "female"."""
    return variable.type == "yes_no" and positive_class(table.whole.frame[variable.name]).settled


def settle_counted(found: Understanding, outcome: Variable) -> tuple[Hashable, ...]:
    """A yes/no and a scale have answers to count. A category does not, and is asked about."""
    if outcome.is_number:
        return ()
    if not found.given.get(COUNTED.name):  # answers that were chosen for another column leave none
        found.given = {name: value for name, value in found.given.items() if name != COUNTED.name}
    commonest = [
        outcome.labels[at] for at in np.argsort(-np.bincount(outcome.codes[outcome.present]), kind="stable")
    ]
    guess = (
        Guess(outcome.counted, "evidence")
        if outcome.counted
        else Guess(tuple(commonest[:1]), "open", tuple(commonest[1:]))
    )
    counted: tuple[Hashable, ...] = found.settle(COUNTED, guess, outcome.labels)
    if not 0 < len(counted) < len(outcome.labels):
        raise InputError(
            msg("Count some of the answers of “{column}”, but not all of them.", column=outcome.name)
        )
    note_no_answers(found, outcome)
    return counted


def note_no_answers(found: Understanding, column: Variable) -> None:
    if labels := column.no_answers:
        found.left_out.append(
            msg("In “{column}”, these count as blank: {labels}.", column=column.name, labels=labels)
        )


def complete(found: Understanding, used: Sequence[Variable], counts: Integers | None = None) -> np.ndarray:
    """The rows that have all the columns used. The others are accounted for."""
    kept: np.ndarray = np.logical_and.reduce([each.present for each in used])
    if lost := len(kept) - int(kept.sum()) if counts is None else int(counts[~kept].sum()):
        found.left_out.append(
            plural(
                "{n} row with a blank in {columns} is left out.",
                "{n} rows with a blank in {columns} are left out.",
                n=lost,
                columns=[msg("“{name}”", name=each.name) for each in used if not each.present.all()],
            )
        )
    return kept
