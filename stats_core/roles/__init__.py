"""One way to understand a table. Each role is defined here once, and every topic asks in the same way."""

from stats_core.roles.baseline import baseline, natural_order
from stats_core.roles.direction import GOAL, Direction, direction
from stats_core.roles.guess import Guess, weigh
from stats_core.roles.role import Measurement, OpenQuestions, Question, Role, UnfitAnswer, as_text
from stats_core.roles.truth import POSITIVE, TRUTH, positive_class, truth_column, truth_rank
from stats_core.roles.understanding import Understanding, as_table

__all__ = [
    "GOAL",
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
    "natural_order",
    "positive_class",
    "truth_column",
    "truth_rank",
    "weigh",
]
