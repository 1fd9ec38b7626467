"""Outages and failing endpoints, in words."""

from collections.abc import Mapping, Sequence

from signal_or_noise.reports.latency.wording import length, rate
from stats_core.latency import Outage, Requests
from stats_core.latency.groups import failing_groups
from stats_core.messages import Message, msg, plural, sentences


def outage(outages: Sequence[Outage]) -> Message | None:
    """The largest one: when it began, how long it lasted and what it cost."""
    if not outages:
        return None
    worst = outages[0]
    when = msg("from request {first} to request {last}", first=worst.first + 1, last=worst.last + 1)
    if worst.start is not None and worst.seconds:
        lasted, start = length(worst.seconds), length(worst.start)
        when = msg("for {length}, beginning {start} into the run", length=lasted, start=start)
    values = {"when": when, "hit": worst.hit, "n": worst.n}
    if 2 * worst.failed <= worst.hit:
        text = msg("Requests stalled {when}: {hit} of {n} were too slow.", **values)
    elif worst.group is not None:
        text = msg(
            "“{group}” had an outage {when}: {hit} of {n} requests failed.", group=worst.group, **values
        )
    elif 2 * worst.hit < worst.n:
        text = msg("There was a partial outage {when}: {hit} of {n} requests failed.", **values)
    else:
        text = msg("There was an outage {when}: {hit} of {n} requests failed.", **values)
    more = len(outages) - 1
    return sentences(
        text,
        msg("It had not recovered when the run ended.") if worst.ongoing else None,
        plural("There is {n} more like it.", "There are {n} more like it.", n=more) if more else None,
    )


def where_it_fails(requests: Requests) -> Message | None:
    return in_groups(failing_groups(requests))


def in_groups(rates: Mapping[str, float]) -> Message | None:
    lines = [
        msg("In “{group}”, {rate} of requests failed.", group=name, rate=rate(rates[name])) for name in rates
    ]
    return sentences(*lines) if lines else None
