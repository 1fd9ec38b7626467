"""Compare the results in a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.blocks import Report
from signal_or_noise.reports.models import compare
from signal_or_noise.web import controls, draw, preparing, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import models
from stats_core.messages import InputError, msg
from stats_core.models import Leaderboard
from stats_core.models.roles import leaderboard
from stats_core.roles import Understanding

# The roles that an example keeps in its link, under these names.
LINKED = {"design": "row", "metric": "metric", "goal": "better", "folds": "folds", "published": "published"}


def margin() -> float:
    return controls.number(
        "margin",
        msg("Smallest difference that matters"),
        compare.MARGIN,
        0.0,
        50.0,
        step=0.5,
        help=msg(
            "In points out of 100 for accuracy, AUC and the like, so 1 is 0.01. Otherwise in percent of the "
            "best score."
        ),
    )


def show(page: Page) -> None:
    with page.controls:
        data = uploads.pick(compare.EXAMPLES)
        files = [data, *_joined(page, data)]
    sources = [preparing.prepared(page, each, "models") for each in files]
    visible, pairing = page.controls.container(), page.controls.container()
    places = dict.fromkeys(("metric", "goal", "subset"), visible)
    settings = _linked(data, places, page.more) if data.is_example else {}
    try:
        arguments = roles.read(page, models.understand, sources, places=places, **settings).arguments
    except (roles.AwaitingAnswers, InputError):
        if not compute(_holds_results, data):
            with page.controls:
                controls.preset(msg("Train models on this table"), view="train")
        raise
    ranking = compute(_analyzed, sources, arguments)[1].ranking
    pair: list[str] = []
    if len(ranking) > 1:
        with pairing if len(ranking) > 2 else page.more:
            pair.append(controls.choice("a", msg("Compare"), ranking, about=sources))
            others = [name for name in ranking if name != pair[0]]
            pair.append(controls.choice("b", msg("With"), others, about=sources))
    with page.more:
        within = margin()
    page.show(compute(_report, sources, *compute(_analyzed, sources, arguments), pair, within))


def _joined(page: Page, data: Dataset) -> list[Dataset]:
    """Other models' files. Those with a column in common are offered, and none is joined unasked."""
    own = uploads.file_of(data)
    files = {
        file.name: file
        for key, file in reversed(uploads.files().items())
        if own and key != own.key and set(own.columns) & set(file.columns)
    }
    if not (own and files):
        return []
    hint = msg("With one file for each model, add the others here.")
    chosen = controls.choices("join", msg("Compare with other files"), list(files), help=hint, about=data)
    alike = [name for name, file in files.items() if set(file.columns) == set(own.columns)]
    if alike and not chosen:
        with page.remarks:
            draw.caption(
                msg(
                    "Only this file is used. You can add {files} under “Compare with other files”.",
                    files=alike,
                )
            )
    return [each for name in chosen if (each := files[name].dataset)]


def _holds_results(data: Dataset) -> bool:
    return models.suits(data.frame)


def _linked(data: Dataset, places: Mapping[str, DeltaGenerator], fold: DeltaGenerator) -> dict[str, Any]:
    code = next(each.code for each in compare.EXAMPLES if each.title == data.name)
    settings: dict[str, Any] = {}
    for role, name in LINKED.items():
        found = compute(compare.understand, [data], **settings)
        if (answer := found.answers.get(role)) and len(answer.among) > 1:
            options = {each: answer.role.worded(each) for each in answer.among}
            with places.get(role, fold):
                settings[role] = controls.choice(
                    f"{code}-{name}", answer.role.label, options, answer.guess.value, help=answer.role.help
                )
    return settings


def _analyzed(sources: Sequence[Dataset], arguments: Mapping[str, Any]) -> tuple[Understanding, Leaderboard]:
    found = compare.understand(sources, **arguments)
    return found, leaderboard(found)


def _report(
    sources: Sequence[Dataset], found: Understanding, board: Leaderboard, pair: Sequence[str], within: float
) -> Report:
    return compare.compare(sources, found, pair, within, board)
