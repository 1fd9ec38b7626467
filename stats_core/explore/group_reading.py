"""Comparing groups, from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stats_core.ab.counted import some
from stats_core.columns import Kind, kind, name_words
from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import Timeline
from stats_core.correlation.patterns import within_groups
from stats_core.correlation.uncertainty import variance_inflation
from stats_core.explore import contrasts, guesses, layout, roles
from stats_core.explore.codes import likely_codes, may_be_code
from stats_core.explore.groups import GroupComparison, Rows, by_regression, compare_summaries
from stats_core.explore.guesses import settled
from stats_core.explore.summaries import summarize
from stats_core.explore.variables import MOST_GROUPS, MOST_LABELS_TO_GROUP, Variable, variable, variables
from stats_core.inference import Rng
from stats_core.messages import InputError, msg, plural
from stats_core.roles import Understanding, baseline, settle_missing
from stats_core.tables import Table


class GroupsReading(Understanding):
    """With the rows that the answers select."""

    outcome: Variable
    rows: Rows
    held: list[Variable]
    omitted = 0


def compare_groups(
    frame: Table | pd.DataFrame,
    *,
    outcome: str,
    by: str | None,
    hold: Sequence[str] = (),
    confidence: float = 0.95,
    rng: Rng = None,
    **given: Any,
) -> GroupComparison:
    """Compare the column `outcome` between the groups of `by`, with the columns `hold` held fixed.

    Further keywords override what is guessed. `measure` is "mean", "median", "rate", "zeros" or "blanks".
    `counted` lists the answers that a rate counts. `unit` names the column of people with several rows, or is
    `None` for independent rows. `before` names an earlier measurement of the outcome: with `by=None` the two
    are compared, and otherwise the groups' changes are. `time` names the column that orders the
    rows, `categories` lists columns whose numbers are labels, and `missing`
    lists codes such as 9999 that mean a blank.
    """
    found = understand_groups(frame, outcome=outcome, by=by, hold=hold, **given)
    return groups_result(found, confidence, rng)


def groups_result(found: Understanding, confidence: float = 0.95, rng: Rng = None) -> GroupComparison:
    assert isinstance(found, GroupsReading)
    found.require()
    outcome, rows, measure = found.outcome, found.rows, found["measure"]
    summaries = summarize(rows.values, rows.by.codes, rows.units, rows.counts)
    if rows.counts is not None and (found["unit"] or measure == "median"):
        from stats_core.engines.explore import group_summaries

        summaries = group_summaries(found, summaries)
    tested: contrasts.Measure = measure if measure in ("mean", "median") else "rate"
    result = compare_summaries(outcome.name, rows.by.name, rows.by.labels, summaries, tested, confidence, rng)
    counted = {"zeros": (0,), "blanks": (None,)}.get(measure) or (
        found["counted"] if measure == "rate" else ()
    )
    result = replace(
        result,
        counted=counted,
        before=found.get("before"),
        answers=_answers(found),
        omitted=found.omitted,
        in_ranges=rows.by.in_ranges,
    )
    return by_regression(result, rows, found.held) if found.held or rows.timeline else result


def understand_groups(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `compare_groups`."""
    found = GroupsReading(roles.GROUPS_ROLES, data, given)
    table, names = found.table, found.table.frame.columns.tolist()
    usable = {} if given.keys() >= {"outcome", "by"} else variables(table)[0]
    name = found.settle(roles.OUTCOME, lambda: settled(_first_outcome(table, usable, given)))
    others = [each for each in names if each != name]
    twin = None if given.get("by") else _earlier(str(name), others)
    before = found.settle(roles.BEFORE, settled(twin), others)
    by = found.settle(roles.BY, lambda: settled(None if before else _first_grouping(usable, name)), others)
    hold = found.settle(roles.HOLD, settled(()), [each for each in others if each != by]) if by else ()
    if not (by or before):
        raise InputError(msg("Choose a column to group by."))
    settle_missing(found, [found["outcome"], found["before"], found["by"], *found.get("hold", ())])
    cells = found.table.frame[found["outcome"]]
    if found.table.is_sample and not (hold or before) and cells.nunique() < 2:
        outcome = Variable(found["outcome"], "number", np.zeros(len(cells)))  # only all the rows will tell
    else:
        outcome = variable(found.table, found["outcome"])
    held = [variable(found.table, each) for each in found.get("hold", ())]
    found.settle(roles.CATEGORIES, lambda: settled(_coded_groups(found.table, found["by"])))
    outcome, *held = (
        each.as_labels() if each.name in found["categories"] else each for each in (outcome, *held)
    )
    if by is None:
        _before_and_after(found, outcome)
    else:
        _by_groups(found, _change(found, outcome) if before else outcome, held if hold else [])
    return found


def _first_outcome(table: Table, usable: Mapping[str, Variable], given: Mapping[str, Any]) -> str:
    later = [] if given.get("by") else [name for name in usable if _earlier(name, list(usable))]
    return later[0] if later else guesses.first_outcome(table, usable, [given.get("by"), given.get("before")])


def _coded_groups(table: Table, by: str | None) -> tuple[str, ...]:
    """Codes would make no sense in ranges."""
    if by is None or kind(table.frame[by]) is not Kind.NUMBER:
        return ()
    groups = variable(table, by, most_labels=MOST_LABELS_TO_GROUP)
    return () if groups.few_values or not may_be_code(groups) else likely_codes(variables(table)[0], [by])


def _first_grouping(usable: Mapping[str, Variable], outcome: object) -> str | None:
    order = {"category": 0, "yes_no": 1, "scale": 2, "number": 3}
    rest = [each for name, each in usable.items() if name != outcome]
    rest.sort(key=lambda each: (len(each.labels) > MOST_GROUPS, order[each.type], not each.few_values))
    return rest[0].name if rest else None


def _earlier(name: str, names: Sequence[str]) -> str | None:
    """The column whose name differs only in a word for "before", as "pre_score" does from "post_score"."""
    words = set(name_words(name))
    for other in names:
        differing = words ^ set(name_words(other))
        twins = len(differing) == 2 and differing & {"before", "pre", "baseline", "trước"}
        if twins and (guess := baseline([other, name])).settled and guess.value == other:
            return other
    return None


def _change(found: Understanding, outcome: Variable) -> Variable:
    earlier = _same_kind(found, outcome)
    return Variable(outcome.name, "number", outcome.outcome() - earlier.outcome(outcome.counted))


def _same_kind(found: Understanding, outcome: Variable) -> Variable:
    earlier = variable(found.table, found["before"])
    if earlier.is_number != outcome.is_number or (outcome.type == "category" and found["by"]):
        raise InputError(
            msg(
                "“{before}” and “{after}” do not hold the same kind of value.",
                before=earlier.name,
                after=outcome.name,
            )
        )
    return earlier


def _before_and_after(found: GroupsReading, outcome: Variable) -> None:
    earlier = _same_kind(found, outcome)
    measure = "mean" if outcome.is_number else "rate"
    found.settle(roles.MEASURE, settled(measure), [measure])
    counted = guesses.settle_counted(found, outcome)
    kept = guesses.complete(found, [earlier, outcome])
    people = np.arange(kept.sum())
    values = np.concatenate([each.outcome(counted)[kept] for each in (earlier, outcome)])
    when = Variable("", "category", np.repeat([0.0, 1.0], len(people)), (earlier.name, outcome.name))
    found.outcome, found.held = Variable(outcome.name, "number", values), []
    found.rows = Rows(values, when, np.tile(people, 2))


def _by_groups(found: GroupsReading, outcome: Variable, held: list[Variable]) -> None:
    table = found.table
    every_group = variable(table, found["by"], most_labels=MOST_LABELS_TO_GROUP)
    every_group = every_group.as_labels() if found["by"] in found["categories"] else every_group.grouped()
    lines, by = len(found.left_out), _largest(found, every_group)
    used = [outcome.name, by.name, found["before"], *found["hold"]]
    others = [name for name in table.frame.columns.tolist() if name not in used]
    unit = found.settle(roles.UNIT, lambda: layout.unit_guess(table, used, by), others)
    units = layout.unit_codes(table.frame, unit)
    timeline = None if unit else _in_runs(found, outcome, by, layout.settle_order(found, used))
    plain, counts = not (held or unit or timeline), None
    if table.is_sample and not (held or timeline or found["before"] or found["categories"]):
        from stats_core.engines.explore import counted_rows

        (table, counts), units, found.reads_all_rows = counted_rows(table, outcome.name, by.name), None, True
        outcome, every_group = (
            variable(table, outcome.name),
            variable(table, by.name, most_labels=MOST_LABELS_TO_GROUP).grouped(),
        )
        del found.left_out[lines:]  # they were about the sample
        by = _largest(found, every_group, counts)

    def usual() -> str:
        if not outcome.is_number:
            return "rate"
        both = outcome.present & by.present
        groups = summarize(outcome.values[both], by.codes[both], counts=some(counts, both)).groups
        return "median" if groups and plain and contrasts.suits_median([*groups.values()]) else "mean"

    measures = ["mean", *["median"] * plain, "zeros"] if outcome.is_number else ["rate"]
    measure = found.settle(roles.MEASURE, lambda: settled(usual()), [*measures, "blanks"])
    if measure in ("zeros", "blanks"):
        outcome = outcome.zeros() if measure == "zeros" else outcome.blanks()
    counted = guesses.settle_counted(found, outcome) if measure == "rate" else None
    kept = guesses.complete(found, [outcome, every_group, *held], counts) & by.present
    found.outcome, found.held = outcome.take(kept), [each.take(kept) for each in held]
    people = None if units is None else pd.factorize(units[kept])[0]
    found.rows = Rows(
        outcome.outcome(counted)[kept],
        by.take(kept),
        people,
        timeline and timeline.among(kept),
        some(counts, kept),
    )


def _in_runs(
    found: Understanding, outcome: Variable, by: Variable, timeline: Timeline | None
) -> Timeline | None:
    """The timeline, if groups come in runs and the outcome drifts, so that many rows say as much as one."""
    both = outcome.present & by.present
    if timeline is None or both.sum() < 10:
        return None
    commonest = (by.codes[both] == np.bincount(by.codes[both]).argmax()).astype(float)
    swings = within_groups(outcome.values[both], by.codes[both])
    if (
        not (np.ptp(commonest) and np.ptp(swings))
        or variance_inflation([commonest, swings], timeline.among(both))[0, 1] < 1.5
    ):
        return None
    found.left_out.append(
        msg(
            "Rows close in time are alike, so the intervals are widened. To test a change from a "
            "date, use Over time."
        )
    )
    return timeline


def _largest(found: GroupsReading, by: Variable, counts: Integers | None = None) -> Variable:
    guesses.note_no_answers(found, by)
    largest = by.largest(counts)
    others = by.present & ~largest.present
    found.omitted = len(np.unique(by.codes[others]))
    if found.omitted:
        found.left_out.append(
            plural(
                "Only the {most} largest groups are compared: {n} other, with {rows} rows, is left out.",
                "Only the {most} largest groups are compared: {n} others, with {rows} rows, are left out.",
                n=found.omitted,
                most=MOST_GROUPS,
                rows=int(others.sum() if counts is None else counts[others].sum()),
            )
        )
    return largest


def _answers(found: GroupsReading) -> pd.DataFrame | None:
    outcome, by = found.outcome, found.rows.by
    if outcome.type not in ("scale", "category"):
        return None
    width = len(outcome.labels)
    counts = np.bincount(
        by.codes * width + outcome.codes, found.rows.counts, minlength=len(by.labels) * width
    ).reshape(-1, width)
    table = pd.DataFrame(counts, pd.Index(list(by.labels), name=by.name), list(outcome.labels))
    return table.div(table.sum(axis=1), axis=0).dropna()
