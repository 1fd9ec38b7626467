"""Markdown tables, printed and written into the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"

Cells = Sequence[object]


def row(cells: Cells) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def show(cells: Cells) -> None:
    print(row(cells), flush=True)


def span(values: Iterable[float], spec: str) -> str:
    """The least and the greatest value, or just one where they read the same."""
    least, *rest = sorted(values)
    return "–".join(dict.fromkeys(format(each, spec) for each in (least, *rest[-1:])))


def publish(page: str, section: str, header: Sequence[str], rows: Iterable[Cells]) -> None:
    """Replace the table under the comment `<!-- section -->` of a docs page."""
    path, mark = DOCS / page, f"<!-- {section} -->\n"
    table = "\n".join([row(header), "|---" * len(header) + "|", *map(row, rows)]) + "\n"
    text, found = re.subn(re.escape(mark) + r"(\|.*\n)*", lambda _: mark + table, path.read_text("utf-8"))
    if not found:
        raise SystemExit(f"{page} has no {mark}")
    path.write_text(text, "utf-8")
