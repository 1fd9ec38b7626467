"""The controls that choose a table and say how its columns are understood."""

from signal_or_noise.datasets import Dataset, example_dataset
from signal_or_noise.example_names import translated
from signal_or_noise.reports.correlation.source import EXAMPLES, LESSON, Ready, ready
from signal_or_noise.web import controls, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.visitor import style
from stats_core import correlation
from stats_core.messages import msg


def pick_table() -> Dataset:
    data = uploads.pick(EXAMPLES)
    if data.name != LESSON.title:
        return data
    hint = msg("feature_2 is 2 × feature_0 plus this much noise. The lesson uses 0.1.")
    noise = controls.number(
        "noise", msg("Noise in feature_2"), 0.1, 0.0, 5.0, step=0.05, slider=True, help=hint
    )
    example = compute(example_dataset, LESSON.title, correlation.lesson_example, noise=noise)
    return compute(translated, example, style().language)


def read_columns(page: Page, data: Dataset) -> Ready:
    return compute(ready, data, roles.read(page, correlation.understand, data).arguments)
