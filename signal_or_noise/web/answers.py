"""What a person said about their files: answers to questions, and changes to how columns are read.

Answers stay with their files. The next files with the same columns start from them, and the page says so.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from signal_or_noise.datasets import Dataset
from signal_or_noise.web.visitor import workspace

Answers: TypeAlias = Mapping[str, str | list[str] | None]


def recall(topic: str, data: Sequence[Dataset]) -> Answers:
    """The answers by role, as text. They outlast a row filter and a change in how the file is read."""
    return dict(_record(topic, data)["answers"])


def taken_from(topic: str, data: Sequence[Dataset]) -> list[str]:
    """The names of the earlier files whose answers these files started with, if any."""
    return list(_record(topic, data).get("from", ()))


def remember(topic: str, data: Sequence[Dataset], answers: Answers) -> None:
    record = _record(topic, data)
    record["answers"] |= answers
    workspace().put("answers", _place(topic, data), record)
    if columns := _columns(topic, data):
        names = [str(each.name) for each in data]
        workspace().put("answers by columns", columns, {"answers": record["answers"], "from": names})


def forget(topic: str, data: Sequence[Dataset]) -> None:
    workspace().put("answers", _place(topic, data), {"answers": {}})
    if columns := _columns(topic, data):
        workspace().put("answers by columns", columns, {"answers": {}})


def _record(topic: str, data: Sequence[Dataset]) -> dict[str, Any]:
    record: dict[str, Any] | None = workspace().get("answers", _place(topic, data))
    if record is None:
        # Kept even when empty, so that answers about a later file never change this one's verdict.
        record = _inherited(topic, data)
        workspace().put("answers", _place(topic, data), record)
    return record


def _inherited(topic: str, data: Sequence[Dataset]) -> dict[str, Any]:
    earlier = workspace().get("answers by columns", _columns(topic, data), {})
    absent = set(earlier.get("from", ())) - {str(each.name) for each in data}
    answers = {
        role: value
        for role, value in earlier.get("answers", {}).items()
        if absent.isdisjoint(value if isinstance(value, list) else [value])
    }
    return {"answers": answers, "from": earlier["from"]} if answers else {"answers": {}}


def _place(topic: str, data: Sequence[Dataset]) -> str:
    return "/".join([topic, *(each.source_key for each in data)])


def _columns(topic: str, data: Sequence[Dataset]) -> str:
    """Empty where the columns say nothing about what a file is, and for examples."""
    if any(each.is_example or not each.table.has_header for each in data):
        return ""
    layouts = sorted({tuple(sorted(each.frame.columns)) for each in data})
    return hashlib.sha256(repr((topic, layouts)).encode()).hexdigest()
