"""Columns of text cells: what every format is cut into before layout and types are decided."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core import messages
from stats_core.messages import Message

Cells: TypeAlias = Any  # an Arrow array of text, whole or in chunks; Arrow has no type annotations
Mask: TypeAlias = NDArray[np.bool_]

TEXT = pa.string()
BLANK = pa.scalar(None, TEXT)
SAMPLE = 200
NOT_AVAILABLE = frozenset({"na", "n/a", "nan", "null", "#n/a", "<na>", "\\n"})
MISSING = NOT_AVAILABLE | {
    *("n.a.", "-nan", "nat", "none", "nil", "missing", "undefined", "?", "-", "--", "–", "—", ".", ".."),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#na"),
}
_ODD_SPACES = dict.fromkeys((0xA0, 0x2007, 0x2009, 0x202F), " ") | dict.fromkeys((0x200B, 0xFEFF))
_RESPELT = f"[\u0300-\u036f\u1100-\u11ff\u3099\u309a{''.join(map(chr, _ODD_SPACES))}]"  # accents stored apart
_EDGES = " \t\r\n\0\x1a"


@dataclass(frozen=True)
class Reading:
    """What the reader settled on. A field that does not apply to the file's format is `None`."""

    format: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    day_first: bool | None = None


@dataclass
class Sheet:
    """Cells as the file holds them. With `names`, the format knows its header and every row is data.

    In a text file, `widths` counts the cells on each line and `width` is the usual count. Where
    `stores_numbers`, a point is always a decimal point.
    """

    columns: list[Cells]
    reading: Reading
    names: list[str] | None = None
    widths: NDArray[Any] | None = None
    width: int = 0
    ends_abruptly: bool = False
    stores_numbers: bool = False


@dataclass
class Account:
    """The notes that reading leaves. A doubt is a note that a person should check."""

    notes: list[Message] = field(default_factory=list)
    doubts: list[Message] = field(default_factory=list)

    def note(self, message: Message, *, doubt: bool = False) -> None:
        self.notes.append(message)
        self.doubts += [message] * doubt


def text_cells(values: Iterable[str | None]) -> Cells:
    return pa.array(values, TEXT)


def chunks(cells: Cells) -> list[Cells]:
    return list(cells.chunks) if isinstance(cells, pa.ChunkedArray) else [cells]


def whole(cells: Cells) -> Cells:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def first_places(flags: Mask, count: int) -> list[int]:
    """Where the first few flags are set, without listing all the others."""
    end = count
    while end < len(flags) and np.count_nonzero(flags[:end]) < count:
        end *= 8
    return list(np.flatnonzero(flags[:end])[:count].tolist())


def last_places(flags: Mask, count: int) -> list[int]:
    return [len(flags) - 1 - at for at in reversed(first_places(flags[::-1], count))]


def mask(flags: Cells) -> Mask:
    """Arrow's yes/no/blank as NumPy's yes/no."""
    flags = whole(pc.fill_null(flags, False) if flags.null_count else flags)
    bits = np.frombuffer(flags.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, bitorder="little")[flags.offset : flags.offset + len(flags)].view(bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, f"^(?:{pattern})$")) if len(cells) else np.zeros(0, bool)


def among(cells: Cells, values: Iterable[str]) -> Mask:
    return mask(pc.is_in(cells, text_cells(values)))


def blanked(cells: Cells, where: Mask) -> Cells:
    return pc.if_else(where, BLANK, cells) if where.any() else cells


def strict_cast(cells: Cells, kind: Any, dtype: str) -> NDArray[Any]:
    """Arrow's own reading of a column, or `ArrowInvalid`. Failing is slow, so a few cells go first."""
    if len(cells) > 1000:
        pc.cast(cells[:100], kind)
    values, at = np.empty(len(cells), dtype), 0
    for chunk in chunks(cells):  # one at a time, so that the column is never held twice
        values[at : (at := at + len(chunk))] = chunk.cast(kind).to_numpy(zero_copy_only=False)
    return values


def sample(cells: Cells) -> list[str]:
    """Filled cells from a few stretches all along a column."""
    if len(cells) > SAMPLE and cells.null_count > len(cells) / 2:
        cells = cells.drop_null()
    size = SAMPLE // 8 if len(cells) > SAMPLE else SAMPLE
    found: list[str] = []
    for start in range(0, len(cells), max(len(cells) // 8, size)):
        found += filter(None, cells.slice(start, size).to_pylist())
    return found


def stored(cells: Cells) -> Iterator[tuple[memoryview, NDArray[np.int32]]]:
    """The bytes of each chunk that has any, and the bounds of its cells in them."""
    for chunk in filter(len, chunks(cells)):
        _, offsets, letters = chunk.buffers()
        starts = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
        if starts[-1] > starts[0]:
            yield memoryview(letters)[starts[0] : starts[-1]], starts - starts[0] if starts[0] else starts


def byte_range(cells: Cells) -> tuple[int, int]:
    """The lowest and highest byte of a column. It is far quicker than any pattern, and often spares one."""
    lowest, highest = 255, 0
    for letters, _ in stored(cells):
        part = np.frombuffer(letters, np.uint8)
        lowest, highest = min(lowest, int(part.min())), max(highest, int(part.max()))
    return lowest, highest


def holds(cells: Cells, letter: str) -> bool:
    """Whether an ASCII letter is anywhere in a column's bytes, where a blanked cell may have left it."""
    return any(letter.encode() in letters.tobytes() for letters, _ in stored(cells))


def has_leading_zeros(cells: Cells) -> bool:
    """Whether any cell is a zero with more after it."""
    for letters, starts in stored(cells):
        firsts = np.frombuffer(letters, np.uint8).take(starts[:-1], mode="clip")
        if ((firsts == ord("0")) & (starts[1:] - starts[:-1] > 1)).any():
            return True
    return False


def tidy(cells: Cells) -> tuple[Cells, bool]:
    """Trim cells and give each letter and space one spelling. Also says whether any cell was trimmed."""
    if cells.type != TEXT:
        return cells, False
    parts, trimmed = zip(*map(_tidy_chunk, chunks(cells) or [whole(cells)]), strict=True)
    return parts[0] if len(parts) == 1 else pa.chunked_array(parts), any(trimmed)


def _tidy_chunk(cells: Cells) -> tuple[Cells, bool]:
    lowest, highest = byte_range(cells)
    coded = cells.dictionary_encode() if highest > 127 else None
    if coded is not None and mask(pc.match_substring_regex(coded.dictionary, _RESPELT)).any():
        spelt = (unicodedata.normalize("NFC", each) for each in coded.dictionary.to_pylist())
        cells = text_cells([each.translate(_ODD_SPACES) or None for each in spelt]).take(coded.indices)
    elif lowest > ord(" ") or all(
        np.frombuffer(letters, np.uint8).take(edge, mode="clip").min() > ord(" ")
        for letters, starts in stored(cells)
        for edge in (starts[:-1], starts[1:] - 1)
    ):
        return cells, False
    trimmed = pc.ascii_trim(cells, _EDGES)
    empty = mask(pc.equal(trimmed, ""))
    return blanked(trimmed, empty), bool((mask(pc.not_equal(trimmed, cells)) & ~empty).any())


def quoted(text: str) -> Message:
    return messages.quoted(excerpt([text]))


def excerpt(cells: Iterable[str | None]) -> str:
    """The start of a row or a cell, short enough to quote in a note."""
    text = " ".join(" ".join(cell[:100] for cell in cells if cell)[:200].split())
    return text if len(text) <= 60 else text[:59] + "…"
