"""Which column holds the groups, which labels are no group, how users were split, and which test is meant."""

import math
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stats_core.ab.checks import INVALID_BELOW, split_test
from stats_core.ab.design import EVEN, MOST_VARIANTS
from stats_core.ab.guesses.metrics import depends_on, is_trait
from stats_core.ab.layout import MOST_LEVELS
from stats_core.ab.summaries import SEGMENTS
from stats_core.columns import Kind, as_floats, has_words, kind, name_words
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, as_text, direction, weigh
from stats_core.roles.baseline import CONTROL_WORDS
from stats_core.roles.groups import FILLERS, SOMETIMES_GROUPS, group_support

_EXPERIMENTS = frozenset(name_words("experiment exp test study variant metric kpi measure goal"))
_CONTRASTS = name_words("vs difference lift uplift")
_OUTSIDERS = (*name_words("not excluded unassigned unknown ineligible multiple"), *_CONTRASTS)
# A figure that no other row shares is a result, however few the rows.
_FIGURE = re.compile(r"\W*\d*[.,]\d+\W*x?|\d{3,}")
_STRAY_BELOW = 1 / 8
# Groups closer in size than this were meant to be even, and a gap between them is a fault.
_UNEVEN_FROM = 1.4
_LIKELY_PLANNED_FROM = 2


def guess_arm(probe: pd.DataFrame) -> Guess[str]:
    """A column is settled as the groups if its name and labels best support it, or no other could be them."""
    counted = {
        name: probe[name].value_counts().loc[lambda counts: counts > 0]
        for name in probe.columns.tolist()
        if kind(probe[name]) is not Kind.TIME and probe[name].head(100).nunique() <= MOST_LEVELS
    }
    sizes = {name: each for name, each in counted.items() if _could_be_groups(each)}
    if not sizes:
        raise InputError(
            msg(
                "No column names the groups of a test. One is needed with 2 to {most} different values, "
                "such as “control” and “treatment”.",
                most=MOST_VARIANTS + 1,
            )
        )
    support = {name: group_support(name, each.index.tolist()) for name, each in sizes.items()}
    even = {name: split_test(each).p_value > INVALID_BELOW for name, each in sizes.items()}
    texts = [name for name in sizes if kind(probe[name]) is Kind.TEXT]
    likely = [name for name in sizes if not _says_otherwise(probe[name])]
    best, *rest = sorted(
        sizes,
        key=lambda name: (
            -support[name],
            name not in likely,
            not even[name],
            name not in texts,
            -sizes[name].min(),
        ),
    )
    if support[best]:
        # A vague name does not outweigh other labels that split the rows evenly.
        vague = [name for name in likely if name in texts and even[name]] if support[best] == 1 else []
        rivals = [name for name in rest if support[name] == support[best] or name in vague]
        rivals = [name for name in rivals if not _same_groups(probe[best], probe[name])]
        return weigh([best, *rivals], rest)
    # Whether an e-mail was opened is no rival of whether it was sent.
    rivals = [name for name in rest if name in likely]
    rivals = [name for name in rivals if even[name] or not (even[best] and depends_on(probe, name, best))]
    names_rows = [name for name in texts if sizes[name].sum() == sizes[name].size == len(probe)]
    alone = not rivals or len(probe.columns) == 2 or names_rows[:1] == [best]
    return weigh([best] if alone and best in likely and (best in texts or even[best]) else [], [best, *rest])


def _could_be_groups(sizes: pd.Series) -> bool:
    figures = sizes.max() == 1 and all(_FIGURE.fullmatch(str(label)) for label in sizes.index)
    return not figures and 2 <= len(sizes) - len(strays(sizes)) <= MOST_VARIANTS + 1


def _says_otherwise(column: pd.Series) -> bool:
    """Whether a column holds fractions, or is named as a result or as a trait of the users."""
    name = str(column.name)
    is_named_trait = (has_words(name, *SEGMENTS) or is_trait(name)) and not has_words(name, *SOMETIMES_GROUPS)
    fractions = kind(column) is not Kind.TEXT and (as_floats(column) % 1 > 0).any()
    return bool(is_named_trait or fractions or direction(name).settled)


def _same_groups(first: pd.Series, second: pd.Series) -> bool:
    """Whether one column only restates the other, as the page shown restates the group."""
    table = pd.crosstab(first.to_numpy(), second.to_numpy()).to_numpy()
    return table.shape[0] >= table.shape[1] > 0 and bool(table.max(axis=1).sum() >= 0.97 * table.sum())


def strays(sizes: pd.Series) -> tuple[Hashable, ...]:
    """Labels that may be no group: far rarer than the two largest, or worded like "not included"."""
    if len(sizes) < 3:
        return ()
    few = _STRAY_BELOW * sizes.nlargest(2).min()
    odd = [label for label, size in sizes.items() if size < few or has_words(as_text(label), *_OUTSIDERS)]
    odd = [label for label in odd if as_text(label).lower() not in CONTROL_WORDS]
    return tuple(odd) if len(sizes) - len(odd) > 1 else ()


def guess_skipped(sizes: pd.Series) -> Guess[Any]:
    """Strays are asked about, except a summary's row such as "B vs A", which is no group of users."""
    rare = strays(sizes)
    sure = all(sizes.max() == 1 and has_words(as_text(label), *_CONTRASTS) for label in rare)
    return Guess(rare, "evidence" if sure else "open", rare)


def guess_split(users: Sequence[float]) -> Guess[str] | None:
    """Groups of very different sizes may have been planned so. The roundest split that fits is offered."""
    far_apart = 0 < _UNEVEN_FROM * min(users) <= max(users)
    if not far_apart or split_test(users).p_value >= INVALID_BELOW:
        return None
    weights = _roundest_split(np.array(users, float))
    answers = [EVEN, "/".join(f"{each:g}" for each in weights)]
    why = msg(
        "The groups have {users} users. If they were meant to be even, some went missing.",
        users=[int(each) for each in users],
    )
    return weigh(
        [], answers[::-1] if weights.max() >= _LIKELY_PLANNED_FROM * weights.min() else answers, why=why
    )


def _roundest_split(users: Floats) -> Floats:
    """In tens of percent, in fives, or as a ratio such as 2/1/1, if chance could give these users from it."""
    percents, ratio = 100 * users / users.sum(), (users / users.min()).round()
    rounded: list[Floats] = [np.round(percents / step) * step for step in (10, 5)]
    for weights in [*rounded, ratio] if ratio.max() <= 5 else rounded:
        if weights.all() and split_test(users, weights).p_value >= INVALID_BELOW:
            return weights
    exact: Floats = percents.round(max(-math.floor(math.log10(percents.min())), 0))
    return exact


def guess_traffic(totals: Sequence[float]) -> Guess[str] | None:
    """Without users, totals that are far apart may only show that one group had more of the traffic."""
    if not (min(totals) > 0 and (guess := guess_split([10_000 * each / sum(totals) for each in totals]))):
        return None
    return replace(guess, why=msg("The totals are far apart, and the table counts no users."))


def experiment_columns(probe: pd.DataFrame, arm: str) -> tuple[str, ...]:
    """Columns such as "experiment_id" and "metric", each of whose values holds a whole test."""
    names = [
        name
        for name in probe.columns.tolist()
        if name != arm
        and (words := set(name_words(name))) & _EXPERIMENTS
        and words <= _EXPERIMENTS | FILLERS | {"ab"}
        if kind(probe[name]) is Kind.TEXT or has_words(name, "id", "experiment", "test", "study", "variant")
    ]
    groups = {name: probe.groupby(name)[arm].nunique() for name in names}
    return tuple(name for name, each in groups.items() if len(each) > 1 and (each > 1).mean() > 0.8)
