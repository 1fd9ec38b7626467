"""The controls that choose a table and say how its columns are understood."""

from signal_or_noise.datasets import Dataset, example_dataset
from signal_or_noise.reports.correlation.source import EXAMPLES, LESSON, Ready, ready
from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import correlation
from stats_core.columns import Kind, columns_of
from stats_core.messages import msg, plural


def pick_table() -> Dataset:
    data = uploads.pick(EXAMPLES)
    if data is not LESSON.dataset:
        return data
    hint = msg("feature_2 is 2 × feature_0 plus this much noise. The lesson uses 0.1.")
    noise = controls.number(
        "noise", msg("Noise in feature_2"), 0.1, 0.0, 5.0, step=0.05, slider=True, help=hint
    )
    return compute(example_dataset, LESSON.title, correlation.lesson_example, noise=noise)


def read_columns(page: Page, data: Dataset) -> Ready:
    numbers, clocks, guess = compute(_candidates, data)
    with page.reading():
        skip = controls.choices("skip", msg("Leave out"), list(data.frame.columns), about=data)
        codes = controls.choices("codes", msg("Numbers read as categories"), numbers, about=data)
        time = controls.optional_column("time", msg("Time column"), clocks, guess, about=data)
        keep_ids = controls.toggle("ids", msg("Keep IDs and row numbers"), about=data)
        keep_placeholders = controls.toggle(
            "placeholders", msg("Keep placeholders such as −200 as real values"), about=data
        )
    table = compute(
        ready,
        data,
        skip=skip,
        categories=codes,
        keep_ids=keep_ids,
        keep_placeholders=keep_placeholders,
        time=time == guess or time or False,
    )
    line = plural("Read {n} column as numbers.", "Read {n} columns as numbers.", n=len(table.columns.numbers))
    if labelled := len(table.columns.labelled):
        line = msg(
            "Number columns: {numbers}. Text or yes/no columns: {text}.",
            numbers=len(table.columns.numbers),
            text=labelled,
        )
    for sentence in table.reading:
        line = msg("{sentence} {next}", sentence=line, next=sentence)
    page.read_as(line)
    return table


def _candidates(data: Dataset) -> tuple[list[str], list[str], str | None]:
    numbers = columns_of(data.frame, Kind.NUMBER)
    return numbers, columns_of(data.frame, Kind.TIME) + numbers, correlation.guess_time(data.frame)
