"""Long names cut to fit a chart, so that the reader can still tell them apart."""

import re
from collections.abc import Sequence

LONGEST = 32
_WORD = re.compile(r"[^\W_]+[\W_]*|[\W_]+")


def shortened(names: Sequence[str], longest: int = LONGEST) -> list[str]:
    """Cut the middle of long names. Those that then look alike keep the words in which they differ."""
    labels = {name: _cut(name, longest) for name in names}
    for alike in _look_alikes(labels):
        shared = set.intersection(*(set(_WORD.findall(text)) for text in alike))
        labels |= {text: _without(text, shared, longest) for text in alike}
    for alike in _look_alikes(labels):
        labels |= {text: f"{labels[text]} ({number})" for number, text in enumerate(alike, 1)}
    return [labels[name] for name in names]


def _cut(text: str, longest: int) -> str:
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def _without(text: str, shared: set[str], longest: int) -> str:
    first, *rest = _WORD.findall(text)
    kept = "".join("…" if word in shared else word for word in rest)
    return _cut(re.sub(r"[\W_]*…+", "…", first + kept), longest)


def _look_alikes(labels: dict[str, str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for text, label in labels.items():
        groups.setdefault(label, []).append(text)
    return [texts for texts in groups.values() if len(texts) > 1]
