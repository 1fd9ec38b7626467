"""What a visitor said about their files: answers to questions, and changes to how columns are read."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import streamlit as st

from signal_or_noise.datasets import Dataset

Answers: TypeAlias = Mapping[str, str | list[str]]


def recall(topic: str, data: Sequence[Dataset]) -> Answers:
    """The answers by role, as text. They belong to the files, and outlast a row filter."""
    return dict(_held(topic, data))


def remember(topic: str, data: Sequence[Dataset], answers: Answers) -> None:
    _held(topic, data).update(answers)


def forget(topic: str, data: Sequence[Dataset]) -> None:
    _held(topic, data).clear()


def _held(topic: str, data: Sequence[Dataset]) -> dict[str, str | list[str]]:
    place = (topic, *(each.whole_key or each.key for each in data))
    held: dict[str, str | list[str]] = st.session_state.setdefault("answers", {}).setdefault(place, {})
    return held
