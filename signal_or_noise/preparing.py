"""Datasets that were prepared, with the Python that prepares them again."""

import hashlib
from collections.abc import Sequence

from signal_or_noise.datasets import Dataset, Source, call
from stats_core import Table, prepare


def with_steps(
    data: Dataset, steps: Sequence[prepare.Step], others: Sequence[Dataset] = (), table: Table | None = None
) -> Dataset:
    """Take a dataset through steps, which may name the `others`. `table` is the outcome, if it is known."""
    if not steps:
        return data
    needed = {name for step in steps for name in step.others}
    used = [data, *(each for each in others if each.name in needed and each.name != data.name)]
    table = table or prepare.apply({str(each.name): each.table for each in used}, steps)
    codes = {str(each.name): Source(each.code) for each in used}
    code = call("prepare.apply", codes if len(used) > 1 else Source(data.code), list(steps))
    digest = hashlib.sha1(repr(steps).encode()).hexdigest()
    key = "+".join([*(each.key for each in used), digest])
    whole_key = "+".join([*(each.whole_key or each.key for each in used), digest])
    return Dataset(data.name, table, code, key, data.is_example, whole_key)
