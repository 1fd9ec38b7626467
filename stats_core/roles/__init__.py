"""One way to understand a table. Each role is defined here once, and every topic asks in the same way."""

from stats_core.roles.baseline import baseline, natural_order
from stats_core.roles.direction import GOAL, Direction, direction
from stats_core.roles.groups import group_columns
from stats_core.roles.guess import Guess, weigh
from stats_core.roles.identifiers import id_columns, identifiers, names_user, user_column
from stats_core.roles.missing import MISSING, settle_missing
from stats_core.roles.probe import probe_of
from stats_core.roles.role import Measurement, OpenQuestions, Question, Role, UnfitAnswer, as_text
from stats_core.roles.time import is_period, time_column
from stats_core.roles.totals import total_rows
from stats_core.roles.truth import POSITIVE, TRUTH, may_be_feature, positive_class, truth_column, truth_rank
from stats_core.roles.understanding import Understanding, as_table
from stats_core.tables.totals import is_total

__all__ = [
    "GOAL",
    "MISSING",
    "POSITIVE",
    "TRUTH",
    "Direction",
    "Guess",
    "Measurement",
    "OpenQuestions",
    "Question",
    "Role",
    "Understanding",
    "UnfitAnswer",
    "as_table",
    "as_text",
    "baseline",
    "direction",
    "group_columns",
    "id_columns",
    "identifiers",
    "is_period",
    "is_total",
    "may_be_feature",
    "names_user",
    "natural_order",
    "positive_class",
    "probe_of",
    "settle_missing",
    "time_column",
    "total_rows",
    "truth_column",
    "truth_rank",
    "user_column",
    "weigh",
]
