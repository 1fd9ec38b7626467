"""What the name of a column in a training log says: which side it is of, and what it measures."""

import re
from enum import StrEnum
from functools import lru_cache

from stats_core.columns import name_words


class Side(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


_SIDES = {
    **dict.fromkeys(name_words("train training trn tr learn"), Side.TRAINING),
    **dict.fromkeys(name_words("val valid validation eval dev holdout"), Side.VALIDATION),
    **dict.fromkeys(name_words("test testing"), Side.TEST),
}
_FILLERS = name_words("epoch step metrics avg mean")
_SPELLINGS = {
    r"\b(train|val|valid|test)(loss|acc)": r"\1 \2",
    "^validation 1 ": "val ",
    r"\baccuracy\b|độ chính xác": "acc",
    "huấn luyện": "train",
    "kiểm định|xác thực": "val",
    "kiểm tra": "test",
    "mất mát|sai số": "loss",
}


def side_of(name: object) -> Side | None:
    """The last such word decides: Transformers logs a training set that it evaluates as "eval_train_loss"."""
    return next((_SIDES[word] for word in reversed(_words(str(name))) if word in _SIDES), None)


def metric_of(name: str) -> str:
    """A name without its side, so that "val_loss" and "train/loss" are both "loss"."""
    return " ".join(word for word in _words(name) if word not in _SIDES and word not in _FILLERS)


@lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    text = " ".join(name_words(name))
    for spelling, usual in _SPELLINGS.items():
        text = re.sub(spelling, usual, text)
    return tuple(text.split())
