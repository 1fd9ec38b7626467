"""Survey answers in their order, from "Strongly disagree" to "Strongly agree" and the like."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stats_core.columns import has_words, name_words

_NO_ANSWER = (
    *("don t know", "do not know", "not applicable", "n a", "na", "no answer", "no opinion", "refused"),
    *("prefer not", "not answered", "did not answer", "unfamiliar", "không biết", "không áp dụng"),
)
_MIDDLE = (
    *name_words("neutral neither undecided unsure average fair sometimes medium moderate okay ok"),
    *(
        "not sure",
        "about the same",
        "half the time",
        "bình thường",
        "trung lập",
        "trung bình",
        "thỉnh thoảng",
    ),
)
# Words that are a rung by themselves.
_RUNGS = {
    -3: (*name_words("never terrible awful"), "không bao giờ"),
    -2: (*name_words("rarely seldom poor bad low worse difficult hard negative oppose"), "hiếm khi", "kém"),
    -1: ("occasionally", "once in a while", "below average", "a little"),
    1: ("above average", "some"),
    2: (
        *name_words("often frequently usually good high better easy positive support agree satisfied likely"),
        *name_words("important useful helpful happy confident comfortable interested familiar effective"),
        *name_words("favorable favorably favourable approve concerned worried tốt"),
        *("most of the time", "đồng ý", "hài lòng", "thường xuyên", "quan trọng"),
    ),
    4: (*name_words("always excellent outstanding"), "a lot", "a great deal", "luôn luôn", "xuất sắc"),
}
_STRENGTHS = {
    1.8: name_words("extremely completely totally"),
    1.5: (*name_words("strongly very much highly rất"), "at all", "hoàn toàn"),
    0.6: name_words("somewhat mostly fairly moderately tend too so khá"),
    0.3: name_words("slightly hơi"),
}
_GRADES = name_words("very somewhat extremely slightly moderately strongly fairly rất khá hơi")
_NUMBERED = re.compile(r"\s*\(?(\d{1,2})\s*(?:$|[-–=.:)(]\s*[^\W\d]| [^\W\d])")


class Scale(NamedTuple):
    """`answers` run from lowest to highest, and `top` are those above the middle."""

    answers: tuple[str, ...]
    top: tuple[str, ...]


def scale_of(labels: Sequence[object]) -> Scale | None:
    """The order of a column's labels, if every one that is an answer has a place of its own."""
    answers = [
        each
        for each in labels
        if isinstance(each, str) and name_words(each) and not has_words(each, *_NO_ANSWER)
    ]
    if not 3 <= len(answers) <= 11 or not all(isinstance(each, str) for each in labels):
        return None
    places = _by_words(answers) or _by_numbers(answers)
    if places is None or len(set(places.values())) < len(answers):
        return None
    ordered = tuple(sorted(answers, key=places.__getitem__))
    top = tuple(each for each in ordered if places[each] > 0)
    return Scale(ordered, top if 0 < len(top) < len(ordered) else ordered[-1:])


def _by_words(answers: list[str]) -> dict[str, float] | None:
    places = {answer: place for answer in answers if (place := _place(answer)) is not None}
    return places if len(places) == len(answers) and max(places.values()) > 0 else None


def _by_numbers(answers: list[str]) -> dict[str, float] | None:
    """As in "1 - Not at all", "2", "3", "4", "5 - Very". The top is what lies above the middle."""
    numbers = {answer: int(found[1]) for answer in answers if (found := _NUMBERED.match(answer))}
    if len(numbers) < len(answers) or max(numbers.values()) > 10:
        return None
    middle = (min(numbers.values()) + max(numbers.values())) / 2
    return {answer: number - middle for answer, number in numbers.items()}


def _place(answer: str) -> float | None:
    words = name_words(answer)
    rung = next((rung for rung, phrases in _RUNGS.items() if has_words(answer, *phrases)), None)
    if has_words(answer, *_MIDDLE) and rung not in (-1, 1):
        return 0
    negated = has_words(answer, "not", "không") and rung != -3
    if rung is None:
        opposite = has_words(" ".join(re.sub("^(dis|un|in)", "", word) for word in words), *_RUNGS[2])
        # Any adjective makes a scale when it is graded: "not at all rude", "somewhat rude", "very rude".
        if not (opposite or negated or has_words(answer, *_GRADES)):
            return None
        rung = -2 if opposite or any(word.startswith(("un", "dis")) for word in words[1:]) else 2
    if has_words(answer, "not very", "not much"):
        return -1
    strength = next((size for size, phrases in _STRENGTHS.items() if has_words(answer, *phrases)), 1)
    return rung * (0.7 if has_words(answer, "almost") else strength) * (-1 if negated else 1)
