"""An analysis's input, declared once. Options, controls, questions and snippets are made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from stats_core.messages import InputError, Message, msg, sentences


@dataclass(frozen=True, eq=False, kw_only=True)
class Role:
    """`name` is the keyword in Python and, unless `flag` differs, the command's option.

    The value is a column, or else one of `choices`, or with `column=False` a label from the data.
    `many` takes several, and `optional` takes `None` for "there is none". `switches` are further options
    of the command that each give one value. `says` words the value, as `{value}`, in the "read as" line.
    A role that is `of_file` is also an option of `read_table`, and one answer holds for every analysis.
    On a page, an answer belongs to the values of the roles that it `follows`, as a direction to its metric.
    """

    name: str
    label: Message
    help: Message
    question: Message | None = None
    says: Message | None = None
    choices: Mapping[Any, Message] = field(default_factory=dict)
    column: bool = True
    many: bool = False
    optional: bool = False
    flag: str = ""
    switches: Mapping[str, object] = field(default_factory=dict)
    of_file: bool = False
    follows: tuple[str, ...] = ()

    @property
    def option(self) -> str:
        return self.flag or f"--{self.name.replace('_', '-')}"

    @property
    def names_column(self) -> bool:
        return self.column and not self.choices

    def worded(self, value: object) -> object:
        """A value as the user sees it."""
        if isinstance(value, tuple):
            return [self.worded(each) for each in value] or msg("None")
        return self.choices.get(value) or (msg("None") if value is None else as_text(value))

    def reading(self, value: object) -> Message | None:
        if self.says is None or value is None or value == ():
            return None
        return replace(self.says, values={"value": self.worded(value)})


@dataclass(frozen=True)
class Question:
    """`candidates` come likeliest first, each with its entry in `samples`: cells, a message or `None`."""

    role: Role = field(repr=False)
    text: Message
    candidates: tuple[Any, ...]
    samples: tuple[object, ...] = field(repr=False)
    why: Message | None = None

    @property
    def option(self) -> str:
        """The keyword that answers it."""
        return self.role.name


class Measurement(NamedTuple):
    """What can be said before the questions are answered, in words that take no side."""

    result: object
    text: Message


class OpenQuestions(InputError):
    """The table does not settle something that the verdict would rest on."""

    def __init__(self, questions: Sequence[Question], measured: Measurement | None = None) -> None:
        asks = [
            msg(
                "{question} Set “{option}” to one of {candidates}.",
                question=each.text,
                option=each.option,
                candidates=[repr(str(one) if isinstance(one, str) else one) for one in each.candidates],
            )
            for each in questions
        ]
        super().__init__(sentences(*asks))
        self.questions, self.measured = tuple(questions), measured

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.questions, self.measured)


class UnfitAnswer(InputError):
    """A given `value` is not among those that its role can take in this table."""

    def __init__(self, message: Message, name: str = "", value: object = None) -> None:
        super().__init__(message)
        self.name, self.value = name, value


def as_text(value: object) -> str:
    """A value as a command or a workspace spells it. A label of 1 reads the same beside a blank, as 1.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else "" if value is None else str(value)
