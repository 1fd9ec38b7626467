"""Whether a result is judged against the plan. The visitor says so, by making one or with a switch."""

from contextlib import suppress
from typing import NamedTuple

from signal_or_noise.web import controls, links
from signal_or_noise.web.views.ab.design import Options, share
from stats_core.messages import msg

_SETTINGS = (
    *("metric", "variants", "solve", "noworse", "rate", "mean", "spread", "lift", "unit", "weeks", "daily"),
    *("goal", "alpha", "sides", "split", "power", "traffic", "looks", "spending", "start", "history"),
)


class _Start(NamedTuple):
    """The plan that a link's maker started from: its `from`, or else these numbers."""

    rate: float = 5
    mean: float = 50
    spread: float = 80
    lift: float = 10
    daily: float = 3000
    power: float = 80


def note_plan_made() -> None:
    """Setting the plan's numbers, or opening a link to them, makes a plan. Call it after drawing them."""
    link = links.current()
    place = link.place("planned")
    _started_from()
    if link.changed.intersection(map(link.place, _SETTINGS)):
        if place in link.arrived:
            link.settings[place] = link.arrived.pop(place)
        link.chosen[place] = "yes"


def ask_planned() -> str:
    """Gives "yes", "no", or "auto" where a link says so. Call it before the plan's controls are drawn."""
    link, title = links.current(), msg("Plan")
    if not controls.is_set("planned") and set(link.awaited) & set(_SETTINGS):
        link.chosen[link.place("planned")] = "auto"
    _started_from()
    link.awaited = [name for name in link.awaited if name != "history"]  # the plan's numbers came with it
    options = {"no": msg("No plan"), "yes": msg("Apply the plan")}
    if controls.setting("planned", title, [*options, "auto"]) == "auto":
        options["auto"] = msg("As in the link")
    return controls.choice("planned", title, options, buttons=True, hide_title=True)


def link_applies(plan: Options) -> bool:
    """What `planned=auto` means in a link: the plan applies unless it is the one that it started as."""
    rate, mean, spread, lift, daily, power = _started_from()
    start: Options = {"baseline": mean, "spread": spread} if plan["spread"] else {"baseline": share(rate)}
    start |= {"lift": share(lift), "daily_users": daily, "power": share(power)}
    start |= {"relative": True, "traffic": 1, "looks": 1, "solve": "users", "no_worse": False}
    return any(plan[name] != value for name, value in start.items())


def _started_from() -> _Start:
    link = links.current()
    place = link.place("from")
    with suppress(TypeError, ValueError):  # a mangled one stays among the link's unused settings
        text = link.arrived.get(place) or link.chosen.get(place, "")
        start = _Start(*map(float, text.split("_")))
        link.arrived.pop(place, None)
        link.keep(place, text)
        return start
    return _Start()
