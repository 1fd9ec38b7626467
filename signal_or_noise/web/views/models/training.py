"""Train models on a table and compare them."""

from typing import Any

import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.models import training
from signal_or_noise.reports.models.wording import METRICS
from signal_or_noise.web import controls, links, roles, uploads, worker
from signal_or_noise.web.cache import compute, compute_heavy
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.models.results import margin
from signal_or_noise.web.visitor import label
from stats_core import models
from stats_core.columns import Kind, columns_of
from stats_core.messages import msg
from stats_core.models.features import guess_group
from stats_core.models.inputs import PUBLISHED
from stats_core.models.training import DEFAULT_LEARNERS, Trained, understand_training


def _group(data: Dataset) -> str | None:
    return guess_group(data.frame)


def _published() -> bool:
    """A link that gives the folds but not this setting was made with the published test."""
    link = links.current()
    if {"learners", "folds", "leaks"} <= set(link.awaited) and "published" not in link.awaited:
        link.chosen[link.place("published")] = "1"
    return bool(controls.choice("published", PUBLISHED.label, PUBLISHED.choices, help=PUBLISHED.help))


def show(page: Page) -> None:
    with page.controls:
        data = uploads.pick(training.EXAMPLES, name="table")
        place = st.container()
        learners = controls.choices("learners", msg("Models"), training.LEARNERS, DEFAULT_LEARNERS)
    target = roles.read(page, understand_training, data, places={"target": place})["target"]
    columns, group = list(data.frame.columns), compute(_group, data)
    others = [name for name in columns if name != target]
    group = group if group in others else None
    options: dict[str, Any] = {"learners": sorted(learners)}
    with page.more:
        split = "grouped" if group else "shuffled"
        options["split"] = controls.choice("split", msg("Split the rows"), training.SPLITS, split, about=data)
        if options["split"] != "shuffled":
            times = columns_of(data.frame, Kind.TIME)
            start = group if options["split"] == "grouped" else next(iter(times), None)
            options["by"] = controls.optional_column(
                "by", msg("Group or time column"), others, start, about=data
            )
        options["drop"] = controls.choices("drop", msg("Leave out"), others, about=data)
        options["folds"] = controls.number("folds", msg("Folds"), 5, 2, 10, slider=True)
        options["published"] = _published()
        options["keep_leaks"] = controls.toggle("leaks", msg("Keep columns that leak the target"))
        within = margin()
    if classroom.is_open():
        options["limits"] = models.CLASSROOM_LIMITS
    with page.answer:
        bar = st.empty()

    def progress(share: float) -> None:
        bar.progress(share, label(msg("Training…")))

    def train(*, keep_leaks: bool) -> Trained:
        needed = options | {"published": False, "keep_leaks": keep_leaks}  # the test needs no new training
        return compute_heavy(training.train, data, target, needed, progress=progress, runner=worker.call)

    if (trained := train(keep_leaks=False)).leaks and options["keep_leaks"]:
        trained = train(keep_leaks=True)
    bar.empty()
    with page.more:
        board = trained.leaderboard
        metrics = {code: METRICS[code] for code in (board.metric, *board.others)}
        metric = controls.choice("measure", msg("Metric"), metrics, board.metric, about=data)
    page.show(compute(training.training, data, trained, options, metric, within))
