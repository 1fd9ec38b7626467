"""What is real in a table: findings, groups that differ, changes over time and key drivers."""

from stats_core.explore.discovery import Finding, Findings, findings
from stats_core.explore.driver_reading import drivers, understand_drivers
from stats_core.explore.examples import homes_example, signups_example, survey_example, taxi_example
from stats_core.explore.finding_reading import understand_findings
from stats_core.explore.group_reading import compare_groups, understand_groups
from stats_core.explore.groups import GroupComparison
from stats_core.explore.key_drivers import KeyDrivers
from stats_core.explore.over_time import Latest, Trend
from stats_core.explore.trend_reading import trend, understand_trend

__all__ = [
    "Finding",
    "Findings",
    "GroupComparison",
    "KeyDrivers",
    "Latest",
    "Trend",
    "compare_groups",
    "drivers",
    "findings",
    "homes_example",
    "signups_example",
    "survey_example",
    "taxi_example",
    "trend",
    "understand_drivers",
    "understand_findings",
    "understand_groups",
    "understand_trend",
]
