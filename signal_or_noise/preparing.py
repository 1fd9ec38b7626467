"""Datasets that were prepared, with the Python that prepares them again."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from signal_or_noise.datasets import Dataset, Source, call
from stats_core import Table, prepare


def with_steps(
    data: Dataset, steps: Sequence[prepare.Step], others: Sequence[Dataset] = (), table: Table | None = None
) -> Dataset:
    """Take a dataset through steps, which may name the `others`. A given `table` saves running them."""
    if not steps:
        return data
    needed = {name for step in steps for name in step.others} - {data.name}
    used = [data, *(each for each in others if each.name in needed)]
    return _described(
        used, steps, table or prepare.apply({str(each.name): each.table for each in used}, steps)
    )


def as_dataset(found: prepare.Preparation, datasets: Sequence[Dataset]) -> Dataset:
    """The outcome of what was proposed for these datasets."""
    table = found.prepared
    if not found.steps:
        return datasets[0] if table is datasets[0].table else replace(datasets[0], table=table)
    return _described(datasets, found.steps, table, found.start)


def _described(
    datasets: Sequence[Dataset],
    steps: Sequence[prepare.Step],
    table: Table,
    start: str | None = None,
) -> Dataset:
    """`table` with its code and its keys. It goes by the name of the file that the steps begin with."""
    main = next((each for each in datasets if each.name == start), datasets[0])
    codes = {str(each.name): Source(each.code) for each in datasets}
    options = {"start": start} if start else {}
    code = call("prepare.apply", codes if len(codes) > 1 else Source(main.code), list(steps), **options)
    digest = hashlib.sha1(repr((steps, start)).encode()).hexdigest()
    return Dataset(
        main.name,
        table,
        code,
        key="+".join([*(each.key for each in datasets), digest]),
        is_example=all(each.is_example for each in datasets),
        whole_key="+".join([*(each.whole_key or each.key for each in datasets), digest]),
        origin=main.source_key,
        also_from=tuple(name for each in datasets for name in each.names if name != main.name),
    )
