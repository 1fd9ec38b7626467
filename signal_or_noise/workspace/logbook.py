"""The log of A/B tests: each saved plan beside its latest result, and the results that had no plan."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd

from signal_or_noise.language import reworded
from signal_or_noise.reports.blocks import Column, Grid
from signal_or_noise.workspace.findings import Finding
from stats_core.messages import msg

_COLUMNS = {
    "test": Column(msg("Test name")),
    "verdict": Column(msg("Verdict")),
    "start": Column(msg("Started")),
    "end": Column(msg("Ends or ended")),
    "planned": Column(msg("Planned lift")),
    "found": Column(msg("Measured lift")),
}


def log_of_tests(findings: Sequence[Finding], language: str) -> Grid | None:
    tests = [each for each in findings if each.test]
    plans = {each.key for each in tests if each.is_plan}
    latest = {each.plan: each for each in sorted(tests, key=lambda each: each.when) if each.plan in plans}
    pairs = [
        (each, latest.get(each.key)) if each.is_plan else (None, each)
        for each in tests
        if each.plan not in plans
    ]
    rows = [_row(plan, result, language) for plan, result in pairs]
    return Grid(msg("Log of tests"), pd.DataFrame(rows, dtype=object), _COLUMNS) if rows else None


def _row(plan: Finding | None, result: Finding | None, language: str) -> dict[str, Any]:
    planned, found = ((each.test if each else None) or {} for each in (plan, result))

    def words(test: dict[str, Any], name: str) -> object:
        return reworded(test[name], language) if test.get(name) else None

    days = {name: found.get(name) or planned.get(name) for name in ("start", "end")}
    verdict = words(found, "outcome") or msg("No result yet")
    return {
        "test": next(each.title for each in (plan, result) if each),
        **{name: day and date.fromisoformat(day) for name, day in days.items()},
        "planned": words(planned, "lift"),
        "found": words(found, "lift"),
        "verdict": result.marked(verdict) if result else verdict,
    }
