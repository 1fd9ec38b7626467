"""The inputs of a latency analysis, declared once for the command, the page and Python."""

from dataclasses import replace

from stats_core.messages import msg
from stats_core.roles import MISSING, Role

UNITS = {"ns": msg("ns"), "us": msg("µs"), "ms": msg("ms"), "s": msg("s")}

METRIC = Role(
    name="metric",
    label=msg("Metric"),
    help=msg("The k6 metric to read."),
    question=msg("Which metric holds the response times?"),
    column=False,
)
SAMPLES = Role(
    name="samples",
    label=msg("Rows to count"),
    help=msg("Which of JMeter’s or k6’s rows are counted."),
    choices={"requests": msg("Requests"), "transactions": msg("Transactions"), "all": msg("All rows")},
)
COLUMN = Role(
    name="column",
    label=msg("Response time"),
    help=msg("The column of durations, or of end times where there is a start."),
    question=msg("Which column holds the response times?"),
)
START = Role(
    name="start",
    label=msg("Start time to subtract"),
    help=msg("The column of start times, where the file has no durations."),
    question=msg("Which column says when each request began?"),
    optional=True,
)
UNIT = Role(
    name="unit",
    label=msg("Time unit"),
    help=msg("The unit of the response times."),
    question=msg("What unit are the response times in?"),
    choices=UNITS,
    optional=True,
)
COUNT = Role(
    name="count",
    label=msg("Count column"),
    help=msg("The column that counts the requests with each response time, as in a histogram."),
    question=msg("Does a column say how many requests each row stands for?"),
    says=msg("Requests counted by {value}."),
    optional=True,
)
OUTCOME = Role(
    name="outcome",
    label=msg("Status column"),
    help=msg("The columns with a success flag, a status or an error."),
    question=msg("Which column marks the requests that failed?"),
    says=msg("Failures are read from {value}."),
    many=True,
    optional=True,
)
SUCCESS = Role(
    name="success",
    label=msg("Codes for success"),
    help=msg("The statuses of a request that succeeded."),
    says=msg("A status of {value} is a success."),
    column=False,
    many=True,
)
UNTIMED = Role(
    name="untimed",
    label=msg("Rows with no response time"),
    help=msg("Whether a blank, negative or zero response time marks a failure."),
    choices={"failed": msg("They failed"), "unknown": msg("They are not failures")},
)
TIME = Role(
    name="time",
    label=msg("Timestamp column"),
    help=msg("The column that puts the requests in order."),
    question=msg("Which column says when each request began?"),
    optional=True,
)
GROUP = Role(
    name="group",
    label=msg("Endpoint"),
    help=msg("The column of endpoints, or of any other groups."),
    question=msg("Which column names the endpoints?"),
    says=msg("Grouped by {value}."),
    optional=True,
)
BY = Role(
    name="by",
    label=msg("Version column"),
    help=msg("The column that tells before from after, to compare two parts of one file."),
    question=msg("Which column tells before from after?"),
)
BEFORE = Role(
    name="before",
    label=msg("Before"),
    help=msg("The baseline: a file or a version. Several count as runs of the same thing."),
    question=msg("Which is the baseline (before)?"),
    column=False,
    many=True,
)
AFTER = replace(
    BEFORE,
    name="after",
    label=msg("After"),
    help=msg("What is compared with the baseline. Several count as runs of the same thing."),
    question=msg("Which is the new one (after)?"),
)
RUN = Role(
    name="run",
    label=msg("Run column"),
    help=msg("The column that tells repeated runs of one version apart."),
    optional=True,
)
FILTERS = Role(
    name="filters",
    label=msg("Row filters"),
    help=msg("Whether files that are filtered differently are compared whole."),
    question=msg("The files are not filtered alike. Which rows should be compared?"),
    choices={"ignore": msg("All rows of every file"), "keep": msg("Each file as it is filtered")},
)

OF_TABLE = (METRIC, SAMPLES, COLUMN, START, UNIT, COUNT, OUTCOME, SUCCESS, UNTIMED, TIME, GROUP)
# The after side may come from another tool, and then has answers of its own.
OF_AFTER = {
    role.name: replace(
        role,
        name=f"after_{role.name}",
        label=msg("{label}, after", label=role.label),
        help=msg("The same, where the after file has other columns."),
        says=None,
    )
    for role in OF_TABLE
}
ROLES = (*OF_TABLE, BY, BEFORE, AFTER, RUN, FILTERS, *OF_AFTER.values(), MISSING)
