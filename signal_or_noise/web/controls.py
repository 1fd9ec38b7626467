"""Widgets that speak the visitor's language and remember their values.

A control's `name` is its name in links, and an option's code is its value there: both are promises, so
never rename them. Give `about=dataset` to a control that depends on the data. Its value then stays with that
file, however it is read or filtered, and stays out of the link.

One rule keeps choices from vanishing or drifting: only the user, or a link, writes one. Drawing a control
shows the choice if it fits the options and the default if not, and changes nothing.
"""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import streamlit as st

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import links
from signal_or_noise.web.visitor import label, say, style, workspace
from stats_core.messages import Message, msg

T = TypeVar("T")
N = TypeVar("N", int, float)
About = Dataset | Sequence[Dataset] | None
Wiring = dict[str, Any]
_UNFIT = (ValueError, KeyError, TypeError, OverflowError)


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

    def draw(value: N, wiring: Wiring) -> None:
        widget: Callable[..., N] = st.slider if slider else st.number_input
        shown = "%d" if kind is int else "%.10g"
        widget(
            label(title), kind(low), kind(high), value, step=step, format=shown, help=_help(help), **wiring
        )

    # assets/numbers.js looks for this mark.
    form = "whole-number" if kind is int else ""
    return _control(name, title, kind(min(max(default, low), high)), check, draw, about=about, form=form)


def toggle(
    name: str, title: Message, default: bool = False, *, help: Message | None = None, about: About = None
) -> bool:
    def draw(value: bool, wiring: Wiring) -> None:
        st.toggle(label(title), value, help=_help(help), **wiring)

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

    shown = {code: (label if buttons else say)(wording[option]) for code, option in codes.items()}

    def draw(value: str, wiring: Wiring) -> None:
        wiring |= {"help": _help(help), "format_func": shown.__getitem__}
        wiring["label_visibility"] = "collapsed" if hide_title else "visible"
        if buttons:
            st.segmented_control(label(title), list(codes), default=value, required=True, wrap=True, **wiring)
        else:
            st.selectbox(label(title), list(codes), list(codes).index(value), **wiring)

    start = _text(default) if _text(default) in codes else next(iter(codes))
    picked = _control(
        name, title, start, lambda code: _text(codes[code]), draw, about=about, form=_digest(shown)
    )
    return codes[picked]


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

    shown = {code: say(wording[option]) for code, option in codes.items()}

    def check(value: Any) -> list[str]:
        fitting = [code for code in _listed(value) if code in codes]
        if not about and _listed(value) and not fitting:
            raise ValueError(value)
        return fitting

    def draw(value: list[str], wiring: Wiring) -> None:
        wiring |= {"help": _help(help), "format_func": shown.__getitem__, "placeholder": say(msg("None"))}
        st.multiselect(label(title), list(codes), value, wrap=True, **wiring)

    start = [code for code in map(_text, default) if code in codes]
    picked = _control(name, title, start, check, draw, about=about, form=_digest(shown))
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
    def draw(value: str, wiring: Wiring) -> None:
        st.text_input(label(title), value, help=_help(help), max_chars=500, **wiring)

    return _control(name, title, default, str, draw, about=about)


def day(name: str, title: Message, default: date) -> date:
    first, last = date(2000, 1, 1), date(2100, 1, 1)

    def check(value: Any) -> date:
        if not first <= (parsed := date.fromisoformat(str(value))) <= last:
            raise ValueError(value)
        return parsed

    def draw(value: date, wiring: Wiring) -> None:
        st.date_input(label(title), value, min_value=first, max_value=last, **wiring)

    return _control(name, title, default, check, draw, about=None)


def view(options: Mapping[str, Message], default: str | None = None) -> str:
    """The row of buttons that picks which of a page's questions is shown."""
    return choice("view", msg("View"), options, default, buttons=True, hide_title=True)


def preset(title: Message, /, **settings: object) -> None:
    """A button that sets this page's controls, as a link would."""
    values = {name: _text(value) for name, value in settings.items()}
    st.button(label(title), on_click=links.current().receive, args=(values,), width="stretch")


def is_set(name: str) -> bool:
    """Whether the user or a link has ever set this control. It must not be `about` the data."""
    link = links.current()
    return link.place(name) in link.chosen or link.place(name) in link.arrived


def setting(name: str, title: Message, codes: Sequence[str]) -> str:
    """What `choice` would give, for a caller that draws something else."""
    _take_arrival(name, title, codes.index)
    chosen = links.current().chosen.get(links.current().place(name), codes[0])
    return chosen if chosen in codes else codes[0]


def select(
    name: str, title: Message, options: Mapping[str, object], value: str, picked: Callable[[str], None]
) -> None:
    """A select box whose value the caller keeps."""
    shown = {code: say(words) for code, words in options.items()}
    wiring = _wired(name, _digest(shown), value, picked)
    st.selectbox(label(title), list(shown), list(shown).index(value), shown.__getitem__, **wiring)


def _control(
    name: str,
    title: Message,
    default: T,
    check: Callable[[Any], T],
    draw: Callable[[T, Wiring], None],
    *,
    about: About,
    form: str = "",
) -> T:
    """`form` tells apart the widgets of one control that cannot hold each other's values."""
    link = links.current()
    place = link.place(name)
    files = [each.source_key for each in ([about] if isinstance(about, Dataset) else about or [])]
    # A choice about several files also holds once more are added.
    homes = ["/".join([*place, *files[:count]]) for count in range(len(files), 0, -1)]
    if homes:
        chosen = next(
            (held for home in homes if (held := workspace().get("choices", home)) is not None), None
        )
    else:
        _take_arrival(name, title, check)
        chosen = link.chosen.get(place)
    try:
        value = default if chosen is None else check(chosen)
    except _UNFIT:
        value = default
    set_aside = [code for code in _listed(chosen) if code not in value] if isinstance(value, list) else []

    def choose(new: Any) -> None:
        new = [*new, *set_aside] if isinstance(new, list) else new
        if homes:
            workspace().put("choices", homes[0], new)
        else:
            link.choose(place, _text(new))

    # The value is the widget's own default too: one that is not on screen yet misses what the session sets.
    draw(value, _wired(name, f"{_digest(files)}/{form}", value, choose))
    if not homes:
        link.show(place, _text(value))
    return value


def _take_arrival(name: str, title: Message, check: Callable[[Any], object]) -> None:
    link = links.current()
    if (arrived := link.arrived.pop(place := link.place(name), None)) is None:
        return
    link.changed.add(place)
    try:
        fitting = check(arrived)
        link.chosen[place] = arrived
        if isinstance(fitting, list):
            link.note_unused([code for code in _listed(arrived) if code not in fitting])
    except _UNFIT:
        link.chosen.pop(place, None)
        problem = msg(
            "The link gives “{text}” for “{setting}”, which cannot be used. The default is shown.",
            text=arrived[:60],
            setting=title,
        )
        link.problems.append(problem)


def _wired(name: str, form: str, value: object, choose: Callable[[Any], None]) -> Wiring:
    """What makes a widget show this value, and tell `choose` when the user changes it."""
    page, _ = links.current().place(name)
    key = f"{page}/{name}/{form}" + ("" if name == "lang" else f"/{style().language}")
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: choose(st.session_state[key])}


def _listed(value: Any) -> list[str]:
    if isinstance(value, str):
        return list(filter(None, value.split(",")))
    return value if isinstance(value, list) else []


def _digest(value: object) -> str:
    return hashlib.sha1(repr(value).encode()).hexdigest()[:10]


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
