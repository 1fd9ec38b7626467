"""Cutting delimited text into cells."""

import io
import itertools
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from stats_core.messages import InputError, msg
from stats_core.tables.cells import TEXT, Account, Cells, Reading, Sheet, matches
from stats_core.tables.limits import MB, Limits
from stats_core.tables.numbers import looks_like_number
from stats_core.tables.times import looks_like_time
from stats_core.threads import on_threads

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " ", "none": ""}
NO_SEPARATOR = "\x1f"
_HEAD_LINES, _HEAD_BYTES = 100, 2 * MB
_LONGEST_ROW = 16 * MB
# Each piece costs some time for each column, so a wide table is cut in larger ones.
_PIECE, _PIECE_PER_COLUMN = 2 * MB, 5000
_FEW_ROWS = 10_000


def read_delimited(
    text: bytes, separator: str | None, quotes: bool, limits: Limits, account: Account
) -> Sheet:
    """Every line of the text becomes a row, however many cells it has, so row numbers are the file's."""
    if b"\0" in text:  # padding of fixed-width exports
        text = text.replace(b"\0", b"")
    if b"\r\r\n" in text[:MB]:  # as Python's csv module writes on Windows
        text = text.replace(b"\r\r\n", b"\n")
    lines = _first_lines(text)
    if separator is None:
        separator = _find_separator(lines, account)
    if separator == " ":
        text = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|(?<![ \t])[ \t]++(?=\r?$)", b"", text))
    elif separator and quotes and re.search(f'{re.escape(separator)} +"[^"]', "\n".join(lines)):
        text = re.sub(rb'(?<=%b) +(?="[^"])' % re.escape(separator.encode()), b"", text)
    # Some tools write a quotation mark inside a cell as \" instead of doubling it.
    escaped = (line for line in lines if "\\" in line and '\\""' not in line[:-3])
    if quotes and any(re.search(r'[^\\]\\"[^"]*\\"', line) for line in escaped):
        text = text.replace(b'\\"', b'""')
    mark = separator or NO_SEPARATOR
    quoted = quotes and b'"' in text
    head = _widths(text, mark, quoted)
    width = max(Counter(head).items(), key=lambda item: (item[1] * (item[0] > 1), item[0]))[0]
    limits.check_shape(count := _count_lines(text), max(head))
    # Where every line proves to be a row, no quotation has swallowed any, and checking each one is spared.
    spanning = quoted and any(line.count('"') % 2 for line in lines)
    columns, widths = _cut(text, mark, quoted, width, max(head) + 1, check=spanning)
    if quoted and not spanning and len(widths) != count + (not text.endswith((b"\n", b"\r"))):
        columns, widths = _cut(text, mark, quoted, width, max(head) + 1, check=True)
    limits.check_shape(len(widths), len(columns))
    reading, abrupt = Reading("text", separator=separator), not text.endswith((b"\n", b"\r"))
    return Sheet(columns, reading, widths=widths, width=width, ends_abruptly=abrupt)


def _first_lines(text: bytes) -> list[str]:
    head = b"".join(itertools.islice(io.BytesIO(text[:_HEAD_BYTES]), _HEAD_LINES))
    return [line.decode(errors="ignore") for line in head.splitlines()[:_HEAD_LINES]]


def _count_lines(text: bytes) -> int:
    letters = np.frombuffer(text, np.uint8)
    pieces = [letters[at : at + MB] for at in range(0, len(text), MB)]
    endings = [ending for ending in b"\n\r" if ending in text]
    return max((sum(int(np.count_nonzero(piece == end)) for piece in pieces) for end in endings), default=1)


def _find_separator(lines: list[str], account: Account) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=([,;\t|])"?[,;]*', lines[0])):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.lstrip().startswith(("#", "```"))] or lines or [""]
    body = lines[1:] or lines
    numbers = (looks_like_number(" ".join(line.split())) for line in lines if "," in line)
    if next(numbers, False) and np.mean([True, *numbers]) >= 0.9 and not re.search(r"[;\t|]", "".join(lines)):
        if "," in lines[0]:
            said = msg(
                "Lines such as “{line}” were read as one number each. If they are several columns, "
                "choose the comma as the separator.",
                line=lines[0][:40],
            )
            account.note(said, doubt=True)
        return ""
    bare = re.sub(r'"[^"]*"', '""', "\n".join(lines)).split("\n")
    usual = [mark for mark in ",;\t|" if sum(mark in line for line in bare) * 2 > len(bare)]
    if len(usual) > 1:
        from clevercsv import Detector  # slow to load, and most files need no choice

        start = lines[: max(3, bisect(list(itertools.accumulate(map(len, lines))), 2**12))]
        dialect = Detector().detect("\n".join(start)[: 2**16], delimiters=usual)
        usual = [dialect.delimiter] if dialect and dialect.delimiter else usual
    if usual:
        return usual[0]
    if sum(_is_spaced(line.strip().replace("\xa0", " ")) for line in body) * 2 > len(body):
        return " "
    # Under a long preamble, or with most rows cut short, few lines hold the separator.
    return next((mark for mark in ",;\t|" if mark in bare[0] or all(mark in line for line in bare[-3:])), "")


def _is_spaced(line: str) -> bool:
    """Whether a line is several cells with spaces between them, and not one such as "120 ms"."""
    words = line.split()[:50]
    numbers = sum(map(looks_like_number, words))
    if len(words) < 2 or not numbers or looks_like_time(line) or looks_like_number(line):
        return False
    return numbers > 1 or len(words) == 2 or "  " in line


def _field(mark: str) -> str:
    """One cell. A quotation that spans lines must close at the end of its cell."""
    rest = rf"[^{re.escape(mark)}\r\n]"
    return rf'(?:"(?:[^"]|"")*" *|"(?:[^"\r\n]|"")*"[^"{rest[2:]}{rest}*|[^"{rest[2:]}{rest}*|)'


def _pieces(text: bytes, mark: str, quoted: bool, size: int, check: bool) -> Iterator[memoryview]:
    """Stretches of whole rows. A quotation that never closes is refused: it would swallow later rows.

    Without `check`, only the last line of each stretch is looked at.
    """
    ended = rf"{_field(mark)}[{re.escape(mark)}\r\n]"
    start, reach = 0, size
    while start < len(text):
        end = text.find(b"\n", start + reach) + 1 or len(text)
        piece = memoryview(text)[start:end]
        plain = not quoted or text.find(b'"', start, end) < 0
        last = piece[max(text.rfind(b"\n", start, end - 1) + 1 - start, 0) :]
        parts = [piece] if check else [last, piece]
        if plain or any(matches(_as_one_cell(part), f"(?:{ended})*{_field(mark)}")[0] for part in parts):
            yield piece
            start, reach = end, size
        elif end < len(text):  # the line may have ended inside a quotation
            reach = 2 * (end - start)
        else:
            rest = pc.replace_substring_regex(_as_one_cell(piece), f"^(?:{ended})*", "", max_replacements=1)
            said = msg(
                "A quotation mark on line {line} never closes. Mend that line, or choose to ignore "
                "quotation marks.",
                line=text.count(b"\n", 0, end - pc.binary_length(rest)[0].as_py()) + 1,
            )
            raise InputError(said)


def _as_one_cell(text: bytes | memoryview) -> Cells:
    """A stretch of text as one cell, without a copy."""
    ends = pa.py_buffer(np.array([0, len(text)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(text)])


def _width(line: str, mark: str, quoted: bool) -> int:
    if quoted and '"' in line:
        line = re.sub(rf'(?:^|(?<={re.escape(mark)}))"(?:[^"]|"")*+"', "", line)
    return line.count(mark) + 1


def _widths(text: bytes, mark: str, quoted: bool) -> list[int]:
    """How many cells each of the first rows has."""
    head = text[:_HEAD_BYTES]
    row = rf'(?:(?<![^{re.escape(mark)}\r\n])"(?:[^"]++|"")*+"|[^\r\n"]++|")++'.encode()
    found = (each[0] for each in re.finditer(row, head)) if quoted else filter(None, head.splitlines())
    rows = [each.decode(errors="ignore") for each in itertools.islice(found, _HEAD_LINES)]
    rows = [row for row in rows if not row.startswith("# ")] or rows
    return [_width(row, mark, quoted) for row in rows] or [1]


def _cut(
    text: bytes, mark: str, quoted: bool, width: int, widest: int, *, check: bool
) -> tuple[list[Cells], Any]:
    """The columns, and how many cells each row has."""
    pieces = _pieces(text or b"\n", mark, quoted, max(_PIECE, width * _PIECE_PER_COLUMN), check)
    cut_piece = partial(_cut_piece, mark=mark, quoted=quoted, width=width, widest=widest)
    cut = on_threads(cut_piece, pieces, rows=len(text) // 100)
    table = pa.concat_tables([table for table, _ in cut], promote_options="default")
    table = table.combine_chunks() if len(table) < _FEW_ROWS else table
    return list(table.columns), np.concatenate([widths for _, widths in cut])


def _cut_piece(text: memoryview, mark: str, quoted: bool, width: int, widest: int) -> tuple[Any, Any]:
    """Arrow takes rows of one width, so those of each other width are cut apart and put back in place."""
    strays: dict[int, dict[int, str]] = {}

    def set_aside(row: Any) -> str:
        strays.setdefault(row.actual_columns, {})[row.number - 1] = row.text
        return "skip"

    table = _arrow(text, mark, quoted, width, set_aside)
    widths = np.full(
        len(table) + sum(map(len, strays.values())), width, np.min_scalar_type(max([width, *strays]))
    )
    if not strays:
        return table, widths
    parts = [table]
    for count, rows in strays.items():
        widths[list(rows)] = count
        lines = [line if count <= widest else _narrowed(line, mark, quoted, widest) for line in rows.values()]
        parts.append(_arrow("\n".join([*lines, ""]).encode(), mark, quoted, min(count, widest), None))
    order = np.argsort(np.concatenate([np.flatnonzero(widths == width), *map(list, strays.values())]))
    return pa.concat_tables(parts, promote_options="default").take(order), widths


def _narrowed(line: str, mark: str, quoted: bool, width: int) -> str:
    """An overlong line in `width` cells. If it does not fit, its start stands in the last cell."""
    line = line.rstrip(f"{mark} ")
    if (count := _width(line, mark, quoted)) <= width:
        return line + mark * (width - count)
    return mark * (width - 1) + re.sub(rf'[{re.escape(mark)}"\s]+', "_" if mark == " " else " ", line[:80])


def _arrow(text: bytes | memoryview, mark: str, quoted: bool, width: int, set_aside: Any) -> Any:
    names = [str(position) for position in range(width)]
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            # Arrow's own threads would leave the rows that are set aside without their numbers.
            csv.ReadOptions(column_names=names, block_size=_LONGEST_ROW, use_threads=False),
            csv.ParseOptions(
                delimiter=mark,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            msg("A row is longer than the limit of {limit} MB.", limit=_LONGEST_ROW // MB)
        ) from error
