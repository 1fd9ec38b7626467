"""The whole readout in one call: understand the table, gather its summaries, judge them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from stats_core.ab.analysis import Analysis, judge
from stats_core.ab.design import Design, parse_split
from stats_core.ab.experiment import Experiment, from_counts, gather
from stats_core.ab.layout import ExperimentLayout
from stats_core.ab.roles import ROLES
from stats_core.ab.understanding import understand
from stats_core.inference import Rng
from stats_core.roles import GOAL, MISSING, Understanding, as_table, settle_missing
from stats_core.tables import Table


def analyze(
    frame: Table | pd.DataFrame, *, design: Design | None = None, rng: Rng = None, **given: Any
) -> Analysis:
    """Read a test from rows of users or events, or from summary rows.

    `design` holds the plan, or only the split, the direction and alpha. `rng` seeds the permutation test.
    `given` names roles: `arm` (the column of groups), `control` (its label), `metric`, `goal`, `unit`,
    `day`, `users` and the others of `roles.py`. With `arm`, `control` and `metric` all named, nothing else is
    guessed and higher is better. Otherwise the table decides, and `OpenQuestions` lists what it cannot.
    """
    design, frame = design or Design(), as_table(frame)
    given = said_by(design) | given
    if not given.keys() >= {"arm", "control", "metric"}:
        given = understand(frame, **given).require().arguments
    found, layout = Understanding(ROLES, frame, given), ExperimentLayout.of(given)
    if "goal" in given:
        found.settle(GOAL, lambda: given["goal"])  # refuses any other word
    table = without_codes(found.table, layout, given.get("missing", ()))
    return judge_as(gather(table, layout, rng), design, given)


def without_codes(table: Table, layout: ExperimentLayout, missing: Sequence[float]) -> Table:
    """The table with these missing-value codes blanked in its metrics."""
    found = Understanding([MISSING], table, {"missing": missing})
    if missing:
        settle_missing(found, [name for pair in layout.metrics for name in pair])
    return found.table


def analyze_counts(
    groups: Mapping[str, Sequence[float]], *, design: Design | None = None, rng: Rng = None
) -> Analysis:
    """Read a test from `(conversions, users)` or `(mean, standard deviation, users)`, control first."""
    return judge(from_counts(groups, rng), design)


def said_by(design: Design) -> dict[str, str]:
    """The roles that a design answers, so that the table is not asked about them."""
    said = {} if design.higher_is_better else {"goal": "lower"}
    if design.split or design.baseline is not None:
        said["split"] = "/".join(f"{part:.12g}" for part in design.split or ()) or "even"
    return said


def judge_as(experiment: Experiment, design: Design, roles: Mapping[str, Any]) -> Analysis:
    """`judge`, with the direction, the split and the guardrails that were settled for the table."""
    if "goal" in roles:
        design = replace(design, higher_is_better=roles["goal"] == "higher")
    if "split" in roles:
        design = replace(design, split=parse_split(roles["split"]))
    guardrails = {name: roles.get(name, ()) for name in ("must_not_fall", "must_not_rise")}
    return judge(experiment, design, **guardrails)
