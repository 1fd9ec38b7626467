"""What a step can ask of each student: a guess, a draw of their own, or one of two wordings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from signal_or_noise.reports.blocks import Chart, Report
from stats_core import Estimate
from stats_core.messages import InputError, Message, Number, msg

YES_OR_NO = {"yes": msg("Yes"), "no": msg("No")}
# Only whole numbers are asked for, so that "31.234" and "31,234" can mean the same in both languages.
_WHOLE_NUMBER = re.compile(r"[0-9]{1,9}|[1-9][0-9]{0,2}(?:[.,\s][0-9]{3}){1,2}")


@dataclass(frozen=True)
class Range:
    low: int
    high: int
    unit: Message
    is_percent: bool = False

    def worded(self, value: float) -> Message | Number:
        number = Number(value, ",.0f" if value == round(value) else ",.1f")
        return msg("{value}%", value=number) if self.is_percent else number

    @property
    def hint(self) -> Message:
        return msg("Enter a whole number from {low} to {high}.", low=self.low, high=self.high)


Answers: TypeAlias = Mapping[str, Message | str] | Range


@dataclass(frozen=True)
class Question:
    """`text` may name the step's settings. `evidence` takes the scene's report, and `truth` its result."""

    text: Message
    answers: Answers
    evidence: Callable[[Report], Chart]
    truth: Callable[[Any], str | float]

    def solution(self, truth: str | float) -> Message:
        answers = self.answers
        said = answers.worded(float(truth)) if isinstance(answers, Range) else answers[str(truth)]
        return msg("Answer: {answer}", answer=said)


@dataclass(frozen=True)
class Draw:
    """Each student presses `button` once, and `run` draws an interval for them."""

    text: Message
    button: Message
    run: Callable[..., Estimate]
    own_result: Callable[[Estimate, bool], Message]
    so_far: Callable[[Sequence[Estimate]], Chart]
    report: Callable[[Sequence[Estimate]], Report]


@dataclass(frozen=True)
class Split:
    """Each student says yes or no to one of two `wordings`. Only `text` is on the projector."""

    text: Message
    wordings: Mapping[str, Message]
    report: Callable[[Sequence[tuple[str, bool]]], Report]


Task: TypeAlias = Question | Draw | Split


def checked(answers: Answers, typed: object) -> str | int:
    """The choice or the number in range that was sent. Nothing else that a phone sends is kept."""
    text = str(typed).strip()
    if not isinstance(answers, Range):
        if text not in answers:
            raise InputError(msg("Pick one of the answers."))
        return text
    text = text.removesuffix("%").strip()
    if not _WHOLE_NUMBER.fullmatch(text):
        raise InputError(answers.hint)
    if not answers.low <= (number := int(re.sub(r"\D", "", text))) <= answers.high:
        raise InputError(answers.hint)
    return number
