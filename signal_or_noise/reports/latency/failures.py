"""Outages and failing endpoints, in words."""

from collections.abc import Sequence

from signal_or_noise.reports.latency.wording import rate, timed
from stats_core.latency import Outage, Requests
from stats_core.latency.groups import failing_groups
from stats_core.messages import Message, Number, msg, plural, sentences


def outage(outages: Sequence[Outage]) -> Message | None:
    """The largest one: when it began, how long it lasted and what it cost."""
    if not outages:
        return None
    worst = outages[0]
    when = msg("from request {first} to request {last}", first=worst.first + 1, last=worst.last + 1)
    if worst.start is not None and worst.seconds:
        length, start = _length(worst.seconds), _length(worst.start)
        when = msg("for {length}, beginning {start} into the run", length=length, start=start)
    values = {"when": when, "hit": worst.hit, "n": worst.n}
    if 2 * worst.failed <= worst.hit:
        text = msg("Requests stalled {when}: {hit} of {n} were too slow.", **values)
    elif worst.group is None:
        text = msg("There was an outage {when}: {hit} of {n} requests failed.", **values)
    else:
        text = msg(
            "“{group}” had an outage {when}: {hit} of {n} requests failed.", group=worst.group, **values
        )
    more = len(outages) - 1
    return sentences(
        text,
        msg("It had not recovered when the run ended.") if worst.ongoing else None,
        plural("There is {n} more like it.", "There are {n} more like it.", n=more) if more else None,
    )


def where_it_fails(requests: Requests) -> Message | None:
    lines = [
        msg("In “{group}”, {rate} of requests failed.", group=group, rate=rate(share))
        for group, share in failing_groups(requests).items()
    ]
    return sentences(*lines) if lines else None


def _length(seconds: float) -> object:
    if seconds >= 3 * 86_400:
        return msg("{value} days", value=Number(seconds / 86_400, ",.0f"))
    if seconds >= 3 * 3600:
        return msg("{value} hours", value=Number(seconds / 3600, ".0f"))
    if seconds >= 600:
        return msg("{value} min", value=Number(seconds / 60, ".0f"))
    return timed(Number(seconds, ".0f" if seconds >= 10 else ".2g"), "s")
