"""Key drivers."""

import math
from collections.abc import Hashable
from functools import partial
from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.figure import Figure
from signal_or_noise.figures.forest import Row, forest
from signal_or_noise.figures.style import BLUE, GREY, Style
from signal_or_noise.reports.blocks import Block, Chart, Column, Grid, KeyFigure, Note, Report, Verdict
from signal_or_noise.reports.explore import wording
from signal_or_noise.reports.explore.wording import Amounts, label, quoted_labels
from signal_or_noise.reports.numbers import p_heading, p_value
from stats_core import Estimate
from stats_core.explore import KeyDrivers
from stats_core.explore.driver_reading import drivers_result
from stats_core.explore.groups import TINY_GROUP
from stats_core.messages import Message, Number, labelled, msg, quoted, sentences
from stats_core.roles import Understanding

Effect = dict[Hashable, Any]
_MOST_DRAWN = 20


def drivers_report(data: Dataset, found: Understanding) -> Report:
    result = drivers_result(found)
    amounts, effects = amounts_of(data, result), result.effects.to_dict("records")
    caption = msg(
        "The most important driver comes first. Bars are 95% confidence intervals, and grey ones could be "
        "chance. The table below says what each category is compared with."
    )
    blocks: list[Block] = [
        *_cautions(result, effects),
        Chart(msg("Effects on “{target}”", target=result.target), partial(_chart, result), caption),
        _grid(result, amounts),
        Note(wording.NO_CAUSE),
    ]
    figures = [
        KeyFigure(
            msg("Variation explained (R²)"), Number(max(result.explained, 0), ".0%"), msg("on held-out rows")
        )
    ]
    if not (amounts.is_rate or result.made_from):
        error = Estimate(result.typical_error, 0, result.typical_error)
        figures.append(
            KeyFigure(msg("Typical prediction error"), amounts.level(error), msg("on held-out rows"))
        )
    return Report(
        title=msg("Key drivers of “{target}”", target=result.target),
        verdict=_verdict(data, result, effects),
        figures=[*figures, KeyFigure(msg("Rows used"), result.n)],
        blocks=blocks,
        method=[
            msg(
                "Effects come from one linear regression on all the drivers, with robust (HC3) "
                "standard errors "
                "that widen for repeated people and for rows in time. A number’s effect is its "
                "average slope, "
                "and a yes/no target’s effects are in percentage points."
            ),
            msg(
                "Holm’s method allows for the number of effects. Importance splits the variation explained "
                "fairly among drivers that overlap (Shapley values). R² comes from five-fold "
                "cross-validation."
            ),
        ],
        result=result,
        **wording.about(data, found, "drivers"),
    )


def amounts_of(data: Dataset, result: KeyDrivers) -> Amounts:
    return Amounts.of(data, result.target, is_rate=bool(result.counted))


def per_step(effect: Effect) -> Estimate:
    return Estimate(effect["effect"], effect["low"], effect["high"]).scaled(effect["step"])


def effect_sentence(data: Dataset, result: KeyDrivers, effect: Effect) -> Message:
    size = per_step(effect)
    values = {
        "subject": wording.subject(result.target, "rate", result.counted)
        if result.counted
        else quoted(result.target),
        "gap": amounts_of(data, result).gap(size.scaled(math.copysign(1, size.value))),
        "column": effect["column"],
    }
    if effect["reference"] is None:
        values["step"] = Amounts.of(data, effect["column"]).exactly(effect["step"])
        if size.value > 0:
            return msg("{subject} is {gap} higher for each {step} more in “{column}”.", **values)
        return msg("{subject} is {gap} lower for each {step} more in “{column}”.", **values)
    values |= {"level": _level(effect), "reference": label(effect["reference"])}
    if size.value > 0:
        return msg(
            "{subject} is {gap} higher where “{column}” is “{level}” than where it is “{reference}”.",
            **values,
        )
    return msg(
        "{subject} is {gap} lower where “{column}” is “{level}” than where it is “{reference}”.", **values
    )


def _level(effect: Effect) -> object:
    """A column of 0 and 1 is a number, with no level of its own."""
    return label(1 if effect["level"] is None else effect["level"])


def _is_clear(result: KeyDrivers, effect: Effect) -> bool:
    return bool(effect["p_adjusted"] < 1 - result.confidence)


def _verdict(data: Dataset, result: KeyDrivers, effects: list[Effect]) -> Verdict:
    clear = [each for each in effects if _is_clear(result, each)]
    if result.made_from:
        text = msg(
            "“{target}” is calculated from {columns}, so their effects only restate that formula.",
            target=result.target,
            columns=quoted_labels(result.made_from),
        )
        return Verdict(text, "caution")
    if not clear:
        text = msg("No driver has a clear effect of its own on “{target}”.", target=result.target)
        overlap = msg(
            "Together they do explain some of it, but they overlap too much to tell which. Try fewer."
        )
        return Verdict(text, detail=overlap if result.explained > 0.1 and len(effects) > 1 else None)
    top, *others = dict.fromkeys(each["column"] for each in clear)
    # The largest effect is often that of a label with a row or two.
    rows = data.table.frame[top].value_counts().to_dict()
    best = max(
        (each for each in clear if each["column"] == top),
        key=lambda each: (rows.get(each["level"], 0) > TINY_GROUP, abs(each["effect"])),
    )
    if len(result.importance) == 1:
        return Verdict(effect_sentence(data, result, best))
    lead: Message | None = msg("“{column}” matters most.", column=top)
    held = msg("That is with the other drivers held fixed.")
    if (first := result.importance.index[0]) != top:
        overlap = msg(
            "“{column}” explains the most, but overlaps the others too much for its own effect to be clear.",
            column=first,
        )
        lead, held = None, sentences(held, overlap)
    also = msg("Also clear: {columns}.", columns=quoted_labels(others)) if others else None
    return Verdict(sentences(lead, effect_sentence(data, result, best)), detail=sentences(held, also))


def _cautions(result: KeyDrivers, effects: list[Effect]) -> list[Note]:
    notes = []
    if result.leaks:
        leaks = [msg("“{column}” ({reason})", column=name, reason=why) for name, why in result.leaks.items()]
        text = msg("Left out because they contain the target: {columns}.", columns=leaks)
        notes.append(Note(text, "caution"))
    if result.excluded:
        columns = quoted_labels(result.excluded)
        notes.append(
            Note(
                msg("Left out as constant, or as exact repeats of other drivers: {columns}.", columns=columns)
            )
        )
    numbers = [each for each in effects if each["reference"] is None and _is_clear(result, each)]
    if columns := quoted_labels(each["column"] for each in numbers if each["alone"] / each["effect"] < -0.5):
        text = msg(
            "These have the opposite effect when the other drivers are ignored: {columns}.", columns=columns
        )
        notes.append(Note(text))
    return notes


def _name(effect: Effect, step: float) -> Message:
    if effect["reference"] is None:
        return msg("{column}: {step} more", column=effect["column"], step=Number(step, ",.10g"))
    return msg(
        "{column}: {level} vs {reference}",
        column=effect["column"],
        level=_level(effect),
        reference=label(effect["reference"]),
    )


def _chart(result: KeyDrivers, style: Style) -> Figure:
    effects, rows = result.effects.to_dict("records"), []
    shown = sorted(
        sorted(range(len(effects)), key=lambda at: not _is_clear(result, effects[at]))[:_MOST_DRAWN]
    )
    for effect in (effects[at] for at in shown):
        step = max(float(f"{effect['spread']:.1g}"), effect["step"])
        size = per_step(effect | {"step": step}).scaled(100 if result.counted else 1)
        short = labelled(effect["column"], _level(effect))
        name = _name(effect, step) if effect["reference"] is None else short
        rows.append(Row(name, size, BLUE if _is_clear(result, effect) else GREY))
    axis = (
        msg("Change in percentage points")
        if result.counted
        else msg("Change in “{target}”", target=result.target)
    )
    return forest(rows, axis, style)


def _grid(result: KeyDrivers, amounts: Amounts) -> Grid:
    rows = [
        (
            _name(effect, effect["step"]),
            amounts.gap(per_step(effect), signed=True),
            amounts.gap(per_step(effect | {"effect": effect["alone"]}), signed=True, interval=False),
            p_value(effect["p_adjusted"]),
            result.importance[effect["column"]],
        )
        for effect in result.effects.to_dict("records")
    ]
    effects = [msg("Effect, others held fixed"), msg("With nothing held fixed")]
    headings: list[Message | Column] = [
        msg("Driver"),
        *effects,
        p_heading(len(rows) > 1),
        Column(msg("Importance"), ".1%"),
    ]
    caption = msg(
        "Drivers that overlap share their importance, even where one has no clear effect of its own."
    )
    return Grid.of(msg("All the effects"), headings, rows, caption if len(result.importance) > 1 else None)
