"""CSV files too large for the reader. It judges their first lines, and DuckDB reads the rest by those."""

import gzip
import zlib
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import ibis

from stats_core.engines.engine import Relation, Value
from stats_core.tables import Reading, Table, read_table
from stats_core.tables.cells import MISSING
from stats_core.tables.delimited import NO_SEPARATOR
from stats_core.tables.numbers import proven_mark
from stats_core.tables.source import cannot_open

_FIRST_LINES, _FIRST_ROWS = 200, 2000
_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[ T][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?"
# With a leading zero or more digits than a number keeps, it is a code.
_DIGITS = "(0|[1-9][0-9]{0,17})"

Conversions = Mapping[str, Callable[[Value], Value]]


def first_lines(path: Path, separator: str | None, header_row: int | None = None) -> Table:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            head = b"".join(islice(file, _FIRST_LINES))
    except (OSError, EOFError, zlib.error) as error:
        raise cannot_open(path.name) from error
    return read_table(head, separator=separator, header_row=header_row, quotes=head.count(b'"') % 2 == 0)


def dialect(reading: Reading) -> dict[str, Any]:
    """The options with which DuckDB cuts such files into cells of text."""
    return {
        "delim": reading.separator or NO_SEPARATOR,
        "header": bool(reading.header_row),
        "skip": max((reading.header_row or 0) - 1, 0),
        "quote": '"',
        "all_varchar": True,
    }


def typed(table: Relation, decimal: str | None) -> Relation:
    """Each column of text in the first type that all its cells fit. Words such as NA are blanks there."""
    cells = {
        name: table[name].strip().nullif("") for name, kind in table.schema().items() if kind.is_string()
    }
    table = table.mutate(**cells)
    head = table.limit(_FIRST_ROWS)
    seen = head.select(*cells).limit(50).execute().stack().dropna().tolist()
    conversions = _conversions(decimal or proven_mark(seen) or ".")
    # The first rows rule out most of the types, which spares the pass over all rows.
    fitting = _fitting(table, _fitting(head, [(name, form) for name in cells for form in conversions]))
    columns = {name: conversions[form](_known(table[name])) for name, form in reversed(fitting)}
    return table.mutate(**columns) if columns else table


def _conversions(mark: str) -> Conversions:
    """How to read cells, by the pattern that they fit."""
    number = f"[-+]?({_DIGITS}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?|[-+]?(?i:inf)"
    return {
        f"-?{_DIGITS}": lambda cells: cells.cast("int64"),
        number: lambda cells: cells.replace(mark, ".").cast("float64"),
        "(?i:true|false|yes|no)": lambda cells: cells.cast("boolean"),
        f"{_DAY}({_CLOCK})?": lambda cells: cells.try_cast("timestamp"),
        f"{_DAY}{_CLOCK} ?(Z|UTC|[-+][0-9:]+)": lambda cells: cells.try_cast("timestamp('UTC')"),
    }


def _fitting(table: Relation, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those pairs of a column and a pattern in which every filled cell fits."""
    if not pairs:
        return []
    strays = {
        f"n{at}": (~_known(table[name]).re_search(f"^({form})$")).fill_null(False).any()
        for at, (name, form) in enumerate(pairs)
    }
    found = table.aggregate(**strays).execute().iloc[0]
    return [pair for pair, stray in zip(pairs, found, strict=True) if not stray]


def _known(cells: Value) -> Value:
    return cells.lower().isin(sorted(MISSING)).ifelse(ibis.null("string"), cells)
