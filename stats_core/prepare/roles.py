"""What preparing may have to ask, and the steps that follow from the answers."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from stats_core.messages import msg
from stats_core.prepare.applying import apply
from stats_core.prepare.step import Step
from stats_core.roles import Role, Understanding
from stats_core.tables import Table

Topic: TypeAlias = Literal["ab", "latency", "models", "explore"]

COMBINE = Role(
    name="combine",
    label=msg("Combine the tables"),
    help=msg("How several files or sheets become one table."),
    question=msg("How do these tables go together?"),
    choices={
        "stack": msg("Stack them: the rows of one go under the other's"),
        "join": msg("Join them on an ID: someone who is missing has blanks"),
        "events": msg("Count events or orders for each user: someone who is missing has none"),
        "none": msg("Do not combine them"),
    },
)
MAIN_TABLE = Role(
    name="main_table",
    label=msg("Main table"),
    help=msg("The file or sheet whose rows all stay, such as the list of assignments."),
    question=msg("Which table lists everyone?"),
    column=False,
)
ID = Role(
    name="id",
    label=msg("ID"),
    help=msg("The ID that rows are matched on, such as the user's."),
    question=msg("Which column is the ID that rows are matched on?"),
)
OTHER_ID = Role(
    name="other_id",
    label=msg("ID in the other table"),
    help=msg("The same ID, as the other table calls it."),
    question=msg("Which column of the other table holds the same ID?"),
)
RESHAPE = Role(
    name="reshape",
    label=msg("Reshape"),
    help=msg("How the table is rearranged before the analysis."),
    question=msg("How is this table laid out?"),
    choices={
        "side_by_side": msg("Tables side by side"),
        "unpivot": msg("A column of values for each group"),
        "cross_table": msg("A cross table: a column for each group, with counts of users"),
        "transpose": msg("A column for each group and a row for each metric"),
        "lists": msg("Lists of values in the cells"),
        "spreads": msg("Cells such as 68.4 ± 7.1"),
        "events": msg("An event log: a row for each thing that a user did"),
        "filled": msg("A filled cell means yes, and a blank means no"),
        "none": msg("Use it as it is"),
    },
)
RESHAPE_COLUMNS = Role(
    name="reshape_columns",
    label=msg("Columns to reshape"),
    help=msg("A column that the reshaping applies to."),
    many=True,
    flag="--reshape-column",
)
GROUP_COLUMNS = Role(
    name="group_columns",
    label=msg("Assigned to"),
    help=msg("The column of the variant that a user was assigned to, and that of the experiment if any."),
    question=msg("Which column says which variant a user was assigned to?"),
    many=True,
    flag="--group-column",
)
EVENT_COLUMN = Role(
    name="event_column",
    label=msg("Event name"),
    help=msg("The column that says what happened, such as view or purchase."),
    question=msg("Which column says what happened?"),
    optional=True,
)
START_EVENT = Role(
    name="start_event",
    label=msg("Assignment event"),
    help=msg("The event that puts a user in the test. With none, it is their first row that has a variant."),
    question=msg("Which event puts a user in the test?"),
    column=False,
    optional=True,
)
ASSIGNED_AT = Role(
    name="assigned_at",
    label=msg("Time of assignment"),
    help=msg("When each user entered the test. Earlier events do not count."),
    question=msg("Which column says when a user entered the test?"),
    optional=True,
)
EVENT_TIME = Role(
    name="event_time",
    label=msg("Time of the event"),
    help=msg("When each event happened."),
    question=msg("Which column says when an event happened?"),
    optional=True,
)
SUMS = Role(
    name="sums",
    label=msg("Add up for each user"),
    help=msg("A column of the events to add up for each user, such as the amount."),
    many=True,
    flag="--sum",
)
WITHIN = Role(
    name="within",
    label=msg("Conversion window (days)"),
    help=msg(
        "Count events only for this many days from assignment. Users whose window is still open are left out."
    ),
    column=False,
    optional=True,
)
ROLES = (
    *(COMBINE, MAIN_TABLE, ID, OTHER_ID, RESHAPE, RESHAPE_COLUMNS),
    *(GROUP_COLUMNS, EVENT_COLUMN, START_EVENT, ASSIGNED_AT, EVENT_TIME, SUMS, WITHIN),
)
ROLES_BY_TOPIC: dict[Topic, tuple[Role, ...]] = {
    "ab": ROLES,
    "latency": (RESHAPE, RESHAPE_COLUMNS),
    "models": (RESHAPE, RESHAPE_COLUMNS),
    "explore": (COMBINE, MAIN_TABLE, ID, OTHER_ID),
}


class Preparation(Understanding):
    """The `steps` that some tables call for, and the questions that they leave open.

    The steps begin with the table or sheet `start`, or with the first. `prepared` is their outcome.
    """

    def __init__(
        self, tables: Mapping[str, Table], topic: Topic, named: Collection[str], given: Mapping[str, Any]
    ) -> None:
        super().__init__(ROLES, next(iter(tables.values())), given)
        self.tables, self.topic, self.named = dict(tables), topic, named
        self.start: str | None = None
        self.steps: list[Step] = []
        self._done = 0

    def catch_up(self) -> Table:
        """Run the steps so far, so that `table` shows what the next one has to work on."""
        self.table = apply({"": self.table, **self.tables}, self.steps[self._done :])
        self._done = len(self.steps)
        return self.table

    def take(self, further: "Preparation") -> None:
        """Go on with the steps that were proposed for the table so far."""
        self.steps += further.steps
        self.left_out += further.left_out

    @property
    def prepared(self) -> Table:
        self.require()
        table = apply({"": self.table, **self.tables}, self.steps[self._done :])
        return replace(table, steps=(*table.steps, *self.left_out)) if self.left_out else table
