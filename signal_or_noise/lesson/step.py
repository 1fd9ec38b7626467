"""The shape of a step. `steps.py` holds the steps themselves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from signal_or_noise.lesson.tasks import Task
from signal_or_noise.reports.blocks import Report
from stats_core.messages import Message, msg


@dataclass(frozen=True)
class Setting:
    """An argument of a scene, under the same name in links.

    `within` is a number's `(low, high, step)`, or a choice's options. A `seed` is a button that moves it on,
    and a `hidden` one is set by the chart's own slider or by a link.
    """

    name: str
    title: Message
    default: Any
    within: Any = None
    control: Literal["slider", "box", "choice", "toggle", "seed"] = "slider"
    hidden: bool = False


@dataclass(frozen=True)
class Part:
    """`page` is where the same can be done with one's own data."""

    number: int
    title: Message
    question: Message
    point: Message
    page: str


@dataclass(frozen=True)
class Step:
    """`code` is its `view` in links. `scene(**settings)` makes its point, unless its task has a report."""

    code: str
    part: Part | None
    title: Message
    notes: Message
    task: Task | None = None
    scene: Callable[..., Report] | None = None
    settings: Sequence[Setting] = ()
    is_heavy: Callable[[Mapping[str, Any]], bool] = lambda _: False

    @property
    def defaults(self) -> dict[str, Any]:
        return {each.name: each.default for each in self.settings}

    @property
    def place(self) -> Message:
        if self.part is None:
            return msg("Telling signal from noise")
        return msg("Part {number} · {title}", number=self.part.number, title=self.part.title)
