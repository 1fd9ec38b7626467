"""What an answer says of the engine behind it."""

import pandas as pd

from stats_core import Table
from stats_core.messages import Message, msg, sentences


def engine_line(table: Table, on_sample: bool) -> Message | None:
    if not (remote := table.remote):
        return None
    values = {"name": remote.session.name, "rows": remote.rows, "time": remote.session.opened}
    if on_sample and table.is_sample:
        line = msg(
            "This ran on a random sample of {n} of the {rows} rows in “{name}”, as of {time} UTC.",
            n=len(table.frame),
            **values,
        )
    else:
        line = msg("This uses all {rows} rows in “{name}”, as of {time} UTC.", **values)
    zoned = any(isinstance(each, pd.DatetimeTZDtype) for each in table.frame.dtypes)
    return sentences(line, msg("Times were taken in UTC.") if zoned else None)
