"""The query that makes summary rows, for a table too large to upload."""

from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.blocks import Block, Code, Folded, Note
from stats_core import ab
from stats_core.columns import Kind, kind
from stats_core.messages import msg


def sql_fold(data: Dataset, layout: ab.Layout, experiment: ab.Experiment) -> Block:
    # Rows that are already summed cannot name the user's columns, so they get the example's.
    columns: dict[str, Any] = {"arm": "variant", "unit": "user_id", "day": "date"}
    columns |= {"metrics": ["converted", "revenue"], "yes_no": ["converted"]}
    if not layout.is_summary:
        columns = {
            "arm": layout.arm,
            "metrics": [each.name for each in experiment.metrics if each.kind is not ab.MetricKind.RATIO],
            "yes_no": [each.name for each in experiment.metrics if each.kind is ab.MetricKind.RATE],
            "unit": layout.unit,
            "day": layout.day,
            "day_is_time": layout.day is not None and kind(data.frame[layout.day]) is Kind.TIME,
            "segments": layout.segments,
            "distinct": experiment.tidying.copies > 0,
        }
    query = ab.summary_sql("experiment", **columns)
    advice = msg(
        "Run this where the data lives, with your table in place of “experiment”, and upload the few rows "
        "that it gives. BigQuery and MySQL need backticks for the quotes, and their own type names."
    )
    return Folded(
        msg("Too large to upload? Summarise it with SQL"),
        [Note(advice), Code(msg("SQL for summary rows"), query, "sql")],
        page_only=True,
    )
