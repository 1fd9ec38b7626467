"""What the four reports share: examples, amounts in their units, and the names of what is measured."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.numbers import rounded
from signal_or_noise.reports.snippets import snippet
from stats_core import Estimate, explore
from stats_core.messages import Message, Number, msg, quoted
from stats_core.roles import Understanding, as_text

TAXIS = Example("taxis", msg("Simulated: taxi rides"), explore.taxi_example)
SURVEY = Example("survey", msg("Simulated: a staff survey"), explore.survey_example)
SIGNUPS = Example("signups", msg("Simulated: monthly sign-ups"), explore.signups_example)
HOMES = Example("homes", msg("Simulated: house sales"), explore.homes_example)

NO_CAUSE = msg("This shows what goes together in this table, not what causes what.")
_YES = ("1", "true", "yes", "y", "có")


@dataclass(frozen=True)
class Amounts:
    """Writes values in a column's unit, or as rates, whose gaps are in percentage points.

    With a `spec`, all values are rounded alike.
    """

    unit: str = ""
    is_rate: bool = False
    spec: str | None = None

    @classmethod
    def of(cls, data: Dataset, column: str | None, *, is_rate: bool = False) -> "Amounts":
        return cls("" if is_rate else data.table.units.get(column or "", ""), is_rate)

    def value(self, value: float, like: Estimate) -> object:
        """Rounded as far as the interval `like` supports."""
        if self.is_rate:
            return Number(value, ".1%" if value < 1e-9 or value >= 0.001 else ".3%")
        return self._in_unit(_coarse(Number(value, self.spec or rounded(like).value.spec), like))

    def level(self, estimate: Estimate) -> object:
        return self.value(estimate.value, estimate)

    def actual(self, value: float, like: Estimate) -> object:
        """A value that was observed, and so keeps its whole digits."""
        return (
            self.value(value, like)
            if self.is_rate
            else self._in_unit(Number(value, rounded(like).value.spec))
        )

    def exactly(self, value: float) -> object:
        return self._in_unit(Number(value, ",.10g"))

    def range(self, estimate: Estimate) -> Message:
        if math.isinf(estimate.low) or math.isinf(estimate.high):
            return msg("too little data for a range")
        return msg(
            "{low} to {high}",
            low=self.value(estimate.low, estimate),
            high=self.value(estimate.high, estimate),
        )

    def gap(self, estimate: Estimate, *, signed: bool = False, interval: bool = True) -> object:
        ends = rounded(estimate.scaled(100 if self.is_rate else 1), signed=signed)
        value, low, high = (_coarse(end, estimate) for end in ends)
        size = msg("{n} percentage points", n=value) if self.is_rate else self._in_unit(value)
        if not interval or math.isinf(estimate.low) or math.isinf(estimate.high):
            return size
        return msg("{value} (95% CI {low} to {high})", value=size, low=low, high=high)

    def _in_unit(self, number: Number) -> object:
        if not self.unit:
            return number
        if self.unit in "$£€":
            number = Number(number.value, number.spec.replace(".1f", ".2f"))
        if self.unit in "$£€" and number.value >= 0 and "+" not in number.spec:
            return Message("{unit}{n}", {"unit": Message(self.unit), "n": number})
        return Message("{n}{unit}" if self.unit == "%" else "{n} {unit}", {"n": number, "unit": self.unit})


def _coarse(number: Number, like: Estimate) -> Number:
    """An estimate that is unsure by thousands has no use for its last digits."""
    width = like.high - like.low
    if not (1000 <= width < math.inf and math.isfinite(number.value)):
        return number
    return Number(round(number.value, 2 - math.floor(math.log10(width))) or number.value, number.spec)


def label(value: Hashable) -> object:
    """A label as it stands in the table: 2008 is a year, and takes no separator."""
    return msg("blank") if value is None else value if isinstance(value, bool) else as_text(value)


def quoted_labels(values: Iterable[Hashable]) -> list[Message]:
    return [quoted(label(value)) for value in values]


def subject(column: str, measure: str, counted: Sequence[Hashable] = ()) -> Message:
    """What is measured, to start a sentence or title an axis."""
    if measure == "blanks" or tuple(counted) == (None,):
        return msg("The share of blanks in “{column}”", column=column)
    if len(counted) == 1 and as_text(counted[0]).lower() in _YES and len(column.split()) <= 2:
        return msg("The rate of “{column}”", column=column)
    if counted:
        answers: object = quoted_labels(counted)[0]
        for other in quoted_labels(counted)[1:]:
            answers = msg("{first} or {second}", first=answers, second=other)
        if measure == "sum":
            return msg("The number of {answers} in “{column}”", answers=answers, column=column)
        return msg("The share of {answers} in “{column}”", answers=answers, column=column)
    return {
        "mean": msg("The mean of “{column}”", column=column),
        "median": msg("The median of “{column}”", column=column),
        "sum": msg("The total of “{column}”", column=column),
    }[measure]


def about(data: Dataset, found: Understanding, function: str, **options: object) -> dict[str, Any]:
    """The parts of a report that say where it comes from."""
    result = call(f"explore.{function}", Source("table"), **found.arguments, **options)
    return {"sources": [data], "understood": [found], "snippet": snippet(table=data.code, result=result)}
