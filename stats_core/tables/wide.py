"""Columns of plain numbers in a wide table, read together: one at a time, most of the time is overhead."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stats_core.tables.cells import TEXT, Cells, chunks, stored
from stats_core.tables.numbers import EXACT_IN_FLOAT, THREE_DIGITS
from stats_core.tables.values import VERSION, name_decides

_BATCH_CELLS = 200_000
_HEAD = 8
_PLAIN = re.compile(r"-?\d+(\.\d+)?(e-\d+)?")
_AMBIGUOUS = re.compile(f"{THREE_DIGITS}|{VERSION}")


def plain_numbers(names: Sequence[str], columns: Sequence[Cells]) -> dict[int, NDArray[Any]]:
    """The values, by position, of the columns about which `type_column` would have nothing to say."""
    step = _BATCH_CELLS // len(columns[0])
    firsts = [_first_telling(cells) if step > 1 and cells.type == TEXT else "" for cells in columns]
    places = [at for at, first in enumerate(firsts) if first and not name_decides(names[at])]
    found: dict[int, NDArray[Any]] = {}
    for start in range(0, len(places), max(step, 1)):
        batch = places[start : start + step]
        with suppress(pa.ArrowInvalid):  # a word somewhere in the batch
            cast = _cast([columns[at] for at in batch], ["." in firsts[at] for at in batch])
            found |= {batch[at]: values for at, values in cast}
    return found


def _first_telling(cells: Cells) -> str:
    """The first cell that cannot be a version or hold thousands, if it is a plain number."""
    for at in range(min(_HEAD, len(cells))):
        cell = cells[at].as_py()
        if cell is not None and not _AMBIGUOUS.fullmatch(cell):
            return cell if _PLAIN.fullmatch(cell) else ""
    return ""


def _cast(columns: list[Cells], proven: list[bool]) -> Iterator[tuple[int, NDArray[Any]]]:
    """`proven` marks the columns whose point is known to be a decimal point."""
    stack = pa.concat_arrays([chunk for cells in columns for chunk in chunks(cells)])
    values = stack.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True).reshape(len(columns), -1)
    [(text, starts)] = stored(stack)
    letters, bounds = np.frombuffer(text, np.uint8), starts[: -1 : values.shape[1]]
    pointed = np.logical_or.reduceat(letters == ord("."), bounds)
    lowest, highest = np.minimum.reduceat(letters, bounds), np.maximum.reduceat(letters, bounds)
    first, second = (letters.take(starts[:-1] + at, mode="clip") for at in (0, 1))
    padded = (first == ord("0")) & (second != ord(".")) & (np.diff(starts) > 1)
    plain = (lowest >= ord("-")) & ((highest <= ord("9")) | (pointed & (highest == ord("e"))))
    plain &= ~padded.reshape(values.shape).any(axis=1) & ~(np.abs(values) >= EXACT_IN_FLOAT).any(axis=1)
    whole = ~pointed & ~np.isnan(values).any(axis=1)
    for at in np.flatnonzero(plain).tolist():
        if not pointed[at] or proven[at] or _proves_point(columns[at]):
            yield at, values[at].astype(np.int64) if whole[at] else values[at]


def _proves_point(cells: Cells) -> bool:
    """Beside "7", a "1.200" may be twelve hundred."""
    head = (cells[at].as_py() or "" for at in range(min(_HEAD, len(cells))))
    return any("." in cell and not re.fullmatch(THREE_DIGITS, cell) for cell in head)
