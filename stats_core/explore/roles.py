"""The inputs of the four views."""

from dataclasses import replace

from stats_core.correlation import roles as correlation
from stats_core.messages import msg
from stats_core.roles import MISSING, Role

CATEGORIES = correlation.CATEGORIES
OUTCOME = Role(
    name="outcome",
    label=msg("Outcome"),
    help=msg("The column to compare: a number, a yes/no or a survey answer."),
    says=msg("Outcome: “{value}”."),
)
BY = Role(
    name="by",
    label=msg("Group by"),
    help=msg("The column that makes the groups. A number with many values is cut into five ranges."),
    says=msg("Groups: “{value}”."),
    optional=True,
)
HOLD = Role(
    name="hold",
    label=msg("Hold fixed"),
    help=msg("Does the gap hold among rows that are alike in this other column?"),
    says=msg("Held fixed: {value}."),
    many=True,
)
MEASURE = Role(
    name="measure",
    label=msg("Statistic"),
    help=msg("What is compared. The median is chosen where a long tail would mislead the mean."),
    says=msg("Statistic: {value}."),
    choices={
        "mean": msg("mean"),
        "median": msg("median"),
        "rate": msg("rate"),
        "zeros": msg("share of zeros"),
        "blanks": msg("share of blanks"),
    },
)
COUNTED = Role(
    name="counted",
    label=msg("Answers to count"),
    help=msg("The rate is the share of rows with one of these answers."),
    question=msg("Which answers should the rate count?"),
    column=False,
    many=True,
    follows=("outcome", "value", "target"),
)
UNIT = Role(
    name="unit",
    label=msg("Person or unit"),
    help=msg(
        "The column that tells which rows belong to the same person, so that they do not count "
        "as independent."
    ),
    question=msg("Do several rows belong to the same person or unit? Choose the column that names it."),
    says=msg("Rows with the same “{value}” do not count as independent evidence."),
    optional=True,
)
BEFORE = Role(
    name="before",
    label=msg("Earlier measurement"),
    help=msg(
        "A column with the outcome of the same people at an earlier time, for a before-and-after comparison."
    ),
    says=msg("Earlier measurement: “{value}”."),
    optional=True,
)
ORDER = replace(
    correlation.TIME, label=msg("Date column"), help=msg("The column that says when each row happened.")
)
TIME = replace(ORDER, optional=False)
VALUE = Role(
    name="value",
    label=msg("Value"),
    help=msg("The column to follow over time. With none, the rows are counted."),
    says=msg("Value: “{value}”."),
    optional=True,
)
HOW = Role(
    name="how",
    label=msg("Summarise by"),
    help=msg("How the rows of one period become one number."),
    choices={"mean": msg("Mean or rate"), "sum": msg("Sum"), "count": msg("Count of rows")},
)
EVERY = Role(
    name="every",
    label=msg("Period"),
    help=msg("The length of each period."),
    says=msg("Period: {value}."),
    choices={
        "day": msg("day"),
        "week": msg("week"),
        "month": msg("month"),
        "quarter": msg("quarter"),
        "year": msg("year"),
        "step": msg("period"),
    },
)
SEGMENT = Role(
    name="segment",
    label=msg("Split by segment"),
    help=msg("A column of groups, to see which of them accounts for a change."),
    says=msg("Segments: “{value}”."),
    optional=True,
)
TARGET = Role(
    name="target",
    label=msg("Target"),
    help=msg("The column to explain: a number, a yes/no or a survey answer."),
    says=msg("Target: “{value}”."),
)
USING = Role(
    name="using",
    label=msg("Drivers"),
    help=msg("The columns that might explain the target. Each is measured with the others held fixed."),
    many=True,
)
FOCUS = Role(
    name="focus",
    label=msg("Column you care about"),
    help=msg("Look only for findings about this column."),
    says=msg("Only findings about “{value}”."),
    optional=True,
)

FINDINGS_ROLES = (FOCUS, ORDER, UNIT, CATEGORIES, MISSING)
GROUPS_ROLES = (OUTCOME, BY, HOLD, MEASURE, COUNTED, UNIT, BEFORE, ORDER, CATEGORIES, MISSING)
TREND_ROLES = (TIME, VALUE, HOW, EVERY, SEGMENT, COUNTED, MISSING)
DRIVERS_ROLES = (TARGET, USING, COUNTED, UNIT, ORDER, CATEGORIES, MISSING)
