"""Which column of an experiment's table is which, and which of its rows count."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from stats_core.ab.design import EVEN, MOST_VARIANTS
from stats_core.columns import require_columns
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import as_text, natural_order

MOST_METRICS = 30
MOST_SEGMENTS = 6
MOST_LEVELS = 12


@dataclass(frozen=True, kw_only=True)
class ExperimentLayout:
    """The settled roles that the pass over the rows needs. `roles.py` describes each.

    Each of `others` is a column or a pair `(column, per)`. Where `summed_as` and `running_totals` are `None`,
    the values decide. `summed_as` without `users` means that each group has one figure for each day, and
    only then does the `split` matter here.
    """

    arm: str
    control: Hashable
    metric: str
    others: tuple[str | tuple[str, str], ...] = ()
    positive: Hashable = None
    per: str | None = None
    before: str | None = None
    unit: str | None = None
    repeats: str = "total"
    day: str | None = None
    segments: tuple[str, ...] = ()
    users: str | None = None
    summed_as: str | None = None
    squares: str | None = None
    sd: str | None = None
    running_totals: bool | None = None
    blanks_as_zero: bool = False
    skip_groups: tuple[Hashable, ...] = ()
    experiment_columns: tuple[str, ...] = ()
    experiment: str | None = None
    split: str = EVEN

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "ExperimentLayout":
        """From the keywords of `analyze`. A guardrail is one of the other metrics, named there or not."""
        known = {each.name: arguments[each.name] for each in fields(cls) if each.name in arguments}
        others = [each if isinstance(each, str) else tuple(each) for each in known.get("others", ())]
        named = {each if isinstance(each, str) else " / ".join(each) for each in others}
        guardrails = [*arguments.get("must_not_fall", ()), *arguments.get("must_not_rise", ())]
        known["others"] = (*others, *(name for name in guardrails if name not in named))
        if known.get("users") or not known.get("summed_as"):
            known.pop("split", None)  # so that another split needs no new pass over the rows
        return cls(**known)

    @property
    def metrics(self) -> list[tuple[str, str | None]]:
        """Each metric's column and denominator, the primary one first."""
        others = [(each, None) if isinstance(each, str) else tuple(each) for each in self.others]
        return list(dict.fromkeys([(self.metric, self.per), *((pair[0], pair[1]) for pair in others)]))

    @property
    def is_summary(self) -> bool:
        return bool(self.users or self.summed_as)

    @property
    def keys(self) -> list[str]:
        """The columns that say whom a row is about."""
        return [self.arm, *filter(None, [self.day]), *self.segments]

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0, values) if self.blanks_as_zero else values

    def rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of the chosen experiment and groups, with an outcome in words as 1 and 0."""
        self.check(frame)
        frame = of_experiment(frame, self.experiment_columns, self.experiment)
        if self.skip_groups:
            skipped = set(map(plain_label, self.skip_groups))
            labels = [each for each in frame[self.arm].dropna().unique() if plain_label(each) in skipped]
            frame = frame[~frame[self.arm].isin(labels)]
        return frame if self.positive is None else as_yes_no(frame, self.metric, self.positive)

    def check(self, frame: pd.DataFrame) -> None:
        if len(self.metrics) > MOST_METRICS or len(self.segments) > MOST_SEGMENTS:
            limits = {"metrics": MOST_METRICS, "segments": MOST_SEGMENTS}
            raise InputError(
                msg("A readout takes up to {metrics} metrics and {segments} segment columns.", **limits)
            )
        measures = [name for pair in self.metrics for name in pair]
        others = [self.before, self.unit, self.day, self.users, self.squares, self.sd, *self.segments]
        require_columns(frame, self.arm, *measures, *others, *self.experiment_columns)
        if self.arm in (*measures, *others):
            raise two_roles(self.arm)
        if self.metric in (self.before, self.per, self.unit, self.users):
            raise two_roles(self.metric)
        if self.is_summary and (self.before or any(per for _, per in self.metrics)):
            raise InputError(
                msg("Ratios and pre-period columns need one row for each user, not summary rows.")
            )


def two_roles(column: str) -> InputError:
    return InputError(msg("“{column}” is chosen for two roles, and can have only one.", column=column))


def experiment_names(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Each row's experiment, such as "checkout / revenue" where two columns tell them apart."""
    codes = frame.groupby(list(columns), sort=False, dropna=False).ngroup()
    first = frame.loc[~codes.duplicated(), list(columns)].itertuples(index=False)
    return codes.map({at: " / ".join(map(as_text, row)) for at, row in enumerate(first)})


def of_experiment(frame: pd.DataFrame, columns: Sequence[str], experiment: str | None) -> pd.DataFrame:
    if not columns or experiment is None:
        return frame
    return frame[experiment_names(frame, columns) == as_text(experiment)].drop(columns=list(columns))


def as_yes_no(frame: pd.DataFrame, column: str, positive: Hashable) -> pd.DataFrame:
    is_yes = frame[column] == positive
    if not is_yes.any():
        raise InputError(msg("“{column}” is never “{value}”.", column=column, value=as_text(positive)))
    return frame.assign(**{column: is_yes.astype(float).where(frame[column].notna())})


def respellings(labels: pd.Index) -> dict[str, str]:
    """Labels that differ from another only in capitals or spaces, each with the one that it is taken for."""
    first: dict[str, str] = {}
    texts = [label for label in labels if isinstance(label, str)]
    texts.sort(key=lambda text: (len(text), not text.istitle(), text))
    taken = {text: first.setdefault(plain_label(text), text) for text in texts}
    return {text: usual for text, usual in taken.items() if text != usual}


def plain_label(label: Hashable) -> str:
    return " ".join(as_text(label).casefold().split())


def respelled(frame: pd.DataFrame, arm: str, spellings: Mapping[str, str]) -> pd.DataFrame:
    return frame.assign(**{arm: frame[arm].astype("str").replace(dict(spellings))}) if spellings else frame


def checked_labels(distinct: pd.Index, arm: str) -> list[Hashable]:
    """The groups, in alphabetical order."""
    if not 2 <= len(distinct) <= MOST_VARIANTS + 1:
        raise InputError(
            msg(
                "A test needs 2 to {most} groups, but “{column}” has {count}.",
                most=MOST_VARIANTS + 1,
                column=arm,
                count=len(distinct),
            )
        )
    # Whole numbers are floats in a column that has blanks.
    return sorted(distinct.to_series().convert_dtypes().tolist(), key=natural_order)
