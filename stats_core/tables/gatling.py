"""Gatling's text log. It mixes several kinds of record, each with cells of its own, so it is no table."""

import re

from stats_core.messages import msg
from stats_core.tables.cells import Account, Reading, Sheet, text_cells
from stats_core.tables.limits import MB, Limits

# Versions differ in the cells before the name, and 2.0 has two more times between the start and the end.
_REQUEST = re.compile(
    r"REQUEST\t(?:[^\t\n]*\t){1,3}?([^\t\n]*)\t(\d{13})\t(?:\d+\t\d+\t)?(\d{13})\t(OK|KO)\t?([^\t\r\n]*)"
)


def is_gatling(text: bytes) -> bool:
    return b"RUN\t" in text[:MB] and bool(_REQUEST.search(text[:MB].decode(errors="replace")))


def read_gatling(text: bytes, limits: Limits, account: Account) -> Sheet:
    limits.check_shape(text.count(b"REQUEST\t"), 5)
    requests = _REQUEST.findall(text.decode(errors="replace"))
    account.note(msg("Only the requests of this Gatling log were read."))
    names, starts, ends, statuses, messages = zip(*requests, strict=True)
    durations = [str(int(end) - int(start)) for start, end in zip(starts, ends, strict=True)]
    columns = [names, starts, durations, statuses, [each.strip() or None for each in messages]]
    headings = ["request_name", "start", "response_time_ms", "status", "message"]
    return Sheet(list(map(text_cells, columns)), Reading("gatling"), headings, stores_numbers=True)
