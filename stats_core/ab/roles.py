"""The inputs of an A/B readout, each declared once."""

from dataclasses import replace

from stats_core import roles
from stats_core.ab.design import EVEN
from stats_core.messages import msg
from stats_core.roles import GOAL, MISSING, Role

ARM = Role(
    name="arm",
    label=msg("Variant column"),
    help=msg("The column that says which group each row is in."),
    question=msg("Which column says which group each row was in?"),
    says=msg("Groups are in “{value}”."),
)
EXPERIMENT_COLUMNS = Role(
    name="experiment_columns",
    flag="--experiment-column",
    label=msg("Experiments are named in"),
    help=msg("In a table of several experiments or metrics, the columns that tell them apart."),
    many=True,
)
EXPERIMENT = Role(
    name="experiment",
    label=msg("Experiment"),
    help=msg("The experiment or metric to read, of several in one table."),
    says=msg("Experiment: “{value}”."),
    column=False,
    optional=True,
)
SKIP_GROUPS = Role(
    name="skip_groups",
    follows=("arm",),
    flag="--skip-group",
    label=msg("Groups to leave out"),
    help=msg("Labels that are not part of the test. Their rows are left out."),
    question=msg("Which of these labels are not part of the test, and should be left out?"),
    column=False,
    many=True,
    switches={"--keep-groups": ()},
)
CONTROL = Role(
    name="control",
    follows=("arm",),
    label=msg("Control"),
    help=msg("The group that the others are compared with."),
    says=msg("The control is “{value}”."),
    column=False,
)
UNIT = Role(
    name="unit",
    label=msg("User ID"),
    help=msg("The ID of what was randomised: a user, or a cluster such as a store."),
    question=msg("Which column identifies the user, store or other unit that was randomised?"),
    says=msg("Each “{value}” counts once."),
    optional=True,
)
USERS = Role(
    name="users",
    flag="--counts",
    label=msg("Users in each row"),
    help=msg("In summary rows, the column that counts the users: the denominator."),
    question=msg("Each row seems to sum up many users. Which column counts them?"),
    says=msg("Each row sums up the users in “{value}”."),
    optional=True,
)
DAY = Role(
    name="day",
    label=msg("Day"),
    help=msg("The day of assignment, or the period of a summary row."),
    says=msg("Days come from “{value}”."),
    optional=True,
)
METRIC = Role(
    name="metric",
    label=msg("Primary metric"),
    help=msg("The result that the verdict rests on."),
    question=msg("Which result should decide the test?"),
)
POSITIVE = replace(roles.POSITIVE, follows=("metric",))
SUMMED_AS = Role(
    name="summed_as",
    follows=("metric",),
    label=msg("Kind of metric"),
    help=msg("What the primary metric’s cells are, in summary rows."),
    says=msg("{value}."),
    choices={
        "count": msg("The metric counts users who converted"),
        "amount": msg("The metric is a total, such as revenue"),
        "percent": msg("The metric is a rate in percent"),
        "rate": msg("The metric is a rate from 0 to 1"),
        "mean": msg("The metric is an average"),
    },
)
SQUARES = Role(
    name="squares",
    follows=("metric",),
    label=msg("Sum of squares"),
    help=msg("In summary rows, the primary metric’s sum of squares."),
    optional=True,
)
SD = Role(
    name="sd",
    follows=("metric",),
    label=msg("Standard deviation"),
    help=msg("In summary rows, the primary metric’s standard deviation, or its variance if so named."),
    optional=True,
)
RUNNING_TOTALS = Role(
    name="running_totals",
    label=msg("Running totals"),
    help=msg("Whether each summary row includes the earlier ones."),
    question=msg("Are these running totals, where each row includes the one before?"),
    says=msg("{value}."),
    choices={False: msg("The rows are added up"), True: msg("The rows are running totals")},
    switches={"--running-totals": True, "--no-running-totals": False},
)
REPEATS = Role(
    name="repeats",
    label=msg("Several rows for one ID"),
    help=msg("Whether the rows of one user or cluster are added up or averaged."),
    question=msg("One ID has several rows. How should they be combined?"),
    says=msg("{value}."),
    choices={"average": msg("Each ID’s rows are averaged"), "total": msg("Each ID’s rows are added up")},
)
PER = Role(
    name="per",
    follows=("metric",),
    label=msg("Divide the primary metric by"),
    help=msg("The denominator of a ratio metric, such as clicks per page view."),
    says=msg("The metric is divided by “{value}”."),
    optional=True,
)
BEFORE = Role(
    name="before",
    follows=("metric",),
    label=msg("Pre-period column (CUPED)"),
    help=msg("A value from before the test, which takes noise out of the primary metric."),
    says=msg("“{value}” was measured before the test."),
    optional=True,
)
OTHERS = Role(
    name="others",
    flag="--other",
    label=msg("Secondary metrics"),
    help=msg("Results that are shown but do not decide."),
    many=True,
)
MUST_NOT_FALL = Role(
    name="must_not_fall",
    label=msg("Guardrails that must not fall"),
    help=msg("A clear drop in one of these makes the variant harmful."),
    says=msg("Must not fall: {value}."),
    many=True,
)
MUST_NOT_RISE = Role(
    name="must_not_rise",
    label=msg("Guardrails that must not rise"),
    help=msg("A clear rise in one of these makes the variant harmful."),
    says=msg("Must not rise: {value}."),
    many=True,
)
SEGMENTS = Role(
    name="segments",
    flag="--segment",
    label=msg("Segments"),
    help=msg("Columns to break the result down by."),
    many=True,
)
BLANKS_AS_ZERO = Role(
    name="blanks_as_zero",
    label=msg("Blank results"),
    help=msg("Whether a blank metric means zero, or that nothing was measured."),
    question=msg("Does a blank mean zero?"),
    says=msg("{value}."),
    choices={True: msg("Blanks count as zero"), False: msg("Blanks are left out")},
    switches={"--blanks-as-zero": True, "--skip-blanks": False},
)
SPLIT = Role(
    name="split",
    label=msg("Planned split"),
    help=msg("The planned split, control first, such as 90/10."),
    question=msg("How were users meant to be split, control first?"),
    says=msg("Planned split: {value}."),
    choices={EVEN: msg("even")},
)

ROLES = (
    *(ARM, EXPERIMENT_COLUMNS, EXPERIMENT, SKIP_GROUPS, CONTROL, UNIT, USERS, DAY, METRIC, POSITIVE, MISSING),
    *(SUMMED_AS, SQUARES, SD, REPEATS, PER, BEFORE, OTHERS, MUST_NOT_FALL, MUST_NOT_RISE, SEGMENTS),
    *(BLANKS_AS_ZERO, RUNNING_TOTALS, SPLIT, GOAL),
)
