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
        workspace().put("answers by columns", columns, {"answers": record["answers"], "from": _names(data)})


def set_labels(topic: str, data: Sequence[Dataset], labels: Mapping[str, str]) -> bool:
    """Note which labels each role was chosen among. Tells whether that ruled out an inherited answer.

    “Red” as the control beside “blue” says nothing about “red” beside “control”.
    """
    record, latest = _record(topic, data), workspace().get("answers by columns", _columns(topic, data), {})
    if latest.get("from") == _names(data) and latest.get("labels") != labels:
        workspace().put("answers by columns", _columns(topic, data), latest | {"labels": labels})
    if not (earlier := record.pop("labels", None)):
        return False
    outdated = {role for role, among in labels.items() if earlier.get(role, among) != among}
    record["answers"] = {role: value for role, value in record["answers"].items() if role not in outdated}
    workspace().put("answers", _place(topic, data), record if record["answers"] else {"answers": {}})
    return bool(outdated)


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
    absent = set(earlier.get("from", ())) - set(_names(data))
    answers = {
        role: value
        for role, value in earlier.get("answers", {}).items()
        if absent.isdisjoint(value if isinstance(value, list) else [value])
    }
    if not absent and len(data) > len(earlier.get("from", ())):  # the same files, and one more
        earlier.pop("labels", None)
    return earlier | {"answers": answers} if answers else {"answers": {}}


def _names(data: Sequence[Dataset]) -> list[str]:
    return [str(each.name) for each in data]


def _place(topic: str, data: Sequence[Dataset]) -> str:
    return "/".join([topic, *(each.source_key for each in data)])


def _columns(topic: str, data: Sequence[Dataset]) -> str:
    """Empty where the columns say nothing about what a file is, and for examples."""
    if any(each.is_example or not each.table.has_header for each in data):
        return ""
    layouts = sorted({tuple(sorted(each.frame.columns)) for each in data})
    return hashlib.sha256(repr((topic, layouts)).encode()).hexdigest()
