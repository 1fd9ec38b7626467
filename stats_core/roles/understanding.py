"""How a table is understood for one analysis: each role's value, what is open, and what is left out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from stats_core.columns import require_columns
from stats_core.messages import InputError, Message, msg, sentences
from stats_core.roles.guess import Guess
from stats_core.roles.role import Measurement, OpenQuestions, Question, Role, UnfitAnswer, as_text
from stats_core.tables import Table
from stats_core.tables.codes import MissingCode

T = TypeVar("T")
MOST_CANDIDATES = 12
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Answer:
    """A role's value in one table. `among` is all that it could be, and `question` is set while open."""

    role: Role
    guess: Guess[Any]
    among: tuple[Any, ...]
    question: Question | None


class Understanding:
    """A topic's `understand` calls `settle` for each role in turn; later guesses build on earlier values.

    A role that does not apply to the table is not settled, and then has no control and no question.
    `measure` may be set to give what can be shown while only the direction is open. `doubtful` holds the
    possible missing-value codes in the columns used. `reads_all_rows` says that the analysis goes through an
    engine's whole table, and not only its sample.
    """

    def __init__(self, roles: Sequence[Role], data: Table | pd.DataFrame, given: Mapping[str, Any]) -> None:
        if unknown := given.keys() - {role.name for role in roles}:
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
        self.table, self.given = as_table(data), given
        self.answers: dict[str, Answer] = {}
        self.left_out: list[Message] = []
        self.doubtful: list[MissingCode] = []
        self.reads_all_rows = False
        self.measure: Callable[[], Measurement | None] | None = None

    def __getitem__(self, name: str) -> Any:
        return self.answers[name].guess.value

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self.answers else default

    def settle(
        self,
        role: Role,
        guess: Guess[T] | Callable[[], Guess[T]],
        among: Sequence[Any] | None = None,
        *,
        question: Message | None = None,
        sample: Callable[[Any], object] | None = None,
    ) -> T:
        """The user's value for a role, or else the guess, which may be a function so as to be skipped.

        `among` defaults to the role's choices or the table's columns. `question` words the role's own for
        this table, and `sample` gives what is shown beside a candidate.
        """
        allowed = tuple(role.choices or self.table.frame.columns.tolist() if among is None else among)
        found: Guess[Any]
        if role.name in self.given:
            found = Guess(self._fit(role, self.given[role.name], allowed), "given")
        else:
            found = guess() if callable(guess) else guess
        asked = None
        if not found.settled:
            likeliest: Any = (found.value or (None,) * role.optional) if role.many else (found.value,)
            candidates = tuple(dict.fromkeys([*likeliest, *(found.rivals or allowed)]))
            candidates = candidates[: max(MOST_CANDIDATES, len(likeliest))]
            if role.optional and None not in candidates:
                candidates = (*candidates, None)
            show = sample or (self._cells if role.names_column else lambda _: None)
            samples = tuple(None if each is None else show(each) for each in candidates)
            asked = Question(role, question or role.question or role.label, candidates, samples, found.why)
        self.answers[role.name] = Answer(role, found, allowed, asked)
        value: T = found.value
        return value

    def leave_out(self, columns: Sequence[str], reason: Message) -> None:
        """Name plausible columns that the verdict does not use. For rows, add a sentence to `left_out`."""
        if columns:
            self.left_out.append(not_used(columns, reason))

    @property
    def questions(self) -> list[Question]:
        return [answer.question for answer in self.answers.values() if answer.question]

    @cached_property
    def measured(self) -> Measurement | None:
        only_direction = [question.option for question in self.questions] == ["goal"]
        return self.measure() if self.measure and only_direction else None

    def require(self) -> "Understanding":
        """Raise `OpenQuestions` unless every role is settled."""
        if self.questions:
            raise OpenQuestions(self.questions, self.measured)
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that give this understanding again, whatever a later release would guess."""
        return {name: answer.guess.value for name, answer in self.answers.items()}

    @property
    def read_as(self) -> Message:
        return sentences(*(each.role.reading(each.guess.value) for each in self.answers.values()))

    def _fit(self, role: Role, value: Any, allowed: tuple[Any, ...]) -> Any:
        """The table's own value for one that may have been typed, as "1" is for the label 1."""
        by_text = {as_text(each): each for each in allowed}

        def fit(one: Any) -> Any:
            for text in (as_text(one), as_text(one).removesuffix(".0"), as_text(one).capitalize()):
                if text in by_text and (text == as_text(one) or not isinstance(by_text[text], str)):
                    return by_text[text]
            if not isinstance(one, str) and one in allowed:
                return allowed[allowed.index(one)]
            raise UnfitAnswer(self._refusal(role, one, list(by_text)), role.name, one)

        if role.many:
            listed = [value] if isinstance(value, str) else value or ()
            return tuple(dict.fromkeys(fit(each) for each in listed if each != ""))
        return None if role.optional and as_text(value) == "" else fit(value)

    def _refusal(self, role: Role, value: object, allowed: list[str]) -> Message:
        try:
            require_columns(self.table.frame, as_text(value) if role.names_column else None)
        except InputError as error:
            return error.message
        return msg(
            "{role}: “{value}” cannot be used here. The choices are {allowed}.",
            role=role.label,
            value=as_text(value),
            allowed=allowed or msg("None"),
        )

    def _cells(self, name: str) -> list[object] | None:
        frame = self.table.frame
        if name not in frame.columns:
            return None
        spread = frame[name].iloc[:: max(len(frame) // _SAMPLE_ROWS, 1) | 1]
        cells = spread.dropna().drop_duplicates().head(4).tolist()
        return [cell[:30] if isinstance(cell, str) else cell for cell in cells]


def not_used(columns: Sequence[str], reason: Message) -> Message:
    return msg("Not used: {columns} ({reason}).", columns=list(columns), reason=reason)


def is_ibis(data: object) -> bool:
    return type(data).__module__.startswith("ibis.")


def as_table(data: Table | pd.DataFrame) -> Table:
    """An Ibis table is taken too, and stays in its engine."""
    if is_ibis(data):
        from stats_core.engines.remote import table_of

        return table_of(data)
    return data if isinstance(data, Table) else Table(data)
