"""What marks a column as the groups of an experiment: its name, its labels, or both."""

from collections.abc import Hashable, Sequence

import pandas as pd

from stats_core.columns import Kind, has_words, kind, name_words
from stats_core.roles.baseline import CONTROL_WORDS, baseline
from stats_core.roles.probe import probe_of
from stats_core.roles.role import as_text

MOST_GROUPS = 20
FILLERS = frozenset(name_words("id key name label user is in a b type flag properties"))
_ARMS = name_words("variant variation arm treatment treat treated bucket cell nhóm")
_AB = ("ab", "abtest")
# Other things go by these names too, so the labels or the split must bear them out.
_GROUPS = name_words(
    "group grp version condition assignment assigned control holdout alternative branch phiên bản"
)
_EXPERIMENTS = name_words("experiment experimental exp expid test split")
SOMETIMES_GROUPS = name_words("segment campaign page cohort design layout strategy")
_TREATED = name_words("test treatment treated treat variant variation experiment exp exposed challenger new")


def group_support(name: str, labels: Sequence[Hashable]) -> int:
    """From 0, where nothing says that a column holds the groups, to 5, where its name and its labels do."""
    # "cell_phones" counts phones and names no cell of a test, so beside numbers every word must fit.
    fits, is_text = names_groups(name), all(isinstance(label, str) for label in labels)
    named = 2 if has_words(name, *_ARMS, *_AB) and (fits or is_text) else int(fits)
    if any(has_words(as_text(label), *CONTROL_WORDS) for label in labels):
        return 4 + bool(named)
    control = baseline(labels, column=name)
    if control.settled and (named or has_words(name, *SOMETIMES_GROUPS)):
        return 1 + named + (as_text(control.value).upper() == "A")
    return named + bool(named and are_groups(labels))


def group_columns(frame: pd.DataFrame) -> list[str]:
    """The columns whose whole name or whose labels are those of an experiment's groups, the surest first."""
    rows = probe_of(frame)
    few = [name for name in rows.columns if kind(rows[name]) is not Kind.TIME]
    labels = {name: rows[name].dropna().unique().tolist() for name in few}
    found = [
        name
        for name, each in labels.items()
        if 2 <= len(each) <= MOST_GROUPS and (names_groups(name) or are_groups(each))
    ]
    return sorted(found, key=lambda name: (-group_support(name, labels[name]), names_experiments(name)))


def names_groups(name: str) -> bool:
    """Whether a name says nothing but "group" or "experiment": "ab_variant" does, "product_variant" not."""
    words = set(name_words(name)) - FILLERS
    return bool(words) and words <= {*_ARMS, *_AB, *_GROUPS, *_EXPERIMENTS}


def names_experiments(name: str) -> bool:
    return names_groups(name) and not has_words(name, *_GROUPS, *_ARMS)


def is_control(label: object) -> bool:
    words = name_words(label)
    shortened = words[-1:] in (("con",), ("cont",), ("ctl",))
    return has_words(label, *CONTROL_WORDS) or _letter(label) == "a" or words == ("old",) or shortened


def is_variant(label: object) -> bool:
    return has_words(label, *_TREATED, "thử nghiệm") or _letter(label) in tuple("bcdef")


def are_groups(labels: Sequence[object]) -> bool:
    """Whether labels read as a control and its variants."""
    texts = [as_text(label) for label in labels]
    return any(has_words(text, *CONTROL_WORDS) for text in texts) or (
        any(map(is_control, texts)) and all(is_control(text) != is_variant(text) for text in texts)
    )


def _letter(label: object) -> str | None:
    """The letter of "B", "Group B" or "b_clicks"."""
    words = name_words(label)
    return next((word for word in reversed(words) if len(word) == 1), None) if len(words) <= 2 else None
