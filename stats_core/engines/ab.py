"""An A/B test's users, reduced by one query to cells: counts and sums by group, day, segment and bin.

The rows that come back describe themselves, so they give the same readout when someone else runs the query
and uploads them.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import ibis
import numpy as np
import pandas as pd

from stats_core.ab.experiment import Experiment, broken_down, gather, nobody_left
from stats_core.ab.layout import ExperimentLayout, experiment_names
from stats_core.ab.metrics import MetricKind, UserMetric
from stats_core.ab.units import Tidying, arms_of, days_of, levels_of
from stats_core.columns import as_floats
from stats_core.engines.changes import as_query
from stats_core.engines.engine import Relation, Value
from stats_core.engines.expressions import (
    BINS_PER_DOUBLING,
    Scale,
    among,
    label,
    number,
    stand_ins,
    sum_names,
    sums,
)
from stats_core.engines.remote import Remote
from stats_core.engines.summary_rows import FORMAT, SETTINGS, settings_of
from stats_core.inference import Rng
from stats_core.messages import InputError, msg
from stats_core.roles import as_text
from stats_core.tables import Table

_TALLIES = ("users", "unassigned", "copies", "merged", "crossed")
_TOTALS = 0  # the part that counts everyone. The metrics follow, and then the day and the segments.


@dataclass(frozen=True)
class Repeats:
    """How a user's several rows become one. `yes_no` columns stay so, and `distinct` drops exact copies."""

    yes_no: Collection[str] = ()
    distinct: bool = False
    averaged: bool = False


def gather_remote(table: Table, layout: ExperimentLayout, rng: Rng = None) -> Experiment:
    """One scan, and before it one to see whether users repeat and, if they do, one to see how."""
    remote = table.remote
    assert remote
    if layout.is_summary:  # a sample of sums would upset the split
        return gather(replace(table.in_memory, frame=remote.session.summary(remote.relation)), layout, rng)
    layout.check(table.frame)
    rows = _counted_rows(remote, layout)
    unique = layout.unit in (None, remote.unique) or remote.session.is_unique(rows, str(layout.unit))
    repeats = None if unique else _repeats(remote, rows, layout)
    cells = remote.session.summary(_cells(rows, table.frame, layout, repeats, {}))
    return from_cells(Table(cells), layout.control, rng)


def summary_query(table: Table, roles: Mapping[str, Any], experiment: Experiment, name: str) -> Relation:
    """The query for a table called `name` that is like this one, with its filters, steps and `roles`."""
    layout, tidying = ExperimentLayout.of(roles), experiment.tidying
    kinds = {column: each.kind for (column, _), each in zip(layout.metrics, experiment.metrics, strict=True)}
    yes_no = [column for column, kind in kinds.items() if kind is MetricKind.RATE]
    repeats = Repeats(yes_no, tidying.copies > 0, tidying.averaged > 0) if layout.unit else None
    rows = _chosen(as_query(table, *name.split(".", 2)), layout, table.frame)
    return _cells(rows, table.frame, layout, repeats, roles)


def group_sizes(remote: Remote, arm: str, columns: Sequence[str], experiment: str | None) -> pd.Series:
    """The rows of each group, of which a sample may miss the smallest."""
    counts = remote.counts(arm, *columns)
    if columns and experiment is not None:
        counts = counts[experiment_names(counts.reset_index(drop=True), columns).to_numpy() == experiment]
    sizes: pd.Series = pd.Series(counts.index, index=counts[arm].array).groupby(level=0).sum()
    return sizes.sort_values(ascending=False)


def per_user(rows: Relation, layout: ExperimentLayout, repeats: Repeats | None) -> Relation:
    """A row for each user, as `ab.units` makes it. One who is left out has no group, and is tallied."""
    keys = {"group": layout.arm} | _breakdowns(layout)
    if repeats and repeats.distinct:
        rows = rows.group_by(list(rows.columns)).aggregate(__times=rows.count())
    columns = {key: label(rows[name]) for key, name in keys.items()}
    if "day" in keys and columns["day"].type().is_timestamp():
        columns["day"] = columns["day"].date()
    columns |= {alias: _values(rows, layout, name) for name, alias in _aliases(layout).items()}
    assigned = _assigned(rows, layout)
    if repeats is None:
        columns["group"] = assigned.ifelse(columns["group"], None)
        return rows.select(**columns, users=assigned.ifelse(1, 0), unassigned=assigned.ifelse(0, 1))
    times = rows["__times"] if repeats.distinct else ibis.literal(1)
    rows = rows.select(**columns, user=assigned.ifelse(rows[layout.unit], None), times=times)
    each = {key: _lowest(rows[key]) for key in keys}
    each |= {"rows": rows["times"].sum(), "kept": rows.count(), "alone": _alone(rows["group"])}
    users = rows.group_by("user").aggregate(**each, **_combined(rows, layout, repeats))
    known = users["user"].notnull()
    counted = known & users["alone"]
    return users.mutate(
        group=counted.ifelse(users["group"], None),
        users=counted.ifelse(1, 0),
        unassigned=known.ifelse(0, users["rows"]),
        copies=counted.ifelse(users["rows"] - users["kept"], 0),
        merged=(counted & (users["kept"] > 1)).ifelse(1, 0),
        crossed=(known & ~users["alone"]).ifelse(1, 0),
    )


def summed_rows(rows: Relation, layout: ExperimentLayout, repeats: Repeats | None) -> Relation:
    """Plain summary rows: for each group, day and segment, every metric's users, sum and sum of squares."""
    users = per_user(rows, layout, repeats)
    users, totals = users.filter(users["group"].notnull()), dict[str, Value]()
    for name, alias in _aliases(layout).items():
        values = users[alias]
        totals |= {f"{name}_users": values.count(), f"{name}_sum": values.sum()}
        totals[f"{name}_sum_squares"] = (values * values).sum()
    keys = {name: users[key] for key, name in ({"group": layout.arm} | _breakdowns(layout)).items()}
    return users.group_by(**keys).aggregate(users=users.count(), **totals).order_by(list(keys))


def from_cells(table: Table, control: object, rng: Rng = None) -> Experiment:
    """The experiment that the rows of the query describe."""
    settings = settings_of(table.whole.frame)
    assert settings
    layout, cells = (
        replace(ExperimentLayout.of(settings["roles"]), control=control),
        _checked(table, settings),
    )
    totals, cells = cells[cells["part"] == _TOTALS].iloc[0], cells[cells["part"] != _TOTALS]
    if not len(cells):
        raise nobody_left()
    labels, arms = arms_of(_labels(cells["group"]), layout)
    sizes = cells["users"].to_numpy(np.int64)

    def part(number: int, metric: int) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], UserMetric]:
        (name, per), centres = layout.metrics[metric], settings["centres"][metric]
        own = np.flatnonzero(cells["part"] == number)
        at, counts, values = stand_ins(cells.iloc[own], sizes[own], centres)
        before = values[:, -1] if layout.before and not metric else None
        pers = values[:, 1] if len(centres) > 1 + (before is not None) else None
        measure = UserMetric(f"{name} / {per}" if per else name, values[:, 0], pers, before, rng, counts)
        return own[at], counts, [np.flatnonzero(arms[own[at]] == n) for n in range(len(labels))], measure

    measured = [part(at + 1, at) for at in range(len(layout.metrics))]
    splits, parts = {}, {}
    for number_, (key, name) in enumerate(_breakdowns(layout).items(), len(measured) + 1):
        at, counts, groups, primary = part(number_, 0)
        levels = (days_of if key == "day" else levels_of)(_labels(cells[key]).iloc[at])
        if len(levels.labels) or key != "day":
            splits[name], parts[key] = broken_down(name, levels, groups, counts, primary, so_far=key == "day")
    tidying = Tidying(**{name: int(totals[name]) for name in _TALLIES[1:] if name in totals})
    return Experiment(
        groups=labels,
        users=tuple(int(measured[0][1][rows].sum()) for rows in measured[0][2]),
        metrics=tuple(metric.measure(groups, thorough=True) for *_, groups, metric in measured),
        identified=layout.unit is not None,
        tidying=replace(tidying, merged=0, averaged=tidying.merged) if settings["averaged"] else tidying,
        day=layout.day if "day" in parts else None,
        splits=splits,
        trend=tuple(parts.pop("day", ())),
        segments=tuple(each for own in parts.values() for each in own),
    )


def _counted_rows(remote: Remote, layout: ExperimentLayout) -> Relation:
    chosen = layout.experiment_columns and layout.experiment is not None
    return _chosen(remote.relation, layout, remote.counts(*layout.experiment_columns) if chosen else None)


def _chosen(rows: Relation, layout: ExperimentLayout, seen: pd.DataFrame | None) -> Relation:
    """The rows of the chosen experiment and groups. `seen` has rows that show what its name stands for."""
    if seen is not None and (columns := layout.experiment_columns) and layout.experiment is not None:
        seen = seen[list(columns)].drop_duplicates().reset_index(drop=True)
        own = seen[experiment_names(seen, columns) == as_text(layout.experiment)]
        rows = rows.filter(*(among(rows[name], own[name].tolist()) for name in columns))
    return rows.filter(~among(rows[layout.arm], layout.skip_groups)) if layout.skip_groups else rows


def _repeats(remote: Remote, rows: Relation, layout: ExperimentLayout) -> Repeats:
    """Equal rows are copies, unless most users with several rows have differing ones: those are events."""
    rows = rows.filter(_assigned(rows, layout))
    rows = rows.group_by(list(rows.columns)).aggregate(__times=rows.count())
    values = {alias: _values(rows, layout, name) for name, alias in _aliases(layout).items()}
    users = rows.group_by(user=rows[layout.unit]).aggregate(
        rows=rows["__times"].sum(),
        different=rows.count(),
        alone=_alone(label(rows[layout.arm])),
        **{alias: ((each != 0) & (each != 1)).ifelse(1, 0).max() for alias, each in values.items()},
    )
    users = users.filter(users["alone"])
    found = remote.session.count(
        users,
        several=(users["rows"] > 1).ifelse(1, 0).sum(),
        differing=(users["different"] > 1).ifelse(1, 0).sum(),
        copies=(users["rows"] - users["different"]).sum(),
        **{alias: users[alias].max() for alias in values},
    )
    yes_no = [name for name, alias in _aliases(layout).items() if not found[alias]]
    distinct = bool(found["copies"]) and 2 * found["differing"] <= found["several"]
    return Repeats(yes_no, distinct, layout.repeats == "average")


def _cells(
    rows: Relation,
    sample: pd.DataFrame,
    layout: ExperimentLayout,
    repeats: Repeats | None,
    roles: Mapping[str, Any],
) -> Relation:
    """Users are first summed by all the keys at once, so that each part needs only those sums."""
    users = per_user(rows, layout, repeats)
    metrics = [_terms(users, sample, layout, at) for at in range(len(layout.metrics))]
    keys = ["group", *_breakdowns(layout)]
    tallies = [name for name in _TALLIES if name in users.columns]
    bins, totals = {}, {name: users[name].sum() for name in tallies}
    for at, terms in enumerate(metrics):
        for nth, (values, scale) in enumerate(terms):
            bins[f"bin_{at}_{nth}"] = scale.bin(values, 1 if nth else BINS_PER_DOUBLING)
        own = sums([scale.centred(values) for values, scale in terms])
        totals |= {f"{name}_{at}": total for name, total in own.items()}
    fine = users.group_by(keys, **bins).aggregate(**totals)
    settings = {
        "format": FORMAT,
        "roles": {
            name: value for name, value in (asdict(layout) | dict(roles)).items() if _is_said(name, value)
        },
        "centres": [[scale.centre for _, scale in terms] for terms in metrics],
        "averaged": bool(repeats and repeats.averaged),
    }
    cells = _by_part(fine, keys, list(map(len, metrics)), tallies)
    described = ibis.literal(json.dumps(settings, ensure_ascii=False, default=_plain))
    return cells.mutate(**{SETTINGS: (cells["part"] == _TOTALS).ifelse(described, None)})


def _by_part(fine: Relation, keys: list[str], widths: list[int], tallies: list[str]) -> Relation:
    """Grouping sets, which Ibis lacks. Days and segments take the primary metric, in wider bins."""
    slices = {key: number for number, key in enumerate(keys[1:], len(widths) + 1)}
    numbers = [ibis.literal(n, "int32").name("part").as_table() for n in range(len(widths) + len(keys))]
    both = fine.cross_join(ibis.union(*numbers))
    both = both.filter((both["part"] == _TOTALS) | both["group"].notnull())
    part = both["part"]

    def of_metric(name: str, sliced: Value | None = None) -> Value:
        own = [
            (part == at + 1, both[name.format(at)]) for at in range(len(widths)) if name.format(at) in both
        ]
        if slices and name.format(0) in both:
            own.append((part > len(widths), both[name.format(0)] if sliced is None else sliced))
        return ibis.cases(*own)

    by = {"part": part, "group": (part != _TOTALS).ifelse(both["group"], None)}
    by |= {key: (part == number).ifelse(both[key], None) for key, number in slices.items()}
    wider = [
        (both["bin_0_0"] / BINS_PER_DOUBLING).ceil(),
        *(both[f"bin_0_{n}"] * 0 for n in range(1, widths[0])),
    ]
    bins = {f"bin{n}": of_metric(f"bin_{{}}_{n}", wider[min(n, widths[0] - 1)]) for n in range(max(widths))}
    totals = {name: both[name].sum() for name in tallies}
    totals |= {name: of_metric(f"{name}_{{}}").sum() for name in sum_names(max(widths))}
    return both.group_by(**by, **bins).aggregate(**totals).drop(*bins)


def _terms(
    users: Relation, sample: pd.DataFrame, layout: ExperimentLayout, at: int
) -> list[tuple[Value, Scale]]:
    """A metric's value, and its denominator and its pre-period value where it has them."""
    (name, per), aliases = layout.metrics[at], _aliases(layout)

    def term(column: str, *, filled: bool) -> tuple[Value, Scale]:
        worded = column == layout.metric and layout.positive is not None
        scale = Scale() if worded else Scale.of(as_floats(sample[column]))
        return users[aliases[column]].fill_null(0) if filled else users[aliases[column]], scale

    terms = [term(each, filled=layout.blanks_as_zero) for each in (name, per) if each]
    if not per and (rows := f"{aliases[name]}_rows") in users.columns:
        terms.append((users[rows].cast("float64"), Scale()))
    return terms + ([term(layout.before, filled=False)] if layout.before and not at else [])


def _combined(rows: Relation, layout: ExperimentLayout, repeats: Repeats) -> dict[str, Value]:
    averaged = [name for name, per in layout.metrics if repeats.averaged and not per]
    ratios = {*averaged, *(name for pair in layout.metrics if pair[1] for name in pair)}
    combined = {}
    for name, alias in _aliases(layout).items():
        how = "mean" if name == layout.before else "max" if name in repeats.yes_no else "sum"
        combined[alias] = getattr(rows[alias], "sum" if name in ratios else how)()
        if name in averaged:
            combined[f"{alias}_rows"] = rows.count() if layout.blanks_as_zero else rows[alias].count()
    return combined


def _aliases(layout: ExperimentLayout) -> dict[str, str]:
    names = dict.fromkeys(filter(None, [*(name for pair in layout.metrics for name in pair), layout.before]))
    return {name: f"value_{at}" for at, name in enumerate(names, 1)}


def _breakdowns(layout: ExperimentLayout) -> dict[str, str]:
    segments = {f"segment_{at}": name for at, name in enumerate(layout.segments, 1)}
    return ({"day": layout.day} if layout.day else {}) | segments


def _values(rows: Relation, layout: ExperimentLayout, name: str) -> Value:
    if name != layout.metric or layout.positive is None:
        return number(rows[name])
    return label(rows[name]).notnull().ifelse(number(among(rows[name], [layout.positive])), None)


def _assigned(rows: Relation, layout: ExperimentLayout) -> Value:
    grouped = label(rows[layout.arm]).notnull()
    return grouped & label(rows[layout.unit]).notnull() if layout.unit else grouped


def _lowest(column: Value) -> Value:
    return column.cast("int32").min() == 1 if column.type().is_boolean() else column.min()


def _alone(group: Value) -> Value:
    group = group.cast("int32") if group.type().is_boolean() else group
    return group.min() == group.max()


def _labels(column: pd.Series) -> pd.Series:
    """Whole numbers came back as floats, for the blanks beside them."""
    return column.convert_dtypes() if column.dtype.kind == "f" else column


def _is_said(name: str, value: object) -> bool:
    """The query has already dealt with missing-value codes."""
    unset = {each.name: each.default for each in fields(ExperimentLayout)}.get(name, ())
    return name != "missing" and value is not None and value != unset


def _plain(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else str(value)


def _checked(table: Table, settings: Mapping[str, Any]) -> pd.DataFrame:
    """Every part counts every user once, unless the rows were cut short, filtered or edited."""
    layout, cells = ExperimentLayout.of(settings["roles"]), table.frame
    spared = {each.column for each in table.blanked} & set(cells)  # a sum of −999 is no code
    cells = cells.assign(**{name: pd.to_numeric(table.cells()[name]) for name in spared})
    needed = {"part", "group", "users", *_breakdowns(layout), *sum_names(max(map(len, settings["centres"])))}
    if needed <= set(cells):
        users = cells.groupby("part")["users"].sum()
        parts = 1 + len(layout.metrics) + len(_breakdowns(layout))
        if _TOTALS in users.index and (not users.any() or (len(users) == parts and users.nunique() == 1)):
            return cells
    raise InputError(
        msg("Some rows or columns of the query’s result are missing. Export all of them, and use no filter.")
    )
