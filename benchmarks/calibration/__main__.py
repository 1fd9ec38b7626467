"""`python -m benchmarks.calibration [TOPIC ...]`: simulate every default interval and test."""

import sys

import click
from joblib import Parallel, delayed

from benchmarks.calibration._summary import FULL_HEADER, HEADER, Outcome, full_row, summary
from benchmarks.calibration.study import TOPICS, measure_study, studies_of
from benchmarks.publish import publish, show


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--only", default="", help="Run the studies whose name or data holds this text.")
@click.option("--share", default=1.0, help="Make this share of the runs.")
@click.option("--jobs", default=1, help="Run this many studies at once. The figures stay the same.")
@click.option("--write", is_flag=True, help="Put each topic's summary in docs/calibration.md.")
def main(topics: tuple[str, ...], only: str, share: float, jobs: int, write: bool) -> None:
    if write and (only or share != 1):
        raise click.UsageError("--write needs every run of every study in a topic.")
    show(FULL_HEADER)
    missed = False
    for topic in topics or TOPICS:
        listed = studies_of(topic)
        runs = {
            at: max(int(study.runs * share), 1)
            for at, study in enumerate(listed)
            if only in f"{study.name} {study.data}"
        }
        measured = Parallel(jobs, return_as="generator", batch_size=1)(
            delayed(measure_study)(topic, at, count) for at, count in runs.items()
        )
        outcomes = []
        for at, rates in zip(runs, measured, strict=True):
            outcomes.append(Outcome(listed[at], runs[at], rates))
            show(full_row(outcomes[-1]))
        missed |= any(outcome.missed for outcome in outcomes)
        if write:
            publish("calibration.md", topic, HEADER, summary(outcomes))
    sys.exit(missed)


main()
