"""Widgets that speak the visitor's language and remember their values.

A control's `name` is its name in links, and an option's code is its value there: both are promises, so
never rename them. Give `about=dataset` to a control that depends on the data. It then starts afresh with
each new table, outlasts a row filter, and stays out of the link.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import links
from signal_or_noise.web.visitor import label, say, style
from stats_core.messages import Message, msg

T = TypeVar("T")
N = TypeVar("N", int, float)
About = Dataset | Sequence[Dataset] | None


def number(
    name: str,
    title: Message,
    default: N,
    low: N,
    high: N,
    *,
    step: N | None = None,
    slider: bool = False,
    help: Message | None = None,
    about: About = None,
) -> N:
    """A number box or a slider. It holds whole numbers when `default` is an `int`."""
    kind = type(default)

    def check(value: Any) -> N:
        if not (math.isfinite(float(value)) and low <= kind(value) <= high):
            raise ValueError(value)
        return kind(value)

    def draw(key: str, value: N) -> N:
        widget: Callable[..., N] = st.slider if slider else st.number_input
        shown = "%d" if kind is int else "%.10g"
        return widget(
            label(title), kind(low), kind(high), value, step=step, format=shown, key=key, help=_help(help)
        )

    return _control(name, title, kind(min(max(default, low), high)), check, draw, about=about)


def toggle(
    name: str, title: Message, default: bool = False, *, help: Message | None = None, about: About = None
) -> bool:
    def draw(key: str, value: bool) -> bool:
        return st.toggle(label(title), value, key=key, help=_help(help))

    return _control(
        name, title, default, lambda value: {"0": False, "1": True}[_text(value)], draw, about=about
    )


def choice(
    name: str,
    title: Message,
    options: Mapping[T, object] | Sequence[T],
    default: T | None = None,
    *,
    buttons: bool = False,
    hide_title: bool = False,
    help: Message | None = None,
    about: About = None,
) -> T:
    """One of several: codes mapped to their wording, or plain values. The first is the default."""
    wording = _wording(options)
    codes = {_text(option): option for option in wording}

    def draw(key: str, value: str) -> str:
        shared: dict[str, Any] = {"key": key, "help": _help(help)}
        shared["label_visibility"] = "collapsed" if hide_title else "visible"
        shown = {code: (label if buttons else say)(wording[option]) for code, option in codes.items()}
        shared["format_func"] = shown.__getitem__
        if buttons:
            return str(
                st.segmented_control(
                    label(title), list(codes), default=value, required=True, wrap=True, **shared
                )
            )
        return str(st.selectbox(label(title), list(codes), list(codes).index(value), **shared))

    start = _text(default) if _text(default) in codes else next(iter(codes))
    return codes[_control(name, title, start, lambda code: _text(codes[code]), draw, about=about)]


def choices(
    name: str,
    title: Message,
    options: Mapping[T, object] | Sequence[T],
    default: Sequence[T] = (),
    *,
    help: Message | None = None,
    about: About = None,
) -> tuple[T, ...]:
    """Any number of several."""
    wording = _wording(options)
    codes = {_text(option): option for option in wording}

    def check(value: Any) -> list[str]:
        return [
            _text(codes[code])
            for code in (filter(None, value.split(",")) if isinstance(value, str) else value)
        ]

    def draw(key: str, value: list[str]) -> list[str]:
        shown = {code: say(wording[option]) for code, option in codes.items()}
        empty = say(msg("None"))
        return st.multiselect(
            label(title),
            list(codes),
            value,
            format_func=shown.__getitem__,
            key=key,
            help=_help(help),
            placeholder=empty,
            wrap=True,
        )

    start = [code for code in map(_text, default) if code in codes]
    picked = _control(name, title, start, check, draw, about=about)
    return tuple(codes[code] for code in picked)


def optional_column(
    name: str, title: Message, columns: Sequence[str], default: str | None = None, *, about: About
) -> str | None:
    """A column of the data, or none."""
    options: dict[str | None, object] = {None: msg("None"), **{column: column for column in columns}}
    return choice(name, title, options, default, about=about)


def text(
    name: str, title: Message, default: str = "", *, help: Message | None = None, about: About = None
) -> str:
    def draw(key: str, value: str) -> str:
        return st.text_input(label(title), value, key=key, help=_help(help), max_chars=500) or ""

    return _control(name, title, default, str, draw, about=about)


def day(name: str, title: Message, default: date) -> date:
    first, last = date(2000, 1, 1), date(2100, 1, 1)

    def check(value: Any) -> date:
        if not first <= (parsed := date.fromisoformat(str(value))) <= last:
            raise ValueError(value)
        return parsed

    def draw(key: str, value: date) -> date:
        return st.date_input(label(title), value, min_value=first, max_value=last, key=key)

    return _control(name, title, default, check, draw, about=None)


def view(options: Mapping[str, Message], default: str | None = None) -> str:
    """The row of buttons that picks which of a page's questions is shown."""
    return choice("view", msg("View"), options, default, buttons=True, hide_title=True)


def preset(title: Message, /, **settings: object) -> None:
    """A button that sets this page's controls, as a link would."""
    values = {name: _text(value) for name, value in settings.items()}
    st.button(label(title), on_click=links.current().receive, args=(values,), width="stretch")


def _control(
    name: str,
    title: Message,
    default: T,
    check: Callable[[Any], T],
    draw: Callable[[str, T], T],
    *,
    about: About,
) -> T:
    """Start a widget from the link, else from its last value, else from its default."""
    link = links.current()
    page, _ = place = link.place(name)
    datasets = [about] if isinstance(about, Dataset) else about or []
    # A value about the data was chosen against a guess; when the guess changes, so does the control.
    memory_key = f"{page}/{name}" + "".join(
        f"/{each.whole_key or each.key}/{_text(default)}" for each in datasets
    )
    key = memory_key if name == "lang" else f"{memory_key}/{style().language}"
    memory: dict[str, Any] = st.session_state.setdefault("controls", {})
    arrived = link.arrived.pop(place, None) if about is None else None
    try:
        value = check(
            st.session_state.get(key, memory.get(memory_key, default)) if arrived is None else arrived
        )
    except (ValueError, KeyError, TypeError, OverflowError):
        value = default
        if arrived is not None:
            problem = msg(
                "The link gives “{text}” for “{setting}”, which cannot be used. The default is shown.",
                text=arrived[:60],
                setting=title,
            )
            link.problems.append(problem)
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    # It is the widget's own default too: one that is not on screen yet misses what the session sets.
    memory[memory_key] = value = draw(key, value)
    if about is None:
        link.keep(place, _text(value))
    return value


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _wording(options: Mapping[T, object] | Sequence[T]) -> Mapping[T, object]:
    return options if isinstance(options, Mapping) else {option: option for option in options}


def _help(message: Message | None) -> str | None:
    return label(message) if message else None
