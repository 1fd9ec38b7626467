"""JSON, JSON Lines and XML: one row for each record, and one column for each field."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, repeat
from typing import Any
from xml.parsers import expat

import pyarrow as pa

from stats_core.messages import InputError, msg, plural
from stats_core.tables.cells import TEXT, Account, Cells, Reading, Sheet, among, blanked, excerpt, text_cells
from stats_core.tables.limits import MB, Limits
from stats_core.tables.source import DOCUMENT, EMPTY, choose

# Comments or a code fence may come first. A list must start like one, and not like the heading "[s]".
_JSON_START = re.compile(
    rb"(?:\s*+(?://|#|```)[^\n]*+\n)*+\s*+"
    rb'(?=\{\s*["}]|\[\s*(?:[\[{\]]|(?:"[^"\n]*"|-?[0-9][-+.0-9eE]*|true|false|null)\s*[,\]]))'
)
_BATCH = 2000
_MOST_LISTS = 100


def is_json(text: bytes) -> bool:
    heading = re.match(rb'[\[{][^"\n]{0,200}[\]}][,;\t][A-Za-z]', text)  # such as "[1],b"
    return bool(_JSON_START.match(text)) and not heading


def is_xml(text: bytes) -> bool:
    """It says so, or it ends by closing the tag that it starts with. A heading may well start with a tag."""
    root = re.match(rb"\s*<(?:(?i:\?xml|!doctype)\s|([A-Za-z][-.\w:]*)[\s>])", text)
    return bool(root and (not root[1] or text[-300:].rstrip().endswith(b"</%b>" % root[1])))


def read_json(text: bytes, sheet: str | None, decimal: str | None, limits: Limits, account: Account) -> Sheet:
    # Stored numbers take the mark that was chosen for the text, and so keep their value.
    respell = (lambda number: number.replace(".", ",")) if decimal == "," else None
    decoder = json.JSONDecoder(strict=False, parse_float=respell)
    limits.check_shape(text.count(b","), 1)
    start = found.end() if (found := _JSON_START.match(text)) else 0
    text = b"\n" * text.count(b"\n", 0, start) + text[start:].rstrip(b"` \t\r\n")
    if b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    try:
        first, _, _ = text[: 16 * MB].lstrip().partition(b"\n")
        one_per_line = first.rstrip().endswith((b"}", b"]")) and len(first) < len(text.lstrip())
        if one_per_line:
            return _sheet(_lines(text, decoder, account), Reading("jsonl"), limits)
        tables = dict(_tables(decoder.decode(text.decode()), "", limits))
        names = sorted(tables, key=lambda name: -len(tables[name]))[:_MOST_LISTS]
        chosen = choose(names, sheet)
        sheets = tuple(names) if len(names) > 1 else ()
        if chosen and not sheets:
            account.note(msg("The records under “{field}” were read.", field=chosen))
        return _sheet(tables[chosen], Reading("json", sheets, chosen if sheets else None), limits)
    except RecursionError as error:
        raise limits.too_deep() from error
    except InputError:
        raise
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise InputError(msg("The JSON is broken or cut short at line {line}.", line=line)) from error


def _lines(text: bytes, decoder: json.JSONDecoder, account: Account) -> Iterator[Any]:
    broken: list[int] = []
    good, lines = 0, ((number, line) for number, line in enumerate(io.BytesIO(text), 1) if not line.isspace())
    while len(broken) <= good + 100 and (batch := list(islice(lines, _BATCH))):
        records = _decode(batch, decoder, broken)
        good += len(records)
        yield from records
    if len(broken) > good:
        raise InputError(msg("The JSON is broken or cut short at line {line}.", line=broken[0]))
    if broken:
        said = plural(
            "Line {line} is not valid JSON and was left out.",
            "{n} lines are not valid JSON and were left out, from line {line}.",
            n=len(broken),
            line=broken[0],
        )
        account.note(said, doubt=True)


def _decode(lines: list[tuple[int, bytes]], decoder: json.JSONDecoder, broken: list[int]) -> list[Any]:
    """Many lines decode far faster as one list. If it is broken, halving finds the lines at fault."""
    with suppress(ValueError):
        records: list[Any] = decoder.decode((b"[%b]" % b",".join([line for _, line in lines])).decode())
        if len(records) == len(lines):
            return records
    if half := len(lines) // 2:
        return _decode(lines[:half], decoder, broken) + _decode(lines[half:], decoder, broken)
    broken.append(lines[0][0])
    return []


def _tables(value: Any, path: str, limits: Limits) -> Iterator[tuple[str, list[Any]]]:
    """Each list of records in a document, under the path of fields that leads to it."""
    if path.count(".") > limits.nesting:
        raise limits.too_deep()
    if isinstance(value, list):
        yield path, value
        return
    parts = list(value.values())
    lists = {name: part for name, part in value.items() if isinstance(part, list) and part}
    metrics = value.get("metrics") if "root_group" in value else None
    if isinstance(metrics, dict) and metrics and all(isinstance(part, dict) for part in metrics.values()):
        # k6's summary: its lists are only settings and checks.
        yield "metrics", [{"key": name} | part for name, part in metrics.items()]
    elif "iterations" in lists and isinstance(meta := value.get("meta"), dict) and "learn_metrics" in meta:
        yield "iterations", [_catboost_scores(row, meta) for row in lists["iterations"]]
    elif "columns" in lists and "data" in lists and all(isinstance(row, list) for row in lists["data"]):
        yield path, [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    elif lists and len(set(map(len, lists.values()))) == 1 and not any(map(_holds_records, lists.values())):
        yield path, [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    elif parts and all(isinstance(part, dict) and part and all(map(str.isdigit, part)) for part in parts):
        limits.check_shape(len(rows := dict.fromkeys(row for part in parts for row in part)), len(parts))
        yield path, [{name: part.get(row) for name, part in value.items()} for row in rows]
    else:
        inner = [
            table
            for name, part in value.items()
            if part and isinstance(part, list | dict)
            for table in _tables(part, f"{path}.{name}".lstrip("."), limits)
        ]
        alike = len(parts) > 1 and all(
            isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts
        )
        if alike and not inner:
            inner = [(path, [{"key": name} | part for name, part in value.items()])]
        yield from inner or ([] if path else [(path, [value])])


def _catboost_scores(row: Any, meta: dict[str, Any]) -> Any:
    """CatBoost lists each set's scores without their names, and leaves some out for the training set."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        return {"iteration": row["iteration"]} | {
            f"{side}_{at}_{metric['name']}" if len(sets) > 1 else f"{side}_{metric['name']}": score
            for side, sets in (("learn", meta["learn_sets"]), ("test", meta["test_sets"]))
            for at, name in enumerate(sets)
            if row.get(name)
            for metric, score in zip(meta[f"{side}_metrics"], row[name], strict=True)
        }
    return row


def _holds_records(values: list[Any]) -> bool:
    return isinstance(values[0], dict | list)


def _sheet(records: Iterable[Any], reading: Reading, limits: Limits) -> Sheet:
    """Records become columns a batch at a time, so few of them are ever held as Python objects."""
    chunks: dict[str, list[Cells]] = {}
    count, stream, rows_are_lists = 0, iter(records), True
    while batch := list(islice(stream, _BATCH)):
        rows_are_lists &= all(isinstance(record, list) for record in batch)
        rows = [record if isinstance(record, dict) else _as_fields(record) for record in batch]
        found = dict(_fields(rows, "", 1, limits, len(batch)))
        limits.check_shape(count + len(batch), len(chunks.keys() | found.keys()))
        for name in [*chunks, *(name for name in found if name not in chunks)]:
            cells = found[name] if name in found else pa.nulls(len(batch), TEXT)
            chunks.setdefault(name, [pa.nulls(count, TEXT)]).append(cells)
        count += len(batch)
    if not chunks:
        raise InputError(EMPTY)
    # A field that is null in some records and has fields of its own in others is no column.
    parents = {name[: dot.start()] for name in chunks for dot in re.finditer(r"\.", name)}
    columns = {name: pa.chunked_array(parts) for name, parts in chunks.items()}
    columns = {
        name: cells for name, cells in columns.items() if name not in parents or cells.null_count < count
    }
    return Sheet(
        list(columns.values()), reading, None if rows_are_lists else list(columns), stores_numbers=True
    )


def _as_fields(record: Any) -> dict[Any, Any]:
    return dict(enumerate(record)) if isinstance(record, list) else {"value": record}


def _fields(
    rows: list[dict[Any, Any]], prefix: str, depth: int, limits: Limits, count: int
) -> Iterator[tuple[str, Cells]]:
    if depth > limits.nesting:
        raise limits.too_deep()
    names = dict.fromkeys(name for shape in dict.fromkeys(map(tuple, rows)) for name in shape)
    limits.check_shape(count, len(names))
    for name in names:
        values = list(map(dict.get, rows, repeat(name)))
        kinds = set(map(type, values)) - {type(None)}
        if dict in kinds:
            inner = [value if isinstance(value, dict) else {} for value in values]
            yield from _fields(inner, f"{prefix}{name}.", depth + 1, limits, count)
            values = [None if isinstance(value, dict) else value for value in values]
        if kinds != {dict}:
            yield f"{prefix}{name}".encode(errors="replace").decode(), _cells(values, kinds)


def _cells(values: list[Any], kinds: set[type]) -> Cells:
    if kinds != {str}:
        spell = str if kinds <= {str, int, float, bool} else _spell
        values = [None if value is None else spell(value) for value in values]
    try:
        cells = text_cells(values)
    except UnicodeEncodeError:  # JSON can hold half of an emoji
        cells = text_cells([value and value.encode(errors="replace").decode() for value in values])
    return blanked(cells, among(cells, [""]))


def _spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_xml(text: bytes, limits: Limits) -> Sheet:
    """The root's children are the records. Their attributes and plain children are the fields."""
    try:
        sheet = _sheet(_elements(text, limits), Reading("xml"), limits)
    except expat.ExpatError as error:
        raise InputError(msg("The XML is broken or cut short at line {line}.", line=error.lineno)) from error
    # An error such as "Access Denied" is a list of fields, each of which comes once.
    if len(sheet.columns) == len(sheet.columns[0]) > 1 and all(
        len(each.drop_null()) == 1 for each in sheet.columns
    ):
        says = excerpt(cells.drop_null()[0].as_py() for cells in sheet.columns)
        raise InputError(msg("The XML holds a message, not a table: “{text}”.", text=says))
    return sheet


def _elements(text: bytes, limits: Limits) -> Iterator[dict[str, str]]:
    parser = expat.ParserCreate("utf-8")
    done: list[dict[str, str]] = []
    opened: list[tuple[dict[str, str], list[str]]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(opened) > limits.nesting:
            raise limits.too_deep()
        if not opened and tag.lower() in ("html", "svg", "workbook"):
            raise InputError(DOCUMENT)
        opened.append((attributes, []))

    def end(tag: str) -> None:
        attributes, words = opened.pop()
        content = "".join(words).strip()
        if len(opened) == 1:
            done.append(attributes or {tag: content})
        elif len(opened) == 2 and content and not attributes:
            opened[1][0].setdefault(tag, content)

    def refuse(*_: object) -> None:
        raise InputError(
            msg("The XML defines entities, which are not read because they can expand without limit.")
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse
    parser.CharacterDataHandler = lambda words: opened[-1][1].append(words) if 1 < len(opened) < 4 else None
    text = text.lstrip()
    for at in range(0, len(text), MB):
        parser.Parse(text[at : at + MB], at + MB >= len(text))
        yield from done
        done.clear()
