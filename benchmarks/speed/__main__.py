"""`python -m benchmarks.speed [PART ...]`: time each feature beside its fastest peer."""

import math
from importlib import import_module
from typing import NamedTuple

import click

from benchmarks.publish import publish, row
from benchmarks.speed.race import Race, duration, megabytes, peak_bytes, seconds

TOPICS = (
    "tables",
    "explore",
    "prepare",
    "latency",
    "correlation",
    "ab",
    "models",
    "overfitting",
    "batchnorm",
)
INTERFACES = ("engines", "commands", "pages", "scenes", "server", "workspace", "room", "phones")
HEADER = ("Work", "Size", "Ours", "Peak memory", "Growth", "Peer", "Peer ÷ ours", "Target")
MOST_GROWTH = 12
# Less memory than this is mostly the allocator's rounding, so its growth says nothing.
LEAST_BYTES = 10e6


class Cost(NamedTuple):
    size: int
    seconds: float
    memory: int


def growth(small: Cost, large: Cost) -> str:
    """How time and memory grow for each tenfold step in size."""
    steps = math.log10(large.size / small.size)
    ratios = [large.seconds / small.seconds]
    if small.memory >= LEAST_BYTES:
        ratios.append(large.memory / small.memory)
    if steps < 1:
        return ""
    tenfold = [ratio ** (1 / steps) for ratio in ratios]
    return ", ".join(f"{each:.1f}×" for each in tenfold) + " **missed**" * (max(tenfold) > MOST_GROWTH)


def run(race: Race) -> list[str]:
    rows, smaller = [], None
    for size in sorted((race.size, *race.other_sizes)):
        ours, theirs = race.prepare(size)
        cost = Cost(size, seconds(ours), peak_bytes(ours))
        against = ["", "", ""]
        if theirs and size == race.size:
            lead = (peer := seconds(theirs)) / cost.seconds
            target = f"{race.target:.3g}×" + " **missed**" * (lead < race.target) if race.target else ""
            against = [f"{duration(peer)} ({race.peer})", f"{lead:,.2f}×", target]
        costs = [duration(cost.seconds), megabytes(cost.memory), growth(smaller, cost) if smaller else ""]
        rows.append(row([race.name, f"{size:,}", *costs, *against]))
        print(rows[-1], flush=True)
        smaller = cost
    return rows


@click.command()
@click.argument("parts", nargs=-1)
@click.option("--only", default="", help="Run the races whose name holds this text.")
@click.option("--write", is_flag=True, help="Put the tables in docs/speed.md.")
def main(parts: tuple[str, ...], only: str, write: bool) -> None:
    for part in parts or (*TOPICS, *INTERFACES):
        module = import_module(f"benchmarks.speed.{part}")
        if part in TOPICS:
            header, rows = HEADER, [line for race in module.RACES if only in race.name for line in run(race)]
        else:
            header, rows = module.HEADER, []
            for cells in module.measure():
                rows.append(row(cells))
                print(rows[-1], flush=True)
        if write:
            publish("speed.md", part, header, rows)


main()
