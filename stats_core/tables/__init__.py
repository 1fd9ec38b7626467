"""Reading tables as people save them, and saying what they hold."""

from stats_core.tables.cells import Reading
from stats_core.tables.examples import example_file
from stats_core.tables.limits import Limits
from stats_core.tables.reading import read_table
from stats_core.tables.summary import ColumnSummary, Overview, overview, summarize_column
from stats_core.tables.table import Table

__all__ = [
    "ColumnSummary",
    "Limits",
    "Overview",
    "Reading",
    "Table",
    "example_file",
    "overview",
    "read_table",
    "summarize_column",
]
