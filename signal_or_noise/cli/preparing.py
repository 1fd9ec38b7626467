"""The options that say how a command's files become one table."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from signal_or_noise.cli.roles import given, role_options
from signal_or_noise.datasets import Dataset
from signal_or_noise.preparing import as_dataset, with_steps
from stats_core import InputError, prepare
from stats_core.messages import msg
from stats_core.prepare.roles import ROLES_BY_TOPIC, Topic

F = TypeVar("F", bound=Callable[..., Any])


def preparing_options(topic: Topic) -> Callable[[F], F]:
    """Make `load` prepare the command's files for a topic, and add the options that answer its questions."""

    def remember(context: click.Context, _: click.Parameter, steps: Path | None) -> None:
        context.meta["prepare"] = lambda datasets: _prepared(datasets, topic, steps)

    steps_option = click.option(
        "--steps",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        expose_value=False,
        callback=remember,
        help="First apply the steps in this file, as saved on the Data page.",
    )
    return lambda command: role_options(ROLES_BY_TOPIC[topic], into="preparing")(steps_option(command))


def _prepared(datasets: Sequence[Dataset], topic: Topic, saved: Path | None) -> Dataset:
    if saved:
        datasets = _after_steps(datasets, saved)
    columns = click.get_current_context().meta.get("named columns", ())
    tables = {str(each.name): each.table for each in datasets}
    return as_dataset(
        prepare.understand(tables, topic=topic, columns=columns, **given("preparing")), datasets
    )


def _after_steps(datasets: Sequence[Dataset], saved: Path) -> list[Dataset]:
    """The page knows a file by its name alone, wherever it lies."""
    try:
        steps = prepare.from_json(json.loads(saved.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(msg("“{path}” does not hold saved steps.", path=str(saved))) from error
    needed = {name for step in steps for name in step.others}
    first, *rest = datasets
    used = {each: Path(str(each.name)).name for each in rest if Path(str(each.name)).name in needed}
    others = [Dataset(name, each.table, each.code, each.key) for each, name in used.items()]
    return [with_steps(first, steps, others), *(each for each in rest if each not in used)]
