"""Results as strict JSON."""

import dataclasses
import json
import math
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from signal_or_noise.reports.blocks import Report
from stats_core.messages import Message, Translator


def plain(value: object) -> object:
    """A result in JSON's types, without its bulky (`repr=False`) fields. Infinite bounds become null."""
    if isinstance(value, Message):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {f.name: plain(_shown(value, f)) for f in dataclasses.fields(value) if f.repr}
    if isinstance(value, pd.DataFrame):
        labelled = not pd.api.types.is_integer_dtype(value.index) or value.index.name is not None
        return plain(
            value.to_dict("index") if labelled and value.index.is_unique else value.to_dict("records")
        )
    if isinstance(value, Mapping | pd.Series):
        return {_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | pd.Index):
        return [plain(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, int) else str(value)


def _shown(result: object, field: "dataclasses.Field[object]") -> object:
    """A table whose field gives `most_rows` is cut to its first rows."""
    value = getattr(result, field.name)
    return value.head(field.metadata["most_rows"]) if "most_rows" in field.metadata else value


def _key(key: object) -> str:
    return " / ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def report_json(report: Report, translator: Translator) -> str:
    document = {
        "verdict": translator.say(report.verdict.text),
        "result": plain(report.result),
        "read_as": [plain(each.arguments) for each in report.understood],
        "left_out": [translator.say(line) for line in report.left_out],
        "reading_notes": [translator.say(note) for source in report.sources for note in source.table.notes],
    }
    return json.dumps(document, indent=2, allow_nan=False)
