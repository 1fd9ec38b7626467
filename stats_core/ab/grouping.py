"""Settle which rows of a table are the test's: its experiment, its groups and its control."""

from collections.abc import Hashable

import pandas as pd

from stats_core.ab import roles
from stats_core.ab.guesses import groups
from stats_core.ab.layout import checked_labels, experiment_names, of_experiment, respelled, respellings
from stats_core.messages import InputError, msg, plural
from stats_core.roles import Guess, Understanding, as_text, baseline, probe_of


def settle_groups(found: Understanding) -> tuple[pd.DataFrame, pd.Series]:
    """The rows that count, and how many of them each group has, control first."""
    arm = found.settle(roles.ARM, lambda: groups.guess_arm(probe_of(found.table.whole.frame)))
    frame = _settle_experiment(found, arm)
    sizes = _sizes(found, frame, arm)
    if spellings := respellings(sizes.index):
        frame, sizes = respelled(frame, arm, spellings), sizes.rename(spellings).groupby(level=0).sum()
    for label, usual in spellings.items():
        found.left_out.append(msg("“{label}” is taken as “{usual}”.", label=label, usual=usual))
        if found.given.get("control") == label:
            found.given = {**found.given, "control": usual}

    def size(label: Hashable) -> object:
        return plural("{n} row", "{n} rows", n=sizes.to_dict()[label])

    skipped: tuple[Hashable, ...] = ()
    if len(sizes) > 2 or "skip_groups" in found.given:
        skipped = found.settle(
            roles.SKIP_GROUPS, groups.guess_skipped(sizes), sizes.index.tolist(), sample=size
        )
    for each in skipped:
        frame = frame[~frame[arm].isin([each])]
        found.left_out.append(msg("Left out: {rows} of “{label}”.", rows=size(each), label=as_text(each)))
    labels = checked_labels(sizes.index.drop(list(skipped)), arm)
    question = msg("Which value of “{column}” is the control?", column=arm)
    control = found.settle(
        roles.CONTROL, baseline(labels, column=arm), labels, question=question, sample=size
    )
    return frame, sizes.reindex(sorted(labels, key=lambda each: each != control))


def _settle_experiment(found: Understanding, arm: str) -> pd.DataFrame:
    table, frame = found.table, found.table.frame
    keys = groups.experiment_columns(probe_of(frame), arm)
    if keys or found.given.keys() & {"experiment", "experiment_columns"}:
        keys = found.settle(
            roles.EXPERIMENT_COLUMNS, Guess(keys, "evidence"), frame.columns.drop(arm).tolist()
        )
    if not keys:
        return frame
    seen = table.remote.counts(*keys).reset_index(drop=True) if table.remote and table.is_sample else frame
    names = experiment_names(seen, keys).unique().tolist()
    question = msg("Which “{columns}” do you want to read?", columns=" / ".join(keys))
    why = msg("The table holds several experiments or metrics. Choosing none pools them.")
    chosen = found.settle(roles.EXPERIMENT, Guess(names[0], "open", why=why), names, question=question)
    return of_experiment(frame, keys, chosen)


def _sizes(found: Understanding, frame: pd.DataFrame, arm: str) -> pd.Series:
    if not (found.table.remote and found.table.is_sample):
        return frame[arm].value_counts().head(1000).loc[lambda counts: counts > 0]
    from stats_core.engines.ab import group_sizes

    if not len(frame):
        raise InputError(msg("That experiment has too few rows to show in the sample. Filter to it first."))
    return group_sizes(found.table.remote, arm, found.get("experiment_columns", ()), found.get("experiment"))
