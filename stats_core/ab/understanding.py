"""Settle each role of an A/B readout from a table, or leave it as a question."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from stats_core.ab import roles
from stats_core.ab.daily import FEWEST_DAYS
from stats_core.ab.design import EVEN
from stats_core.ab.experiment import gather
from stats_core.ab.guesses import groups, metrics, rows
from stats_core.ab.layout import Layout, as_yes_no, checked_labels, experiment_names, of_experiment
from stats_core.ab.metrics import MetricKind
from stats_core.ab.running import are_running_totals
from stats_core.ab.summaries import companions, is_average, summed_as, sums_of, tallied, with_all_users
from stats_core.columns import Kind, as_floats, kind, numeric_columns
from stats_core.inference import critical_value
from stats_core.messages import InputError, Number, msg, plural, sentences
from stats_core.roles import (
    GOAL,
    Guess,
    Measurement,
    Understanding,
    UnfitAnswer,
    as_text,
    baseline,
    direction,
    identifiers,
    positive_class,
    settle_missing,
)
from stats_core.tables import Table

_MOST_OTHERS = 5
_NONE: Guess[Any] = Guess(None, "evidence")
_NO_COLUMNS: Guess[tuple[str, ...]] = Guess((), "evidence")


def understand(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """How a table is read as an A/B test, and what it leaves open. `given` takes the options of `analyze`."""
    found = Understanding(roles.ROLES, data, given)
    reader = _Reader(found)
    try:
        reader.settle_groups()
        reader.settle_rows()
        reader.settle_metrics()
        reader.settle_the_rest()
    except InputError as error:
        # What went wrong may follow from a guess, so the questions come first.
        if type(error) is not InputError or not found.questions:
            raise
    for role in () if found.questions else roles.ROLES:
        if given.get(role.name) and role.name not in found.answers and not role.of_file:
            raise UnfitAnswer(msg("{role}: this does not apply to the table.", role=role.label), role.name)
    found.measure = partial(_measure, found)
    return found


def guess_layout(data: Table | pd.DataFrame, arm: str | None = None) -> Layout:
    """The likeliest reading of a table, for `gather`, with no question asked. `arm` is a column."""
    found = understand(data, **({} if arm is None else {"arm": arm}))
    if "metric" not in found.answers:
        found.require()
    return Layout.of(found.arguments)


def suits(data: Table | pd.DataFrame) -> bool:
    """Whether a table looks like an experiment. Only a few thousand of its rows are read."""
    probe = rows.probe_of(data.frame if isinstance(data, Table) else data)
    try:
        return groups.guess_arm(probe).settled and len(probe.columns) > 1
    except InputError:
        return False


class _Reader:
    """Narrows `frame` to the rows that count as the roles are settled, in order."""

    def __init__(self, found: Understanding) -> None:
        self.found, self.frame = found, found.table.frame
        self.arm = found.settle(roles.ARM, lambda: groups.guess_arm(rows.probe_of(found.table.whole.frame)))
        self.columns = [name for name in self.frame.columns.tolist() if name != self.arm]
        self.labels: list[Hashable] = []
        self.numbers: list[str] = []
        self.summary = False

    def settle_groups(self) -> None:
        found, arm = self.found, self.arm
        keys = groups.experiment_columns(rows.probe_of(self.frame), arm)
        if keys or found.given.keys() & {"experiment", "experiment_columns"}:
            keys = found.settle(roles.EXPERIMENT_COLUMNS, Guess(keys, "evidence"), self.columns)
        if keys:
            names = experiment_names(self.frame, keys).unique().tolist()
            question = msg("Which “{columns}” do you want to read?", columns=" / ".join(keys))
            why = msg("The table holds several experiments or metrics. Choosing none pools them.")
            chosen = found.settle(
                roles.EXPERIMENT, Guess(names[0], "open", why=why), names, question=question
            )
            self.frame = of_experiment(self.frame, keys, chosen)
            self.columns = [name for name in self.columns if name in self.frame]
        sizes = self.frame[arm].value_counts().head(1000).loc[lambda counts: counts > 0]
        rare = groups.strays(sizes)

        def size(label: Hashable) -> object:
            return plural("{n} row", "{n} rows", n=sizes.to_dict()[label])

        if len(sizes) > 2 or "skip_groups" in found.given:
            guess: Guess[tuple[Any, ...]] = Guess(rare, "open" if rare else "evidence", rare)
            if skipped := found.settle(roles.SKIP_GROUPS, guess, sizes.index.tolist(), sample=size):
                self.frame = self.frame[~self.frame[arm].isin(skipped)]
                found.left_out += [
                    msg("Left out: {rows} of “{label}”.", rows=size(each), label=as_text(each))
                    for each in skipped
                ]
        self.labels = checked_labels(sizes.index.drop(list(found.get("skip_groups", ()))), arm)
        found.settle(roles.CONTROL, lambda: baseline(self.labels, column=arm), self.labels, sample=size)

    def settle_rows(self) -> None:
        found, arm, probe = self.found, self.arm, rows.probe_of(self.frame)
        ids = identifiers(found.table)
        numbers = [name for name in numeric_columns(probe, yes_no=True) if name != arm]
        self.numbers = [
            name for name in numbers if name not in ids and self.frame[name].first_valid_index() is not None
        ]
        counted = found.given.get("users")
        has_ids = found.given.get("unit") or rows.user_column(found.table, probe)
        self.summary = bool(counted) or (not has_ids and rows.is_summary(self.frame, arm))
        guess = _NONE if has_ids else partial(rows.guess_users, self.frame, arm, self.numbers, self.summary)
        if found.settle(roles.USERS, guess, numbers):
            self.summary = True
        elif self.frame[arm].count() == len(self.labels):
            raise InputError(
                msg("A rate or an average alone cannot be tested. Add each group’s number of users.")
            )
        else:
            found.settle(
                roles.UNIT,
                _NONE if self.summary else partial(rows.guess_unit, found.table, self.frame, arm),
                self.columns,
            )
        taken = [arm, *filter(None, [found.get("unit"), found["users"], found.given.get("metric")])]
        day = found.settle(
            roles.DAY,
            lambda: Guess(rows.guess_day(found.table, probe, taken, self.summary), "evidence"),
            self.columns,
        )
        self.numbers = [name for name in self.numbers if name not in (day, found.get("unit"), found["users"])]

    def settle_metrics(self) -> None:
        found, arm, users, probe = self.found, self.arm, self.found["users"], rows.probe_of(self.frame)
        keys = [arm, *filter(None, [found["day"]])]
        results = metrics.summary_metrics(self.frame, self.numbers, users, keys) if users else self.numbers
        twins = {metrics.earlier_twin(name, results) for name in results if metrics.is_outcome(name)}
        results = [name for name in results if name not in twins]
        worded = [name for name in metrics.in_words(probe, arm) if name != found["day"]]
        usable = [
            name
            for name in numeric_columns(probe, yes_no=True)
            if name not in (arm, users, found.get("unit"))
        ]
        candidates = [*results, *(worded if not (users and results) else ())]
        if users:
            candidates = [
                name for name in candidates if not rows.is_earlier_step(probe, name, users)
            ] or candidates
        metric = found.settle(
            roles.METRIC, partial(metrics.guess_metric, probe, candidates, arm, self.summary), usable + worded
        )
        if kind(probe[metric]) is Kind.TEXT:
            column = self.frame[metric]
            positive = found.settle(
                roles.POSITIVE, partial(positive_class, column), column.dropna().unique().tolist()
            )
            self.frame = as_yes_no(self.frame, metric, positive)
        rest = [name for name in usable if name != metric]
        if users or (self.summary and found["day"] and self.frame[found["day"]].nunique() >= FEWEST_DAYS):
            self._settle_sums(metric, rest)
        else:
            self._settle_per_user(metric, rest)
        results = [
            name
            for name in results
            if name
            not in (metric, found.get("before"), found.get("per"), found.get("sd"), found.get("squares"))
        ]
        found.settle(roles.OTHERS, lambda: Guess(self._others(probe, results), "evidence"), usable)
        falls = found.settle(roles.MUST_NOT_FALL, _NO_COLUMNS, rest)
        found.settle(roles.MUST_NOT_RISE, _NO_COLUMNS, [name for name in rest if name not in falls])
        used = [name for name, _ in Layout.of(found.arguments).metrics]
        found.leave_out([name for name in results if name not in used], msg("not chosen as metrics"))

    def settle_the_rest(self) -> None:
        found, arm, metric = self.found, self.arm, self.found["metric"]
        besides = [metric, found["day"], found.get("unit")]
        segments = metrics.segment_columns(rows.probe_of(self.frame), arm, besides)
        found.settle(roles.SEGMENTS, Guess(segments, "evidence"), self.columns)
        deciding = [metric, *found["must_not_fall"], *found["must_not_rise"]]
        layout = Layout.of(found.arguments)
        if not self.summary:
            settle_missing(found, [name for pair in layout.metrics for name in pair])
        if "blanks_as_zero" in found.given or any(self.frame[name].hasnans for name, _ in layout.metrics):
            guess = (
                Guess(False, "evidence")
                if self.summary
                else partial(metrics.guess_blanks, self.frame, arm, deciding)
            )
            found.settle(roles.BLANKS_AS_ZERO, guess)
        if layout.users:
            found.settle(roles.RUNNING_TOTALS, self._running_totals)
        self._settle_split(layout)
        # "Bounced" among the outcomes says more than a heading such as "result".
        named = [
            name
            for name in (found.get("positive"), metric)
            if isinstance(name, str) and direction(name).settled
        ]
        question = msg("For “{metric}”, is higher or lower better?", metric=metric)
        found.settle(
            GOAL, partial(direction, [*named, metric][0], self.frame[metric].head(100_000)), question=question
        )

    def _settle_per_user(self, metric: str, rest: Sequence[str]) -> None:
        found = self.found
        if unit := found["unit"]:
            repeats = (
                None if "repeats" in found.given else rows.guess_repeats(self.frame, self.arm, unit, metric)
            )
            if repeats or "repeats" in found.given:
                found.settle(roles.REPEATS, repeats or _NONE)
        found.settle(roles.PER, _NONE, rest)
        found.settle(roles.BEFORE, Guess(metrics.earlier_twin(metric, rest), "evidence"), rest)

    def _settle_sums(self, metric: str, rest: Sequence[str]) -> None:
        found, users, day = self.found, self.found["users"], self.found["day"]
        if not users:
            found.settle(
                roles.SUMMED_AS,
                Guess("mean" if is_average(metric) else "amount", "evidence"),
                ("amount", "mean"),
            )
            return
        if metric in tallied(self.frame, users, [self.arm, *filter(None, [day])]):
            return
        frame = with_all_users(self.frame, users)
        partners = companions(frame, users)[metric]
        squares = found.settle(roles.SQUARES, Guess(partners.squares, "evidence"), rest)
        sd = found.settle(roles.SD, Guess(partners.sd, "evidence"), rest)
        table, everyone = replace(found.table, frame=frame), as_floats(frame[partners.users])
        guess = summed_as(table, metric, everyone, partners._replace(squares=squares, sd=sd))
        if (
            guess.value == "count"
            and day
            and metrics.overdispersed(frame, self.arm, day, metric, partners.users)
        ):
            guess = Guess("amount", "evidence")
        found.settle(roles.SUMMED_AS, guess, question=msg("What does “{metric}” hold?", metric=metric))

    def _others(self, probe: pd.DataFrame, results: Sequence[str]) -> tuple[str, ...]:
        found, order = self.found, probe.columns.tolist()
        names = [
            name
            for name in results
            if metrics.is_result(probe, name)
            and (
                metrics.is_outcome(name) or order.index(name) > order.index(self.arm) or order[-1] == self.arm
            )
        ]
        if (users := found["users"]) and names:
            frame = with_all_users(self.frame, users)
            table, partners = replace(found.table, frame=frame), companions(frame, users)
            names = [
                name
                for name in names
                if summed_as(table, name, as_floats(frame[users]), partners[name]).settled
            ]
            if not found["day"] or self.frame[found["day"]].nunique() < FEWEST_DAYS:
                sums = sums_of(
                    replace(table, frame=self.frame), replace(Layout.of(found.arguments), others=tuple(names))
                )
                names = [name for name in names if sums[name].squares is not None]
        likeliest = metrics.by_likelihood(probe, names, self.arm)[:_MOST_OTHERS]
        return tuple(name for name in names if name in likeliest)

    def _running_totals(self) -> Guess[bool]:
        running = are_running_totals(self.found.table, Layout.of(self.found.arguments))
        return Guess(running is not False, "open" if running is None else "evidence")

    def _settle_split(self, layout: Layout) -> None:
        found = self.found
        if "split" in found.given:
            found.settle(roles.SPLIT, _NONE, list(dict.fromkeys([EVEN, found.given["split"]])))
            return
        order = sorted(self.labels, key=lambda label: label != layout.control)
        if layout.users:
            sizes = with_all_users(self.frame, layout.users).groupby(self.arm)[layout.users].sum()
        else:
            sizes = self.frame[self.arm].value_counts()
            if layout.unit and groups.guess_split(sizes.reindex(order).tolist()):
                sizes = self.frame.groupby(self.arm)[layout.unit].nunique()
        if (layout.users or not layout.is_summary) and (
            guess := groups.guess_split(sizes.reindex(order).tolist())
        ):
            found.settle(roles.SPLIT, guess, (guess.value, *guess.rivals))


def _measure(found: Understanding) -> Measurement | None:
    """The primary metric's change, with no word on whether it is good."""
    try:
        experiment = gather(found.table, replace(Layout.of(found.arguments), others=(), segments=()))
    except InputError:
        return None
    (control, *variants), metric = experiment.groups, experiment.metrics[0]
    z = critical_value(1 - 0.05 / len(variants))
    lifts = {label: each.at(z) for label, each in zip(variants, metric.contrasts, strict=True) if each}
    lines = []
    for label, lift in lifts.items():
        gap = lift.difference.scaled(100 if metric.kind is MetricKind.RATE else 1)
        value, low, high = (
            Number(each, "+,.0f" if abs(each) > 999 else "+.3g") for each in vars(gap).values()
        )
        lines.append(
            msg(
                "“{variant}” differs from “{control}” in “{metric}” by {change} ({low} to {high}).",
                variant=as_text(label),
                control=as_text(control),
                metric=metric.name,
                change=msg("{value} points", value=value) if metric.kind is MetricKind.RATE else value,
                low=low,
                high=high,
            )
        )
    return Measurement({"comparisons": lifts}, sentences(*lines)) if lines else None
