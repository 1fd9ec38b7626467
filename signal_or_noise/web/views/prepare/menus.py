"""The menus that make one step. Each gives the steps to add, or none while it is incomplete."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import controls, draw, roles
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import prepare
from stats_core.columns import Kind, columns_of, kind, numeric_columns
from stats_core.messages import Message, msg
from stats_core.prepare import signs
from stats_core.prepare.defining import DATE_PARTS
from stats_core.prepare.event_roles import log_fit
from stats_core.prepare.shapes import holds_numbers, shapes, split_spread
from stats_core.prepare.step import Step, unused_name
from stats_core.roles import as_text, id_columns

_MOST_LISTED = 200
_RULES = {
    "equals": msg("Whether it equals a value"),
    "filled": msg("Whether it is filled"),
    "above": msg("Whether it is above a number"),
    "divided_by": msg("Divided by another column"),
    "times": msg("Times another column"),
    "date_part": msg("A part of the date"),
}
_RULES_BY_KIND = {
    Kind.NUMBER: ("above", "divided_by", "times", "equals", "filled"),
    Kind.YES_NO: ("equals", "filled", "times"),
    Kind.TIME: ("date_part", "filled"),
    Kind.TEXT: ("equals", "filled"),
}
_REPEATS: dict[Literal["refuse", "first", "all"], Message] = {
    "refuse": msg("Stop and tell me"),
    "first": msg("Take its first row"),
    "all": msg("Add a row for each"),
}


@dataclass(frozen=True)
class Menu:
    """`data` is the table so far, and `about` what the menu's controls stay with."""

    page: Page
    data: Dataset
    others: Sequence[Dataset]
    about: Dataset

    def define(self) -> list[Step]:
        frame = self.data.frame
        ids = id_columns(frame)
        first = next((name for name in frame.columns if name not in ids), None)
        column = controls.choice(
            "from_column", msg("From the column"), list(frame.columns), first, about=self.about
        )
        rules = {code: _RULES[code] for code in _RULES_BY_KIND[kind(frame[column])]}
        rule = controls.choice("rule", msg("Work out"), rules, about=self.about)
        value = self._operand(column, rule)
        signs_of = {"equals": " = ", "above": " > ", "divided_by": " / ", "times": " × ", "date_part": " "}
        usual = f"has {column}" if rule == "filled" else f"{column}{signs_of[rule]}{as_text(value)}"
        name = controls.text("new_name", msg("Name"), unused_name(usual, frame.columns), about=self.about)
        return [prepare.Define(name.strip() or usual, column, rule, value)] if value != "" else []

    def stack(self) -> list[Step]:
        sheets = self.data.table.reading.sheets if self.data.table.read_sheet else ()
        sheet = self.data.table.reading.sheet
        names = [*(name for name in sheets if name != sheet), *(str(each.name) for each in self.others)]
        chosen = controls.choices("tables", msg("Files or sheets to add"), names, about=self.about)
        of_sheets = set(chosen) <= set(sheets)
        labels = [str(sheet), *chosen] if of_sheets else signs.short_names([str(self.data.name), *chosen])
        name = self._name(
            "label_name", msg("Column for their names"), "sheet" if of_sheets and chosen else "file"
        )
        return [prepare.Stack(chosen, tuple(labels), name)] if chosen else []

    def join(self) -> list[Step]:
        if not (other := self._other({})):
            draw.caption(msg("Add the other file first."))
            return []
        steps = self._proposed([self.data, other], topic="explore", combine="join", main_table=self.data.name)
        repeats = controls.choice("repeats", msg("Where it repeats an ID"), _REPEATS, about=self.about)
        return [replace(step, repeats=repeats) for step in steps if isinstance(step, prepare.Join)]

    def events(self) -> list[Step]:
        if other := self._other({"": msg("This table, an event log")}):
            return self._proposed([self.data, other], topic="ab", combine="events", main_table=self.data.name)
        if log_fit(self.data.frame) is None:
            draw.caption(
                msg("No ID repeats here, so this is not an event log. Add the file of events or orders.")
            )
            return []
        return self._proposed([self.data], topic="ab", combine="none", reshape="events")

    def unpivot(self) -> list[Step]:
        columns = self._columns(list(self.data.frame.columns))
        name = self._name("label_name", msg("Column for their names"), "group")
        value = self._name("value_name", msg("Column for their values"), "value")
        return [prepare.Unpivot(columns, name, value)] if len(columns) > 1 else []

    def side_by_side(self) -> list[Step]:
        return self._shape("side_by_side", msg("No headings repeat in this table."))

    def transpose(self) -> list[Step]:
        return self._shape(
            "transpose", msg("This needs a column of different names, and columns of numbers.")
        )

    def lists(self) -> list[Step]:
        columns = self._columns(columns_of(self.data.frame, Kind.TEXT))
        numbers = holds_numbers(self.data.frame, columns)
        return [prepare.ExpandLists(columns, numbers=numbers)] if columns else []

    def spreads(self) -> list[Step]:
        columns = self._columns(columns_of(self.data.frame, Kind.TEXT))
        return [split_spread(self.data.frame, columns)] if columns else []

    def drop(self) -> list[Step]:
        columns = self._columns(list(self.data.frame.columns))
        return [prepare.Drop(columns)] if columns else []

    def _operand(self, column: str, rule: str) -> object:
        if rule == "above":
            return controls.number("threshold", msg("Above"), 0.0, -1e15, 1e15, about=self.about)
        if rule == "date_part":
            return controls.choice("part", msg("Part"), DATE_PARTS, "month", about=self.about)
        if rule in ("divided_by", "times"):
            numbers = sorted(numeric_columns(self.data.frame, yes_no=True), key=lambda name: name == column)
            return controls.choice("by_column", msg("The other column"), numbers, about=self.about)
        if rule == "filled":
            return None
        if values := compute(_few_values, self.data, column):
            return controls.choice("value", msg("Value"), values, about=self.about)
        return controls.text("typed_value", msg("Value"), about=self.about).strip()

    def _columns(self, among: Sequence[str], default: Sequence[str] = ()) -> tuple[str, ...]:
        return controls.choices("step_columns", msg("Columns"), among, default, about=self.about)

    def _name(self, code: str, title: Message, usual: str) -> str:
        usual = unused_name(usual, self.data.frame.columns)
        return controls.text(code, title, usual, about=self.about).strip() or usual

    def _other(self, further: dict[str, Message]) -> Dataset | None:
        files = {str(each.name): each for each in self.others}
        options = {**dict(zip(files, files, strict=True)), **further}
        if not options:
            return None
        return files.get(
            controls.choice("other", msg("From"), options, next(iter(options)), about=self.about)
        )

    def _proposed(self, datasets: Sequence[Dataset], **settings: object) -> list[Step]:
        places = dict.fromkeys((role.name for role in prepare.ROLES), st.container())
        found = roles.read(self.page, prepare.understand, datasets, places=places, **settings)
        assert isinstance(found, prepare.Preparation)
        return found.steps

    def _shape(self, code: str, otherwise: Message) -> list[Step]:
        if shape := shapes(self.data.frame, "ab").get(code):
            return shape.steps(self._columns(shape.among, shape.columns) if shape.among else ())
        draw.caption(otherwise)
        return []


MENUS: dict[str, tuple[Message, Callable[[Menu], list[Step]]]] = {
    "define": (msg("Define a column"), Menu.define),
    "stack": (msg("Stack files or sheets"), Menu.stack),
    "join": (msg("Join a file on an ID"), Menu.join),
    "events": (msg("Metrics from events or orders"), Menu.events),
    "unpivot": (msg("Turn columns into rows (unpivot)"), Menu.unpivot),
    "side_by_side": (msg("Stack tables that stand side by side"), Menu.side_by_side),
    "transpose": (msg("Swap rows and columns"), Menu.transpose),
    "lists": (msg("Expand lists into rows"), Menu.lists),
    "spreads": (msg("Split cells such as 68.4 ± 7.1"), Menu.spreads),
    "drop": (msg("Set columns aside"), Menu.drop),
}


def _few_values(data: Dataset, column: str) -> list[object]:
    counts = data.frame[column].value_counts()
    return counts.index.tolist() if len(counts) <= _MOST_LISTED else []
