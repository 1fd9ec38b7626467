"""Settle each role of an A/B readout from a table, or leave it as a question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from stats_core.ab import roles
from stats_core.ab.analysis import judge
from stats_core.ab.design import EVEN
from stats_core.ab.experiment import gather
from stats_core.ab.grouping import settle_groups
from stats_core.ab.guesses import groups, metrics, rows
from stats_core.ab.layout import ExperimentLayout, as_yes_no
from stats_core.ab.metrics import MetricKind
from stats_core.ab.running import are_running_totals
from stats_core.ab.summaries import Companions, Summary, is_average
from stats_core.ab.summed import FEWEST_DAYS
from stats_core.columns import Kind, kind, numeric_columns
from stats_core.engines.summary_rows import SETTINGS, settings_of
from stats_core.messages import InputError, Number, msg, sentences
from stats_core.roles import (
    GOAL,
    Guess,
    Measurement,
    Understanding,
    UnfitAnswer,
    as_table,
    as_text,
    direction,
    identifiers,
    positive_class,
    probe_of,
    settle_missing,
    weigh,
)
from stats_core.roles.groups import group_support
from stats_core.tables import Table

_MOST_OTHERS = 5
_NONE: Guess[Any] = Guess(None, "evidence")
_NO_COLUMNS: Guess[tuple[str, ...]] = Guess((), "evidence")


def understand(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """How a table is read as an A/B test, and what it leaves open. `given` takes the options of `analyze`."""
    found = Understanding(roles.ROLES, data, given)
    if settings := settings_of(found.table.whole.frame):
        return _as_queried(found, settings["roles"])
    found.reads_all_rows = True
    try:
        reader = _Reader(found)
        reader.settle_rows()
        reader.settle_metric()
        reader.settle_other_columns()
        reader.settle_meaning()
    except InputError as error:
        # What went wrong may follow from a guess, so the questions come first. No control would mend it.
        if type(error) is not InputError or all(each.role is roles.CONTROL for each in found.questions):
            raise
    for role in () if found.questions else roles.ROLES:
        if given.get(role.name) and role.name not in found.answers and not role.of_file:
            raise UnfitAnswer(msg("{role}: this does not apply to the table.", role=role.label), role.name)
    found.measure = partial(_measure, found)
    return found


def guess_layout(frame: Table | pd.DataFrame, arm: str | None = None) -> ExperimentLayout:
    """The likeliest reading of a table, for `gather`, with no question asked. `arm` is a column."""
    found = understand(frame, **({} if arm is None else {"arm": arm}))
    if "metric" not in found.answers:
        found.require()
    return ExperimentLayout.of(found.arguments)


def suits(frame: Table | pd.DataFrame) -> bool:
    """Whether a table looks like an experiment. Only a few thousand of its rows are read."""
    probe = probe_of(as_table(frame).frame)
    try:
        arm = groups.guess_arm(probe)
    except InputError:
        return SETTINGS in probe
    labels = probe[arm.value].dropna().unique().tolist()
    plain = len(probe.columns) == 2 or len(labels) == len(probe) or group_support(arm.value, labels) > 0
    return SETTINGS in probe or (arm.settled and plain and len(probe.columns) > 1)


def _as_queried(found: Understanding, fixed: Mapping[str, Any]) -> Understanding:
    """The rows of the summary query keep the roles that it was made for. How they are judged may change."""
    measured = [name for name, _ in ExperimentLayout.of(fixed).metrics[1:]]
    free = {
        roles.CONTROL.name: found.table.frame["group"].dropna().convert_dtypes().unique().tolist(),
        GOAL.name: list(GOAL.choices),
        roles.SPLIT.name: [EVEN, fixed.get("split", EVEN), found.given.get("split", EVEN)],
    } | dict.fromkeys([roles.MUST_NOT_FALL.name, roles.MUST_NOT_RISE.name], measured)
    for role in roles.ROLES:
        if role.name in fixed or role.name in found.given.keys() & free:
            value = fixed.get(role.name)
            among = free.get(role.name, value if role.many else [value])
            found.settle(role, Guess(value, "format"), list(dict.fromkeys(among or ())))
    return found


class _Reader:
    """Settles the roles that follow the groups, in order. `frame` holds the rows that count."""

    def __init__(self, found: Understanding) -> None:
        self.frame, self.sizes = settle_groups(found)
        self.found, self.arm = found, found["arm"]
        self.columns = _besides(self.frame.columns.tolist(), self.arm)
        self.numbers: list[str] = []
        self.results: list[str] = []
        self.is_summary = self.has_days = False
        self.summary: Summary | None = None  # where a column counts the users

    def settle_rows(self) -> None:
        found, arm, frame = self.found, self.arm, self.frame
        probe, ids = probe_of(frame), identifiers(found.table)
        self.numbers = _besides(numeric_columns(probe, yes_no=True), arm)
        filled = [
            name for name in _besides(self.numbers, *ids) if frame[name].first_valid_index() is not None
        ]
        has_ids = found.given.get("unit") or rows.has_user_ids(found.table, frame, arm)
        self.is_summary = not has_ids and rows.is_summary(frame, arm)
        counts = _NONE if has_ids else partial(rows.guess_users, frame, arm, filled, self.is_summary)
        if users := found.settle(roles.USERS, counts, self.numbers):
            self.is_summary, unit = True, None
        elif frame[arm].count() == len(self.sizes):
            raise InputError(
                msg(
                    "A rate or an average alone cannot be tested. Add a column with each group’s number of "
                    "users, or type the numbers into the significance calculator."
                )
            )
        else:
            guess = _NONE if self.is_summary else partial(rows.guess_unit, found.table, frame, arm)
            unit = found.settle(roles.UNIT, guess, self.columns)
        taken = [arm, *filter(None, [unit, users, found.given.get("metric")])]
        day = rows.guess_day(found.table, probe, taken, self.is_summary)
        day = found.settle(roles.DAY, Guess(day, "evidence"), self.columns)
        self.numbers, self.results = _besides(self.numbers, users, unit), _besides(filled, users, unit, day)
        self.has_days = bool(self.is_summary and day and frame[day].nunique() >= FEWEST_DAYS)
        if users:
            self.summary = Summary(replace(found.table, frame=frame), users, [arm, day])
            self.results = metrics.summary_metrics(self.summary, self.results, arm)

    def settle_metric(self) -> None:
        found, arm, users, probe = self.found, self.arm, self.found["users"], probe_of(self.frame)
        pre_period = [
            metrics.pre_period_column(name, self.results) for name in filter(metrics.is_outcome, self.results)
        ]
        self.results = _besides(self.results, *pre_period)
        worded = _besides(metrics.in_words(probe, arm), found["day"])
        candidates = self.results + worded
        if users:
            later = [name for name in self.results if not rows.is_earlier_step(probe, name, users)]
            candidates = later or self.results or worded
        guess = partial(metrics.guess_metric, probe, candidates, arm, self.is_summary)
        metric = found.settle(roles.METRIC, lambda: self._testable_first(guess()), self.numbers + worded)
        if kind(column := self.frame[metric]) is Kind.TEXT:
            labels = column.dropna().unique().tolist()
            positive = found.settle(roles.POSITIVE, partial(positive_class, column), labels)
            self.frame = as_yes_no(self.frame, metric, positive)
        if self.summary:
            if "positive" in found.answers:
                self.summary = Summary(replace(found.table, frame=self.frame), users, [arm, found["day"]])
            self._settle_sums(metric, self.summary)
        elif self.has_days:
            daily = Guess("mean" if is_average(metric) else "amount", "evidence")
            found.settle(roles.SUMMED_AS, daily, ("amount", "mean"))
        else:
            self._settle_per_user(metric)

    def settle_other_columns(self) -> None:
        found, probe = self.found, probe_of(self.frame)
        rest = _besides(self.numbers, found["metric"])
        results = _besides(self.results, *map(found.get, ("metric", "before", "per", "sd", "squares")))
        found.settle(roles.OTHERS, lambda: Guess(self._secondary(probe, results), "evidence"), self.numbers)
        falls = found.settle(roles.MUST_NOT_FALL, _NO_COLUMNS, rest)
        found.settle(roles.MUST_NOT_RISE, _NO_COLUMNS, _besides(rest, *falls))
        used = [name for name, _ in ExperimentLayout.of(found.arguments).metrics]
        found.leave_out(_besides(results, *used), msg("not among the metrics"))
        segments = metrics.segment_columns(
            probe, self.arm, [found["metric"], found["day"], found.get("unit")]
        )
        found.settle(roles.SEGMENTS, Guess(segments, "evidence"), self.columns)

    def settle_meaning(self) -> None:
        """What codes, blanks, the order of rows and the sizes of groups mean, and which way is better."""
        found, metric, layout = self.found, self.found["metric"], ExperimentLayout.of(self.found.arguments)
        if not self.is_summary:
            settle_missing(found, [name for pair in layout.metrics for name in pair])
        if "blanks_as_zero" in found.given or any(self.frame[name].hasnans for name, _ in layout.metrics):
            deciding = [] if self.is_summary else [metric, *found["must_not_fall"], *found["must_not_rise"]]
            found.settle(roles.BLANKS_AS_ZERO, partial(metrics.guess_blanks, self.frame, self.arm, deciding))
        if layout.users:
            found.settle(roles.RUNNING_TOTALS, self._running_totals)
        self._settle_split(layout)
        # "Bounced" among the outcomes says more than a heading such as "result".
        label = as_text(layout.positive)
        goal = direction(label if direction(label).settled else metric, self.frame[metric].head(100_000))
        found.settle(GOAL, goal, question=msg("For “{metric}”, is higher or lower better?", metric=metric))

    def _settle_per_user(self, metric: str) -> None:
        found, rest = self.found, _besides(self.numbers, metric)
        if unit := found["unit"]:
            given = "repeats" in found.given
            if repeats := _NONE if given else rows.guess_repeats(self.frame, self.arm, unit, metric):
                found.settle(roles.REPEATS, repeats)
        found.settle(roles.PER, _NONE, rest)
        found.settle(roles.BEFORE, Guess(metrics.pre_period_column(metric, rest), "evidence"), rest)

    def _settle_sums(self, metric: str, summary: Summary) -> None:
        found, day, rest = self.found, self.found["day"], _besides(self.numbers, metric)
        if metric in summary.outcomes:
            return
        own, squares, sd = summary.companions[metric]
        squares = found.settle(roles.SQUARES, Guess(squares, "evidence"), rest)
        sd = found.settle(roles.SD, Guess(sd, "evidence"), rest)
        guess = summary.holds(metric, Companions(own, squares, sd))
        may_be_amount = guess.value == "count" and day
        if may_be_amount and metrics.overdispersed(summary.frame, self.arm, day, metric, own):
            guess = Guess("amount", "evidence")
        found.settle(roles.SUMMED_AS, guess, question=msg("What does “{metric}” hold?", metric=metric))

    def _secondary(self, probe: pd.DataFrame, results: Sequence[str]) -> tuple[str, ...]:
        """Columns that are named as results or follow the groups, where they can be tested unasked."""
        order = probe.columns.tolist()
        later = order[order.index(self.arm) + 1 :] or order
        names = [name for name in results if name in later or metrics.is_outcome(name)]
        names = [name for name in names if metrics.is_result(probe, name)]
        if summary := self.summary:
            names = [name for name in names if not rows.is_earlier_step(probe, name, summary.users)]
            names = [name for name in names if self._is_testable(name) and summary.holds(name).settled]
        else:
            names = [name for name in names if not metrics.describes_groups(probe, self.arm, name)]
        likeliest = metrics.by_likelihood(probe, names, self.arm)[:_MOST_OTHERS]
        return tuple(name for name in names if name in likeliest)

    def _testable_first(self, guess: Guess[str]) -> Guess[str]:
        """The answer that is preselected should not end in a refusal."""
        names = [guess.value, *guess.rivals]
        return guess if guess.settled else weigh([], [*filter(self._is_testable, names), *names])

    def _is_testable(self, name: str) -> bool:
        """A total or an average in summary rows needs its spread, or days to compare."""
        if not self.summary:
            return True
        if not (partners := self.summary.companions.get(name)):
            return False
        is_share = self.summary.holds(name).value not in ("amount", "mean")
        return bool(is_share or self.has_days or partners.squares or partners.sd)

    def _running_totals(self) -> Guess[bool]:
        running = are_running_totals(self.found.table, ExperimentLayout.of(self.found.arguments))
        return Guess(running is not False, "open" if running is None else "evidence")

    def _settle_split(self, layout: ExperimentLayout) -> None:
        found = self.found
        if "split" in found.given:
            found.settle(roles.SPLIT, _NONE, list(dict.fromkeys([EVEN, found.given["split"]])))
            return

        def by_group(column: str, how: str) -> list[float]:
            frame = self.summary.frame if self.summary else self.frame
            return frame.groupby(self.arm)[column].agg(how).reindex(self.sizes.index).tolist()

        if layout.users:
            guess = groups.guess_split(by_group(layout.users, "sum"))
        elif layout.summed_as == "amount":
            guess = groups.guess_traffic(by_group(layout.metric, "sum"))
        elif layout.summed_as:
            return
        elif (guess := groups.guess_split(self.sizes.tolist())) and layout.unit:
            guess = groups.guess_split(by_group(layout.unit, "nunique"))
        if guess:
            found.settle(roles.SPLIT, guess, (guess.value, *guess.rivals))


def _besides(names: Iterable[str], *taken: str | None) -> list[str]:
    left_out = set(taken)
    return [name for name in names if name not in left_out]


def _measure(found: Understanding) -> Measurement | None:
    """The primary metric's change, with no word on whether it is good."""
    try:
        experiment = gather(
            found.table, replace(ExperimentLayout.of(found.arguments), others=(), segments=())
        )
    except InputError:
        return None
    control, metric = experiment.groups[0], experiment.metrics[0]
    lifts, in_points, lines = judge(experiment).comparisons, metric.kind is MetricKind.RATE, []
    for label, lift in lifts.items():
        ends = vars(lift.difference.scaled(100 if in_points else 1)).values()
        value, low, high = (Number(each, "+,.0f" if abs(each) > 999 else "+.3g") for each in ends)
        names = {"variant": as_text(label), "control": as_text(control), "metric": metric.name}
        change = msg("{value} points", value=value) if in_points else value
        line = msg("“{variant}” differs from “{control}” in “{metric}” by {change} ({low} to {high}).")
        lines.append(replace(line, values={**names, "change": change, "low": low, "high": high}))
    return Measurement({"comparisons": lifts}, sentences(*lines)) if lines else None
