"""The words for designs, metrics and models, and a metric's numbers in its own units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from signal_or_noise.figures.labels import shortened
from signal_or_noise.reports.numbers import between, rounded, with_interval
from stats_core import Estimate
from stats_core.messages import Message, Number, format_number, msg, plural, quoted
from stats_core.models import Design, Leaderboard
from stats_core.models.inputs import METRIC_NAMES
from stats_core.models.reading.names import is_rate
from stats_core.roles import direction

LONGEST_LABEL = 44

METRICS = {**METRIC_NAMES, "score": msg("Score")}


def rows(design: Design, n: int) -> Message:
    """So many rows, in the design's own word for them."""
    if design.has_truth:
        return plural("{n} example", "{n} examples", n=n)
    if design == Design.PAIRED:
        return plural("{n} paired result", "{n} paired results", n=n)
    if design == Design.FOLDS:
        return plural("{n} fold", "{n} folds", n=n)
    if design == Design.DATASETS:
        return plural("{n} data set", "{n} data sets", n=n)
    return plural("{n} run of each model", "{n} runs of each model", n=n)


@dataclass(frozen=True)
class Words:
    """How one leaderboard is worded. `titles` name the models that are ours rather than the user's."""

    board: Leaderboard
    titles: Mapping[str, Message] = field(default_factory=dict)

    def name(self, model: str) -> Message | str:
        return self.titles.get(model, model)

    def quoted(self, model: str) -> Message:
        return quoted(self.name(model))

    def label(self, model: str) -> Message | str:
        return self.titles.get(model) or self._short_names.get(model, model)

    @cached_property
    def _short_names(self) -> dict[str, str]:
        names = list(self.board.ranking)
        return dict(zip(names, shortened(names, LONGEST_LABEL), strict=True))

    @property
    def metric(self) -> Message | str:
        name = METRICS.get(self.board.metric, self.board.metric)
        negated = self.board.higher_is_better and all(each.value < 0 for each in self.board.scores.values())
        is_loss = direction(self.board.metric).value == "lower"
        return msg("Negative {metric}", metric=name) if negated and is_loss else name

    @property
    def direction(self) -> Message:
        return msg("higher is better") if self.board.higher_is_better else msg("lower is better")

    def with_direction(self, title: Message | str) -> Message:
        return msg("{metric}, {direction}", metric=title, direction=self.direction)

    def minus(self, a: str, b: str) -> Message:
        return msg("{a} minus {b}", a=self.quoted(a), b=self.quoted(b))

    @property
    def percent(self) -> bool:
        return self.board.span is not None and is_rate(self.board.metric)

    @property
    def factor(self) -> float:
        """What turns a score into the number shown: percentage points for a rate."""
        return 100 / (self.board.span or 1) if self.percent else 1

    def _shown(self, model: str) -> Estimate:
        return self.board.scores[model].scaled(self.factor / 100 if self.percent else 1)

    def score(self, model: str) -> Number:
        score = self._shown(model)
        if not self.has_interval(model):
            return Number(score.value, ".2%" if self.percent else ".5g")
        return rounded(score, percent=self.percent).value

    def has_interval(self, model: str) -> bool:
        return self.board.scores[model].high < float("inf")

    def interval(self, model: str) -> Message | None:
        return between(self._shown(model), percent=self.percent) if self.has_interval(model) else None

    def score_with_interval(self, model: str) -> Message | Number:
        if not self.has_interval(model):
            return self.score(model)
        return with_interval(self._shown(model), percent=self.percent)

    def gap_with_interval(self, estimate: Estimate) -> Message | Number:
        if estimate.high == float("inf"):
            return Number(estimate.value * self.factor, "+.4g")
        return with_interval(estimate.scaled(self.factor), signed=True)

    def gap_in_words(self, estimate: Estimate) -> Message:
        """Such as "+0.9 points (+0.2 to +1.6)"."""
        return with_interval(estimate.scaled(self.factor), signed=True, unit=self.amount)

    def amount(self, number: Number) -> Message | Number:
        """A gap with its unit."""
        if not self.percent:
            return number
        one = format_number(number.value, number.spec).lstrip("+−") == "1"
        return msg("{gap} point", gap=number) if one else msg("{gap} points", gap=number)

    def exact(self, gap: float) -> Message | Number:
        return self.amount(Number(round(gap * self.factor, 12) or gap, ".3g"))

    def heading(self, text: Message) -> Message:
        """The title of an axis or a column of gaps."""
        return msg("{title} (points)", title=text) if self.percent else text
