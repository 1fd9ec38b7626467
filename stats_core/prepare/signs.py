"""What names and values say about the parts of a table: its IDs, its groups and its measures."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd

from stats_core.columns import Kind, columns_of, has_words, is_identifier, kind, measure_columns, name_words
from stats_core.roles import as_text, direction, is_period
from stats_core.roles.baseline import CONTROL_WORDS

MOST_GROUPS = 20
_SAMPLE_ROWS = 2000
_PEOPLE = (*name_words("user userid uid visitor customer member account client person player buyer"), "khách")
_GROUPS = frozenset(
    name_words("group grp variant variation arm bucket treatment condition cohort version nhóm")
)
_EXPERIMENTS = frozenset(name_words("experiment experimental exp test ab abtest split"))
_FILLERS = frozenset(name_words("id name key label assigned assignment user properties a b"))
_TREATED = name_words("test treatment treated treat variant variation experiment exp exposed challenger new")


def sample(data: pd.DataFrame) -> pd.DataFrame:
    """Rows from all through a table. The odd stride takes from both of two alternating groups."""
    return data.iloc[:: len(data) // _SAMPLE_ROWS | 1]


def names_people(name: str) -> bool:
    """Whether a name is that of a person's ID, as "user", "Customer ID" and "user_pseudo_id" are."""
    words = name_words(name)
    plain = len(words) == 1 or words[-1:] in (("id",), ("key",), ("no",), ("number",), ("uuid",))
    return plain and has_words(name, *_PEOPLE, "distinct", "anonymous", "email")


def id_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that are named like IDs, those of people first."""
    rows = sample(frame)
    names = [
        name
        for name in columns_of(frame, Kind.NUMBER, Kind.TEXT)
        if (names_people(name) or is_identifier(frame[name])) and not _only(name, _GROUPS | _EXPERIMENTS)
        if rows[name].nunique() > min(2, len(rows) - 1)
    ]
    return sorted(names, key=lambda name: not names_people(name))


def label_columns(frame: pd.DataFrame, most: int = MOST_GROUPS) -> list[str]:
    """The columns with a few different values."""
    rows = sample(frame)
    return [
        name
        for name in columns_of(frame, Kind.TEXT, Kind.YES_NO, Kind.NUMBER)
        if 2 <= rows[name].nunique() <= (most if kind(rows[name]) is Kind.TEXT else min(most, len(rows) // 2))
    ]


def group_columns(frame: pd.DataFrame) -> list[str]:
    """The columns whose name or labels are those of an experiment's variants, the surest first."""
    rows = sample(frame)

    def signs(name: str) -> int:
        labelled = kind(rows[name]) is Kind.TEXT and are_groups(rows[name].dropna().unique().tolist())
        return 2 * labelled + 2 * _only(name, _GROUPS) + _only(name, _EXPERIMENTS)

    found = {name: signs(name) for name in frame.columns if 2 <= rows[name].nunique() <= MOST_GROUPS}
    return sorted(filter(found.get, found), key=lambda name: -found[name])


def names_experiments(name: str) -> bool:
    return _only(name, _EXPERIMENTS) and not has_words(name, *_GROUPS)


def is_control(label: object) -> bool:
    return has_words(label, *CONTROL_WORDS) or _letter(label) == "a" or name_words(label) == ("old",)


def is_variant(label: object) -> bool:
    return has_words(label, *_TREATED, "thử nghiệm") or _letter(label) in tuple("bcdef")


def are_groups(labels: Sequence[object]) -> bool:
    """Whether labels read as a control and its variants."""
    texts = [as_text(label) for label in labels]
    return any(has_words(text, *CONTROL_WORDS) for text in texts) or (
        any(map(is_control, texts)) and all(is_control(text) != is_variant(text) for text in texts)
    )


def measures(frame: pd.DataFrame) -> list[str]:
    """The columns of numbers and yes/no that are no IDs, periods or groups."""
    skipped = {*id_columns(frame), *group_columns(frame)}
    return [name for name in measure_columns(frame, yes_no=True) if not (name in skipped or is_period(name))]


def is_outcome(name: str) -> bool:
    """Whether a name is that of something that experiments set out to move, such as "purchase"."""
    return direction(name).settled


def short_names(files: Sequence[str]) -> list[str]:
    """What tells files apart: "gsm8k_base.jsonl" and "gsm8k_tuned.jsonl" give "base" and "tuned"."""
    parts = [re.split(r"(?<=[_/\\ ])|(?=[_/\\ ])", _without_suffix(file)) for file in files]
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == parts[0][end] for each in parts):
            for each in parts:
                each.pop(end)
    names = ["".join(each) for each in parts]
    return [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]


def stem(file: str) -> str:
    return _without_suffix(PurePath(file).name)


def _without_suffix(file: str) -> str:
    return re.sub(r"(\.[A-Za-z]\w{1,6})?(\.(gz|bz2|xz|zip))?$", "", file) or file


def _only(name: str, wanted: frozenset[str]) -> bool:
    words = set(name_words(name))
    return bool(words & wanted) and words <= _GROUPS | _EXPERIMENTS | _FILLERS


def _letter(label: object) -> str | None:
    """The letter of "B", "Group B" or "b_clicks"."""
    words = name_words(label)
    return next((word for word in reversed(words) if len(word) == 1), None) if len(words) <= 2 else None
