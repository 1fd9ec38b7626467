"""Each column as what it is for exploring: a number, a yes/no, a survey scale or a category."""

import calendar
import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, is_identifier, is_postcode, is_unnamed, kind, name_words
from stats_core.correlation.arrays import Integers, extremes
from stats_core.correlation.inputs import TOO_MANY_LABELS, cannot_use
from stats_core.correlation.ranks import Ranked
from stats_core.explore.scales import scale_of
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, format_number, msg
from stats_core.roles import identifiers, names_user, natural_order, positive_class
from stats_core.tables import Table
from stats_core.threads import on_threads

MOST_LABELS, MOST_GROUPS, MOST_LABELS_TO_GROUP = 60, 20, 5000
MOST_VALUES_AS_GROUPS = 12
_LARGEST = 1e60  # fourth powers must not overflow
_PROBE_ROWS = 5000
_PLACE = frozenset(
    name_words(
        "country state province region county district precinct city village site store shop branch school "
        "hospital firm company department dept team"
    )
)
_UNORDERED = name_words("type category status race ethnicity gender religion occupation industry marital")
_NAMING = frozenset(name_words("id uid userid no nr number name code key"))
_AMOUNT = re.compile(
    r"(?i)(?:(<|under|less than|below|dưới)|over|more than|above|trên)?[^\w]{0,3}(\d[\d,]{0,15})"
)
MONTHS = {
    name.lower(): at % 13 for at, name in enumerate([*calendar.month_name, *calendar.month_abbr]) if name
}
_WEEKDAYS = {name.lower(): at % 7 for at, name in enumerate([*calendar.day_name, *calendar.day_abbr])}


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` are the numbers, or each row's place among `labels`, and NaN for a blank.

    `counted` are the labels whose share is the rate: the yes of a yes/no, or the top of a scale.
    `no_answers` are labels such as "Don't know", whose rows are blank here.
    """

    name: str
    type: Literal["number", "yes_no", "scale", "category"]
    values: Floats
    labels: tuple[Hashable, ...] = ()
    counted: tuple[Hashable, ...] = ()
    no_answers: tuple[Hashable, ...] = ()
    in_ranges: bool = False

    @property
    def is_number(self) -> bool:
        return self.type == "number"

    @cached_property
    def present(self) -> np.ndarray:
        present: np.ndarray = ~np.isnan(self.values)
        return present

    @cached_property
    def codes(self) -> Integers:
        """Each row's place among the labels, and −1 for a blank."""
        return np.where(self.present, self.values, -1).astype(np.intp)

    @cached_property
    def few_values(self) -> bool:
        """Whether it makes groups as it is, without being cut into ranges."""
        parts = (self.values[:200], self.values)
        return not self.is_number or all(pd.Series(part).nunique() <= MOST_VALUES_AS_GROUPS for part in parts)

    @cached_property
    def ranks(self) -> Floats:
        return Ranked(self.values).ranks()

    def outcome(self, counted: Collection[Hashable] | None = None) -> Floats:
        """The numbers, or 1 where the label is counted and 0 where it is not."""
        if self.is_number:
            return self.values
        wanted = self.counted if counted is None else counted
        return np.array([*(label in wanted for label in self.labels), np.nan])[self.codes]

    def zeros(self) -> "Variable":
        return Variable(self.name, "yes_no", np.where(self.present, self.values == 0, np.nan), (0, 1), (1,))

    def blanks(self) -> "Variable":
        return Variable(self.name, "yes_no", (~self.present).astype(float), (0, 1), (1,))

    def take(self, rows: Integers | np.ndarray | slice) -> "Variable":
        return replace(self, values=self.values[rows])

    def as_labels(self) -> "Variable":
        """With each different number as a label."""
        if not self.is_number:
            return self
        places, distinct = pd.factorize(self.values, sort=True)
        labels = tuple(int(each) if each % 1 == 0 else each for each in distinct.tolist())
        values = np.where(self.present, places, np.nan)
        if len(labels) == 2:
            return Variable(self.name, "yes_no", values, labels, labels[1:])
        return Variable(self.name, "category", values, labels)

    def largest(self, counts: Integers | None = None) -> "Variable":
        """With only its largest groups, and the other rows blank. A row may stand for `counts`."""
        if len(self.labels) <= MOST_GROUPS:
            return self
        sizes = np.bincount(self.codes + 1, counts, minlength=len(self.labels) + 1)[1:]
        kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
        places = np.full(len(self.labels) + 1, np.nan)
        places[kept] = np.arange(MOST_GROUPS)
        return Variable(self.name, "category", places[self.codes], tuple(self.labels[at] for at in kept))

    def grouped(self) -> "Variable":
        """As groups. A number with many values is cut into ranges that hold about as many rows each."""
        if self.few_values:
            return self.as_labels()
        places = np.searchsorted(range_cuts(self.values[self.present]), self.values)
        ends = pd.Series(self.values[self.present]).groupby(places[self.present]).agg(["min", "max"])
        labels = tuple(range_names(ends.to_numpy()))
        return Variable(self.name, "category", np.where(self.present, places, np.nan), labels, in_ranges=True)


def range_cuts(numbers: Floats, ranges: int = 5) -> Floats:
    """The highest value of each range but the last."""
    cuts = np.unique(np.quantile(numbers, np.arange(1, ranges) / ranges, method="lower"))
    return np.asarray(cuts[cuts < numbers.max()])


def range_names(ends: Floats) -> list[Hashable]:
    dash = "…" if ends.min() < 0 else "–"  # a dash beside minus signs cannot be read
    short = ",.1f" if np.median(np.abs(ends)) >= 5 else ".3g"
    for spec in ("d" if (ends % 1 == 0).all() else short, ".8g", ".17g"):
        texts = [
            [str(int(end)) if spec == "d" else format_number(end, spec) for end in pair] for pair in ends
        ]
        names: list[Hashable] = [low if low == high else f"{low} {dash} {high}" for low, high in texts]
        if len(set(names)) == len(names):
            break
    return names


def variable(table: Table, name: str, *, most_labels: int = MOST_LABELS) -> Variable:
    """A column that the user chose. One that cannot be used is refused with the reason."""
    found = _read(table, name, most_labels)
    if isinstance(found, Message):
        raise cannot_use(name, found)
    return found


def variables(table: Table) -> tuple[dict[str, Variable], dict[str, Message]]:
    """The columns that can be explored, and the others, each with its reason."""
    if not table.frame.columns.is_unique:
        raise InputError(msg("Two columns have the same name. Rename one of them."))
    ids = id_columns(table)
    names = [name for name in table.frame.columns.tolist() if name not in ids]
    read = on_threads(lambda name: _read(table, name, MOST_LABELS), names, rows=len(table.frame))
    usable = {each.name: each for each in read if isinstance(each, Variable)}
    return usable, ids | {
        name: each for name, each in zip(names, read, strict=True) if isinstance(each, Message)
    }


def id_columns(table: Table) -> dict[str, Message]:
    """The IDs, and the columns that name a person, as "subject" and "respondent" do."""
    frame = table.whole.frame
    people = [
        name
        for name in frame.columns.tolist()
        if (names_user(name) or is_bare_id(name)) and _tells_apart(frame[name])
    ]
    ids = {name: why for name, why in identifiers(table).items() if not is_code(frame[name])}
    return dict.fromkeys(people + _row_labels(frame), msg("an ID")) | ids


def _row_labels(frame: pd.DataFrame) -> list[str]:
    """The first column, if it alone has no name, and counts up or has no value twice: saved row labels."""
    names = frame.columns[:2].tolist()
    if [is_unnamed(name) for name in names] != [True, False]:
        return []
    head = frame[names[0]].iloc[:_PROBE_ROWS]
    counts_up = kind(head) is Kind.NUMBER and (head.diff() == 1).mean() > 0.9
    return names[:1] if (head.is_unique or counts_up) and _tells_apart(head) else []


def is_code(column: pd.Series) -> bool:
    """Values that are labels: postcodes, numbered places and kinds, and the IDs of a few shops or plans."""
    if is_postcode(column.name):
        return True
    head, words = column.iloc[:: len(column) // _PROBE_ROWS + 1].dropna(), set(name_words(column.name))
    is_place = words & _PLACE and words <= _PLACE | _NAMING
    is_sort = any(last in _UNORDERED or last.endswith("type") for last in name_words(column.name)[-1:])
    if (is_place or is_sort) and not is_identifier(column):
        most = len(head) / 2 if is_place else MOST_VALUES_AS_GROUPS
        return kind(column) is Kind.NUMBER and bool((head % 1 == 0).all()) and head.nunique() <= most
    if not is_identifier(column) or head.nunique() > min(MOST_VALUES_AS_GROUPS, len(head) / 5):
        return False
    # A bare "ID" of a few words, such as "public" and "secret", is no person's.
    worded = all(re.fullmatch(r"\D{3,}", str(each)) for each in head.unique())
    return not names_user(str(column.name)) and (worded or not is_bare_id(column.name))


def is_bare_id(name: object) -> bool:
    """An ID that does not say of what is taken for a person's."""
    return "id" in name_words(name) and set(name_words(name)) <= _NAMING


def _tells_apart(column: pd.Series) -> bool:
    head = column.iloc[:_PROBE_ROWS].dropna()
    whole = kind(head) is Kind.TEXT or (kind(head) is Kind.NUMBER and bool((head % 1 == 0).all()))
    return whole and head.nunique() > 5


def _read(table: Table, name: str, most_labels: int) -> Variable | Message:
    column, whole = table.frame[name].infer_objects(), table.whole.frame[name].infer_objects()
    if kind(whole) is Kind.TIME:
        return msg("dates or times")
    probed = whole.iloc[:_PROBE_ROWS].nunique()
    found: Variable
    if kind(whole) is Kind.NUMBER and not is_code(whole) and (probed > 2 or not _is_flag(whole)):
        values = as_floats(column)
        endless = np.isinf(values)
        found = Variable(name, "number", np.where(endless, np.nan, values) if endless.any() else values)
    elif probed > most_labels:
        return TOO_MANY_LABELS
    else:
        codes, seen = pd.factorize(column)
        labels = seen.tolist() if table.filtered_from is None else whole.dropna().unique().tolist()
        if len(labels) > min(most_labels, max(0.8 * whole.count(), 2)):
            return TOO_MANY_LABELS
        found = _labelled(whole, labels)
        places = [found.labels.index(each) if each in found.labels else np.nan for each in seen.tolist()]
        found = replace(found, values=np.array([*places, np.nan])[codes])
    for part in (found.values[:_PROBE_ROWS], found.values):  # the first rows usually settle it
        low, high = extremes(part)
        if low < high:
            fits = 1 / _LARGEST < max(-low, high) < _LARGEST
            return found if fits else msg("numbers too large or too small to work with")
    return msg("constant") if low == high else msg("all blank")


def _is_flag(numbers: pd.Series) -> bool:
    """Whether 1 means yes. Beside a 2 it may as well mean no."""
    return set(numbers.dropna().unique().tolist()) in ({0, 1}, {-1, 1})


def _labelled(column: pd.Series, labels: Sequence[Hashable]) -> Variable:
    name, none = str(column.name), np.empty(0)
    labels = [int(each) if isinstance(each, float) and each % 1 == 0 else each for each in labels]
    if scale := scale_of(labels):
        others = tuple(each for each in labels if each not in scale.answers)
        return Variable(name, "scale", none, scale.answers, scale.top, others)
    ordered = _in_order(column, labels)
    if len(ordered) == 2:
        yes = ordered[ordered.index(positive_class(column).value)]
        return Variable(name, "yes_no", none, ordered, (yes,))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Variable(name, "scale", none, ordered, ordered[(len(ordered) + 1) // 2 :])
    return Variable(name, "category", none, ordered)


def _in_order(column: pd.Series, labels: Sequence[Hashable]) -> tuple[Hashable, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(sorted(labels, key=column.cat.categories.tolist().index))
    for names in (MONTHS, _WEEKDAYS):
        if all(str(each).lower()[:3] in names and len(str(each).split()) == 1 for each in labels):
            return tuple(sorted(labels, key=lambda each: names[str(each).lower()[:3]]))
    if all(isinstance(each, int | float) for each in labels):
        return tuple(np.sort(np.array(labels, dtype=object)))
    if all(_AMOUNT.match(str(each)) for each in labels):
        return tuple(sorted(labels, key=_by_amount))
    return tuple(sorted(labels, key=natural_order))


def _by_amount(label: Hashable) -> tuple[int, bool, str]:
    """Sorts bands such as "Under 18", "18–29" and "$25,000+"."""
    below, digits = next(_AMOUNT.finditer(str(label))).groups()
    return int(digits.replace(",", "")), not below, natural_order(label)
