"""The presentation of `stats_core`: pages, reports and the command line."""

__version__ = "0.3.0"
