"""Running the library's races. Every size is printed, and the summary has the peers and the misses."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.publish import Cells, show, span
from benchmarks.speed.race import Race, duration, megabytes, peak_bytes, seconds

TOPICS = (
    "tables",
    "prepare",
    "explore",
    "latency",
    "correlation",
    "ab",
    "models",
    "overfitting",
    "batchnorm",
)
FULL_HEADER = ("Work", "Size", "Ours", "Peak memory", "Growth", "Peer's time")
HEADER = ("Work", "Size", "Ours", "Lead", "Peer")
AIM, MOST_GROWTH = 2, 12
# Less memory than this is mostly the allocator's rounding, so its growth says nothing.
LEAST_BYTES = 10e6


class Cost(NamedTuple):
    """`growth` is how time and memory rose for each tenfold step from the size before."""

    race: Race
    size: int
    seconds: float
    memory: int
    growth: dict[str, float]
    peer_seconds: float | None

    @property
    def lead(self) -> float:
        return self.peer_seconds / self.seconds


def run(race: Race) -> Iterator[Cost]:
    smaller = None
    for size in sorted((race.size, *race.other_sizes)):
        ours, theirs = race.prepare(size)
        taken, memory, growth = seconds(ours), peak_bytes(ours), {}
        if smaller and (steps := math.log10(size / smaller.size)) >= 1:
            growth["time"] = (taken / smaller.seconds) ** (1 / steps)
            if smaller.memory >= LEAST_BYTES:
                growth["memory"] = (memory / smaller.memory) ** (1 / steps)
        peer = seconds(theirs) if theirs and size == race.size else None
        smaller = Cost(race, size, taken, memory, growth, peer)
        grown = ", ".join(f"{each:.1f}×" for each in growth.values())
        show(
            [
                race.name,
                f"{size:,}",
                duration(taken),
                megabytes(memory),
                grown,
                duration(peer) if peer else "",
            ]
        )
        yield smaller


def summary(costs: list[Cost]) -> Iterator[Cells]:
    """Races with a target or short of the aim, the others as a range, and steps that grew too fast."""
    raced = [cost for cost in costs if cost.peer_seconds]
    ahead = [cost for cost in raced if not cost.race.target and cost.lead >= AIM]
    if len(ahead) < 2:
        ahead = []
    for cost in raced:
        if cost not in ahead:
            yield _row(cost, _against_target(cost), cost.race.peer)
    if ahead:
        leads = span((cost.lead for cost in ahead), ",.1f")
        peers = "; ".join(dict.fromkeys(cost.race.peer.partition(",")[0] for cost in ahead))
        yield f"{len(ahead)} other races", "", "", f"{leads}×", peers
    for cost in costs:
        for what, factor in cost.growth.items():
            if factor > MOST_GROWTH:
                yield _row(cost, f"**{what} grew {factor:.1f}×**")
    if costs and not raced:
        yield _row(max(costs, key=lambda cost: cost.seconds), "No peer; the slowest")


def _row(cost: Cost, lead: str, peer: str = "") -> Cells:
    return cost.race.name, f"{cost.size:,}", duration(cost.seconds), lead, peer.removesuffix(", no intervals")


def _against_target(cost: Cost) -> str:
    lead, target = cost.lead, cost.race.target
    if not target:
        return f"{lead:,.2f}×"
    return f"{lead:,.2f}× " + (f"**(missed {target:.3g}×)**" if lead < target else f"({target:.3g}×)")


def measure(races: list[Race]) -> Iterator[Cells]:
    show(FULL_HEADER)
    costs = [cost for race in races for cost in run(race)]
    print()
    show(HEADER)
    return summary(costs)
