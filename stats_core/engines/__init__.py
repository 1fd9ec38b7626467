"""Tables that stay where they are: in large files, PostgreSQL, Spark or another back end of Ibis.

Such a `Table` has a random sample as its `.frame`, and the way to all its rows as its `.remote`. The modules
named after topics reduce those rows to the summaries that the topic's own statistics take.
"""

from stats_core.engines.connections import Connection, add_connection, open_table
from stats_core.engines.engine import EngineError

__all__ = ["Connection", "EngineError", "add_connection", "open_table"]
