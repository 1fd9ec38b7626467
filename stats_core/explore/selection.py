"""Which of the real patterns are worth showing, and in what order."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stats_core.columns import has_words, name_words
from stats_core.correlation.arrays import shared
from stats_core.explore.candidates import Candidate
from stats_core.explore.construction import Formula
from stats_core.explore.screen import Screen

_SAME_THING, _SAME_LABELS, _OBVIOUS, _ALIKE = 0.97, 0.9, 0.9, 0.85
_WEIGHTS = {"reversal": 1.6, "zeros": 1.2, "latest": 1.5}
_MOST_OF_A_KIND = {"zeros": 1, "blanks": 1, "reversal": 1, "trend": 2, "latest": 2}


@dataclass(frozen=True, eq=False)
class Selection:
    """`outcome` is the column that the table seems to be about, and `focus` one that the user named."""

    screened: Screen
    made: Sequence[Formula]
    outcome: str | None
    focus: str | None

    def by_construction(self, a: str, b: str) -> bool:
        """Whether two columns could hardly be unrelated."""
        if self._sources[a] & self._sources[b] or any({a, b} <= bound for bound in self._bound):
            return True
        return self.screened.strength(a, b) > 0.4 and self._is_part(a, b)

    def is_one_thing(self, a: str, b: str) -> bool:
        """Whether two columns seem to measure the same, which is news only if nothing else is."""
        first, second, strength = (
            self.screened.variables[a],
            self.screened.variables[b],
            self.screened.strength(a, b),
        )
        if first.is_number and second.is_number:
            # "Budget" and "budget 2013" are one thing, measured twice.
            shorter, longer = sorted((set(name_words(a)), set(name_words(b))), key=len)
            return strength > (0.8 if shorter < longer else _SAME_THING)
        # Two flags that are never both set are labels of one category.
        exclusive = first.type == second.type == "yes_no" and not np.nansum(
            first.outcome() * second.outcome()
        )
        labels = not (first.is_number or second.is_number)
        return (exclusive and self.outcome not in (a, b)) or (labels and strength > _SAME_LABELS)

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        """Each column with all that went into its arithmetic, however many steps back."""
        sources = {name: {name} for name in self.screened.variables}
        for _ in range(3):
            for name, parts, how in self.made:
                if how in ("sum", "product") and name in sources:
                    sources[name] = sources[name].union(*(sources.get(part, ()) for part in parts))
        return sources

    @cached_property
    def _bound(self) -> list[set[str]]:
        """Shares of one whole are all bound together, and so are the part and the whole behind a share."""
        bound = []
        for name, parts, how in self.made:
            ratio = self.screened.variables.get(name)
            is_share = how == "product" and ratio is not None and np.nanmax(ratio.values) <= 1
            bound += [{name, *parts}] if how == "shares" or is_share else [{name, part} for part in parts]
        return bound

    def _is_part(self, a: str, b: str) -> bool:
        """Whether one amount never exceeds the other, though their ranges overlap: wins and games played."""
        pair = [self.screened.variables[name] for name in (a, b)]
        part, whole = sorted(shared(pair[0].values, pair[1].values), key=np.sum)
        if not all(each.is_number for each in pair) or len(part) < 20 or part.min() < 0:
            return False
        counts = not (part % 1).any() and not (whole % 1).any() and part.min() <= 0.05 * whole.mean()
        by_chance = np.searchsorted(np.sort(whole), part).mean() / len(part)
        return bool((counts or _akin(a, b)) and np.mean(part > whole) <= 0.002 and by_chance > 0.02)

    def is_indirect(self, candidate: Candidate) -> bool:
        """Whether a third column, closer to both, accounts for it, as a town's size does for its counts."""
        a, b = candidate.columns[0], candidate.columns[-1]
        r = self.screened.by_rank
        if candidate.kind not in ("groups", "relation") or self.focus or a not in r or b not in r:
            return False
        to_a, to_b, direct = r[a].to_numpy(), r[b].to_numpy(), r[a][b]
        partial = (direct - to_a * to_b) / np.sqrt(((1 - to_a**2) * (1 - to_b**2)).clip(1e-12))
        closer = np.minimum(np.abs(to_a), np.abs(to_b)) > abs(direct) + 1e-9
        thirds = r.columns[closer & (np.abs(partial) < abs(direct) / 3)]
        return any(
            not any(self.by_construction(end, c) or self.is_one_thing(end, c) for end in (a, b))
            for c in thirds
        )

    def next(self, real: Sequence[Candidate], shown: Sequence[Candidate]) -> Candidate:
        """The weightiest. Of near-repeats that are as strong, the one with the earliest columns."""
        uses = Counter(name for each in shown for name in each.columns if name != self.focus)
        kinds = Counter(each.kind for each in shown if self.outcome not in each.columns)
        top = max(real, key=lambda each: self._weight(each, uses) * 0.9 ** kinds[each.kind])
        twins = [
            each
            for each in real
            if each.kind == top.kind and each.size >= 0.95 * top.size and self._repeats(each, top)
        ]
        places = {name: at for at, name in enumerate(self.screened.variables)}
        return min(
            twins,
            key=lambda each: (
                self.outcome not in each.columns,
                sum(places.get(name, 0) for name in each.columns),
            ),
        )

    def still_new(self, real: Sequence[Candidate], shown: Sequence[Candidate]) -> list[Candidate]:
        last = shown[-1]
        full = sum(each.kind == last.kind for each in shown) == _MOST_OF_A_KIND.get(last.kind)
        return [each for each in real if not (self._repeats(each, last) or (full and each.kind == last.kind))]

    def _weight(self, candidate: Candidate, uses: Mapping[str, int]) -> float:
        """Size, more for the outcome, and less for the obvious and for columns already shown."""
        kind, columns, size = candidate.kind, candidate.columns, candidate.size
        weight = size * _WEIGHTS.get(kind, 1) * (2.5 if self.outcome in columns[:2] else 1)
        if kind == "blanks" and size > _OBVIOUS:  # most likely a field that does not apply there
            weight *= 0.4
        if kind in ("groups", "relation"):
            types = {self.screened.variables[name].type for name in columns}
            if types == {"category"} or size > _OBVIOUS + 0.05 * (types != {"number"}):
                weight *= 0.5
            labels = max(len(self.screened.variables[name].labels) for name in columns)
            if labels > 6 and any(has_words(name, "year", "age") for name in columns):
                weight *= 0.4  # it would be told as the share of one label in many
            if size > 0.5 and _akin(*columns):
                weight *= 0.5
            if "scale" in types:  # that happy people tick every box is the least news in a survey
                weight *= 1.7 if {"category", "yes_no"} & types else 0.5
        for name in columns[kind in ("trend", "latest") :]:
            weight *= (0.93 if name == self.outcome else 0.7) ** uses[name]
        return weight

    def _repeats(self, one: Candidate, other: Candidate) -> bool:
        """Whether it is about the same two things, under these names or those of near-repeats."""
        ours, theirs, kinds = one.columns[:2], other.columns[:2], {one.kind, other.kind}
        if len(ours) != len(theirs) or (len(kinds) > 1 and kinds & {"trend", "latest", "blanks"}):
            return False
        if len(others := set(ours) ^ set(theirs)) <= 2:
            return not others or self.screened.strength(*others) > _ALIKE
        return any(
            all(self.screened.strength(a, b) > _ALIKE for a, b in zip(ends, theirs, strict=True))
            for ends in (ours, ours[::-1])
        )


def _akin(a: str, b: str) -> bool:
    """Whether a word of one name is in the other, as with "fatal" and "nfatal"."""
    return any(
        word in other.lower()
        for name, other in ((a, b), (b, a))
        for each in name_words(name)
        for word in re.findall(r"[^\W\d]{4,}", each)
    )
