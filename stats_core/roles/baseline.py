"""Which of several groups, versions or files is the baseline: the control, or "before"."""

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase, digits
from typing import TypeVar

from stats_core.columns import has_words, name_words
from stats_core.messages import msg
from stats_core.roles.guess import Guess
from stats_core.roles.role import as_text

L = TypeVar("L", bound=Hashable)

CONTROL_WORDS = ("control", "ctrl", "holdout", "placebo", "baseline", "original", "đối chứng")
_OLD = (*name_words("before old stable previous prev pre legacy existing champion base trước cũ"), "hiện tại")
_NEW = name_words("after new candidate canary treatment treated challenger variant test next post sau mới")
# These are the baseline beside a new thing, and may be the new thing beside anything else.
_LEANS_OLD = name_words("current main master default without no none off false")
_SERIAL = re.compile(r"(\d+(?:[-._: ]\d+)*|(?<![^\W_])[A-Za-z](?![^\W_]))")
_LETTERED = re.compile(r"([A-Z])\s?[:(–—]")
_VERSION = re.compile(r"(?<![^\W_])v\d|\d+\.\d+\.\d+|20\d\d-\d\d-\d\d", re.IGNORECASE)
_SWITCHES = ({"0", "1"}, {"false", "true"}, {"no", "yes"}, {"off", "on"})


def baseline(
    labels: Sequence[L], *, column: object = "", spans: Mapping[L, tuple[float, float]] | None = None
) -> Guess[L]:
    """The baseline, with the other labels as its rivals, from earliest to latest.

    Words such as "control" and "old" decide. Failing those, times do where the sides took turns, and so do
    version numbers, unless the two disagree. `spans` holds each side's first and mean time, and `column`
    is the name of the column that the labels are from.
    """
    by_number = sorted(labels, key=natural_order)
    by_time = _in_turn(spans) if spans else None
    texts = {label: as_text(label) for label in labels}
    if {text.lower() for text in texts.values()} in _SWITCHES:
        marks_control = has_words(column, *CONTROL_WORDS, *_OLD)
        marks_new = has_words(column, *_NEW, "treat", "variation", "arm", "exposed", "enabled")
        first, second = by_number[::-1] if marks_control and not marks_new else by_number
        known = marks_control != marks_new or texts[first].lower() == "off"
        return Guess(first, "evidence" if known else "open", (second,))
    ages = {label: _age(text) for label, text in texts.items()}
    first, *rest = sorted(by_time or by_number, key=ages.__getitem__)
    if not rest or (ages[first] < ages[rest[0]] and (ages[first] < -1 or ages[rest[0]] > 0)):
        return Guess(first, "evidence", tuple(rest))
    in_series = _in_series(list(texts.values()), column)
    if by_time and in_series and by_time != by_number:
        return Guess(first, "open", tuple(rest), msg("The names and the times give different orders."))
    known = by_time == [first, *rest] or (in_series and len(set(ages.values())) == 1)
    return Guess(first, "evidence" if known else "open", tuple(rest))


def natural_order(label: Hashable) -> str:
    """A key that sorts "v9" before "v10"."""
    return re.sub(r"\d+", lambda run: run[0].zfill(20), as_text(label).lower())


def _age(text: str) -> int:
    """Below zero for the baseline's words, the surest lowest, and above zero for the new thing's."""
    if has_words(text, *CONTROL_WORDS):
        return 0 if has_words(text, "no", "non", "not") else -3
    if has_words(text, *_OLD) != has_words(text, *_NEW):
        return -2 if has_words(text, *_OLD) else 1
    return -has_words(text, *_LEANS_OLD)


def _in_series(texts: list[str], column: object) -> bool:
    """Whether names differ only in a version, an ISO date or a letter. Other numbers may be sizes.

    A column's 0, 1, 2 are a series too, and so are "A: plain" and "B: with reviews".
    """
    letters = sorted(found[1] for text in texts if (found := _LETTERED.match(text)))
    from_zero = sorted(texts) == list(digits[: len(texts)]) and len(texts) > 2 and bool(column)
    if from_zero or letters == list(ascii_uppercase[: len(texts)]):
        return True
    pieces = [_SERIAL.split(text) for text in texts]
    if len({tuple(each[::2]) for each in pieces}) > 1:
        return False
    differing = [serials for serials in zip(*pieces, strict=True) if len(set(serials)) > 1]
    if len(differing) != 1:
        return False
    if all(serial.isalpha() for serial in differing[0]):
        return "a" in map(str.lower, differing[0])
    numbered = has_words(column, "version", "release", "build") and all(map(str.isdigit, texts))
    return numbered or all(map(_VERSION.search, texts))


def _in_turn(spans: Mapping[L, tuple[float, float]]) -> list[L] | None:
    """The sides by their start, if none began before the one ahead of it was half over."""
    ordered = sorted(spans, key=spans.__getitem__)
    return ordered if all(spans[a][1] < spans[b][0] for a, b in pairwise(ordered)) else None
