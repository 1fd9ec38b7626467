"""The one way from files to the table that a topic analyses: propose steps, and ask where they are open."""

from collections.abc import Collection
from typing import Any, get_args

from stats_core.engines.summary_rows import settings_of
from stats_core.messages import require_one_of
from stats_core.prepare import event_roles, files, roles, signs
from stats_core.prepare.applying import Data, named
from stats_core.prepare.events import EventMetrics
from stats_core.prepare.roles import Preparation, Topic
from stats_core.prepare.shapes import Fit, Shape, shapes
from stats_core.roles import Guess
from stats_core.tables import Table


def table_for(topic: Topic, data: Data, /, *more: Data, **given: Any) -> Table:
    """The table that `topic` ("ab", "latency", "models" or "explore") analyses. Its `.steps` say how.

    `data` and any `more` are paths, tables or frames, or `data` is a mapping of names to them. Where they
    do not settle a step, `OpenQuestions` names the keywords to give.
    """
    return understand([data, *more] if more else data, topic=topic, **given).prepared  # type: ignore[list-item]


def understand(data: Data, *, topic: Topic, columns: Collection[str] = (), **given: Any) -> Preparation:
    """Propose the steps that `data` calls for, with the answers that are `given`.

    `columns` are those that the user named for the analysis. A table that has them is not reshaped unasked.
    """
    require_one_of(topic, get_args(Topic))
    found = Preparation(named(data), topic, columns, given)
    if settings_of(found.table.whole.frame):
        return found
    files.combine(found)
    if topic != "explore" and not (
        found.questions or any(isinstance(step, EventMetrics) for step in found.steps)
    ):
        _reshape(found)
    return found


def _reshape(found: Preparation) -> None:
    frame = found.catch_up().whole.frame
    if not (len(frame) and frame.columns.is_unique and all(isinstance(name, str) for name in frame.columns)):
        return
    possible = shapes(frame, found.topic)
    if found.topic == "ab" and (fit := event_roles.log_fit(frame)) is not None:
        possible = {"events": Shape(fit, lambda _: [])} | possible
    if not (possible or roles.RESHAPE.name in found.given):
        return
    code = found.settle(roles.RESHAPE, lambda: _likeliest(found, possible), [*possible, "none"])
    if code == "none":
        return
    if code == "events":
        found.steps.append(event_roles.from_log(found))
        return
    shape = possible[code]
    columns = Guess(tuple(shape.columns), "evidence")
    found.steps += shape.steps(
        found.settle(roles.RESHAPE_COLUMNS, columns, shape.among) if shape.among else ()
    )


def _likeliest(found: Preparation, possible: dict[str, Shape]) -> Guess[str]:
    frame = found.table.frame
    named = [name for name in found.named if name in frame]
    for code, shape in possible.items():
        # Whoever names a column that would be reshaped away has said how the table is laid out.
        gone = signs.measures(frame) if code == "events" else shape.columns
        stays = code in ("lists", "spreads") or set(named).isdisjoint(gone)
        if shape.fit is Fit.CERTAIN and stays:
            return Guess(code, "evidence")
    likely = [code for code, shape in possible.items() if shape.fit is Fit.LIKELY]
    if named or not likely:
        return Guess("none", "evidence")
    return Guess(likely[0], "open", (*likely[1:], "none"))
