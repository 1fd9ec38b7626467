"""From the files that people have to the one table that an analysis needs."""

from stats_core.prepare.applying import apply, from_json, to_json
from stats_core.prepare.combining import Join, Stack
from stats_core.prepare.defining import Define, Drop
from stats_core.prepare.events import EventMetrics, Metric
from stats_core.prepare.proposing import table_for, understand
from stats_core.prepare.reshaping import ExpandLists, SideBySide, SplitSpread, Transpose, Unpivot
from stats_core.prepare.roles import ROLES, Preparation
from stats_core.prepare.step import Step

__all__ = [
    "ROLES",
    "Define",
    "Drop",
    "EventMetrics",
    "ExpandLists",
    "Join",
    "Metric",
    "Preparation",
    "SideBySide",
    "SplitSpread",
    "Stack",
    "Step",
    "Transpose",
    "Unpivot",
    "apply",
    "from_json",
    "table_for",
    "to_json",
    "understand",
]
