"""Which column holds what really happened, and which of two classes is the event that is counted."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from stats_core.columns import Kind, kind, name_words
from stats_core.messages import msg
from stats_core.roles.guess import Guess, weigh
from stats_core.roles.role import Role, as_text

TRUTH = Role(
    name="truth",
    label=msg("Ground truth"),
    help=msg("The column of true labels or values, which the models try to predict."),
    question=msg("Which column holds the true labels or values?"),
    says=msg("Ground truth: “{value}”."),
)
POSITIVE = Role(
    name="positive",
    label=msg("Positive class"),
    help=msg("Of two classes, the one that counts as yes."),
    question=msg("Which class counts as yes?"),
    says=msg("Positive class: “{value}”."),
    column=False,
    follows=("truth",),
)

_YES = name_words("1 true t yes y positive pos present malignant spam fraud có đúng")
_NO = name_words("0 false f no n negative neg absent benign ham normal legit legitimate không sai")
_NEGATIONS = frozenset(name_words("no not non never without không chưa"))
_SAYS_TRUE = frozenset(
    name_words("true truth groundtruth ytrue gt gold actual actuals obs observed thật thực")
)
_TARGETS = frozenset(name_words("label labels target targets y outcome class reference expected nhãn"))
_FILLERS = frozenset(name_words("ground id idx name value test val valid tế đúng"))
PREDICTION_WORDS = name_words(
    "pred preds predicted prediction predictions hat yhat ypred forecast prob probs proba probability"
)
_PROBE_ROWS = 5000


def positive_class(column: pd.Series) -> Guess[Any]:
    """Which of a column's two values means yes, with the other as its rival.

    It is settled by a yes beside a no (1 and 0, true and false, "spam" and "not spam"), or by a label that
    repeats the column's name. Otherwise the rarer one is only the likelier: events tend to be rare.
    """
    counts = column.value_counts()
    labels = sorted(counts.index[counts > 0].tolist(), key=as_text, reverse=True)
    labels.sort(key=counts.to_dict().__getitem__)
    first, *rest = sorted(labels, key=lambda label: -_yes(label, labels, column.name))
    leans = [_yes(label, labels, column.name) for label in (first, *rest)]
    known = len(leans) == 2 and leans[0] - leans[1] > 1
    return Guess(first, "evidence" if known else "open", tuple(rest))


def _yes(label: Hashable, labels: Sequence[Hashable], column: object) -> int:
    """Above zero for a yes and below for a no. A word alone is 1, and so needs the other label's support."""
    text = as_text(label).strip().lower()
    words = set(name_words(label if isinstance(label, str) else text))
    others = {word for other in labels if other != label for word in name_words(as_text(other))}
    if words & _NEGATIONS and (words - _NEGATIONS) & others:
        return -3
    if text in _YES:
        return 1
    if text in _NO or text == "-1":
        return -1
    stems = [word[:5] for word in name_words(column) if len(word) > 2]
    return 2 * (len(words) == 1 and not text.isdigit() and text[:5] in stems)


def truth_column(frame: pd.DataFrame, among: Sequence[str] | None = None) -> Guess[str]:
    """The column of true labels or values, with the rest of `among` as its rivals.

    A name settles it if no other is as plain ("y_true" outranks "label") and the column varies.
    """
    names = list(frame.columns if among is None else among)
    ranks = {name: truth_rank(name) for name in names}
    best = max(ranks.values())
    named = [name for name in names if best and ranks[name] == best and _could_be_true(frame[name])]
    return weigh(named, sorted(names, key=lambda name: -ranks[name]))


def truth_rank(name: object) -> int:
    """2 for a name that says "true", 1 for one that only says "label" or "target", else 0."""
    words = set(name_words(name))
    if not words.isdisjoint(PREDICTION_WORDS):
        return 0
    if words & _SAYS_TRUE:
        return 2
    return int(bool(words & _TARGETS) and words <= _TARGETS | _FILLERS)


def may_be_feature(name: str, names: Sequence[str]) -> bool:
    """Amid other columns, one word does not mark the target: "y" may be a width and "class" a cabin's."""
    return name not in (names[0], names[-1]) and len(name_words(name)) == 1


def _could_be_true(column: pd.Series) -> bool:
    spread = column.iloc[:: len(column) // _PROBE_ROWS + 1]
    return kind(column) is not Kind.TIME and (spread.nunique() > 1 or column.nunique() > 1)
