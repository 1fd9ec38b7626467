"""Recognising the rows that the A/B query gives, which carry the roles that it was made for."""

import json
from contextlib import suppress
from typing import Any

import pandas as pd

SETTINGS = "readout_settings"
FORMAT = 1


def settings_of(frame: pd.DataFrame) -> dict[str, Any] | None:
    if SETTINGS in frame.columns:
        with suppress(ValueError, IndexError, KeyError, TypeError):
            settings: dict[str, Any] = json.loads(frame[SETTINGS].dropna().iloc[0])
            settings["roles"] = {name: _frozen(value) for name, value in dict(settings["roles"]).items()}
            return settings if settings["format"] == FORMAT else None
    return None


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
