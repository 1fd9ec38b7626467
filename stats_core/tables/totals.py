"""Labels such as "Total" and "Overall", which mark a row or a column that sums up the others."""

import re

CERTAIN_TOTAL = "(?i:(?:grand |sub[- ]?)totals?|tổng cộng):?"
SUM = "(?i:totals?|totaal|totale|sum|summe|gesamt|tổng(?: số)?|cộng|总体|总计|合计|合計|итого) ?:?"
_WHOLE = r"\(?(?i:overall|combined|all|tất cả|toàn bộ)\)?"
_MEAN = r"(?i:(?:overall |macro[ -]|micro[ -]|weighted )?(?:average|mean|avg\.?)|trung bình):?"
TOTAL = f"{CERTAIN_TOTAL}|{SUM}|{_WHOLE}|{_MEAN}|(?i:(?:total|overall|all)[ :].+|.{{1,40}} total)"


def is_total(label: object) -> bool:
    """Whether a label reads as a total or an average. It may still be data: a phase can be called "total"."""
    return isinstance(label, str) and bool(
        re.fullmatch(f"{TOTAL}|(?i:aggregated?)", label.replace("_", " ").strip(" *"))
    )
