"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from stats_core.messages import InputError, msg
from stats_core.tables.cells import TEXT, Cells, Mask, Reading, Sheet, sample, text_cells
from stats_core.tables.limits import MB, Limits
from stats_core.tables.numbers import proven_mark
from stats_core.tables.source import DAMAGED, EMPTY, LOCKED, choose

# Cells that are only formatted close themselves, and a row counts only if its cells do not name their places.
_FILLED_PLACE = re.compile(rb"""\sr=["']([A-Za-z]{0,7})([0-9]{1,12})["'][^<>]*+(?<!/)>(?!<c r=|</row>)""")
_SMALL_SHEET = 3_000_000  # cells, which the library lays out in about 100 MB
_OPEN_DOCUMENT_PART = re.compile(
    rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*|/?)>((?:[^<]++|<(?!/?table:))*+)"
)


def is_document(archive: zipfile.ZipFile) -> bool:
    """Text and slides from an office program are zip files too."""
    names = archive.namelist()
    if "mimetype" in names:
        return b"spreadsheet" not in archive.read("mimetype")
    return "[Content_Types].xml" in names and not is_workbook(archive)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.lower().startswith(("xl/", "content.xml")) for name in archive.namelist())


def read_workbook(
    content: bytes, archive: zipfile.ZipFile | None, wanted: str | None, decimal: str | None, limits: Limits
) -> Sheet:
    """Read the sheet that is asked for, or else the first that holds more than a title."""
    if archive:
        _check_extent(archive, limits)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        listed = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [
            each.name for each in sorted(listed, key=lambda each: each.visible != SheetVisibleEnum.Visible)
        ]
        candidates = [choose(names, wanted)] if wanted is not None or not names else names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
        sheet = next(sheets)
        while sheet.height < 3 and (other := next(sheets, None)):
            sheet = max(sheet, other, key=lambda each: each.height)
        if not sheet.end or not sheet.start:
            raise InputError(EMPTY if wanted is None else msg("The sheet “{sheet}” is empty.", sheet=wanted))
        limits.check_shape(sheet.end[0] + 1, sheet.width, sheet=True)
        rows, batches = sheet.iter_rows(), []
        while batch := list(islice(rows, 5000)):
            batches.append([_spelled(cells) for cells in zip_longest(*batch)])
    except PasswordError as error:
        raise InputError(LOCKED) from error
    except CalamineError as error:
        raise InputError(LOCKED if "EncryptedPackage".encode("utf-16-le") in content else DAMAGED) from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how the library reports some damage
            raise
        raise InputError(DAMAGED) from error
    columns = [_in_one_spelling(parts, decimal) for parts in zip(*batches, strict=True)]
    return Sheet(columns, Reading("workbook", tuple(names), sheet.name), stores_numbers=True)


def _spelled(cells: Sequence[object]) -> tuple[Cells, Mask]:
    """The cells as text, and which of them the workbook stores as numbers."""
    return text_cells([_spell(cell) for cell in cells]), np.array([type(cell) is float for cell in cells])


def _in_one_spelling(parts: Sequence[tuple[Cells, Mask]], decimal: str | None) -> Cells:
    """Stored numbers take the decimal mark of those that were typed as text, and so keep their value."""
    cells = pa.chunked_array([texts for texts, _ in parts], TEXT)
    stored = np.concatenate([flags for _, flags in parts])
    if stored.any() and (decimal or proven_mark(sample(cells.filter(~stored).drop_null()))) == ",":
        return pc.if_else(stored, pc.replace_substring(cells, ".", ","), cells)
    return cells


def _spell(cell: object) -> str | None:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return None if cell is None or cell == "" else str(cell)


def _check_extent(archive: zipfile.ZipFile, limits: Limits) -> None:
    """Measure the sheets first. The library lays each out in full, so two far corners take gigabytes."""
    names = archive.namelist()
    if any(name.lower().endswith("workbook.bin") for name in names):
        raise InputError(msg("Binary workbooks (.xlsb) are not read. Save the sheet as .xlsx or CSV."))
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(LOCKED)
    lengths = [0]
    for name in names:
        if name.lower().endswith("sharedstrings.xml"):
            lengths = [len(each) for each in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", archive.read(name))]
    for name in names:
        if name.lower() == "content.xml":
            _check_repeats(_pieces(archive, name), limits)
        elif not name.lower().endswith(("sharedstrings.xml", ".png", ".jpeg", ".jpg")):
            _check_corners(_pieces(archive, name), np.array(lengths), limits)


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member in pieces that end where a row does."""
    with archive.open(name) as member:
        rest = b""
        while piece := member.read(4 * MB):
            piece = rest + piece
            end = piece.rfind(b"row>") + 1 or len(piece)
            yield piece[:end]
            rest = piece[end:]
        yield rest


def _check_corners(pieces: Iterator[bytes], lengths: np.ndarray, limits: Limits) -> None:
    rows = columns = cells = filled = size = 0
    for piece in pieces:
        places = _FILLED_PLACE.findall(piece)
        rows = max([rows, *map(int, {number for _, number in places})])
        for letters in {letters.upper() for letters, _ in places}:
            columns = max(columns, sum((code - 64) * 26**at for at, code in enumerate(letters[::-1])))
        filled += len(places)
        cells += piece.count(b"</v>")
        shared = np.array(re.findall(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<""", piece), np.int64)
        size += int(lengths.take(shared, mode="clip").sum())
        limits.check_shape(max(rows * columns, cells), 1, sheet=True)
        limits.check_unpacked(size)
    _check_filled(rows, columns, filled)


def _check_filled(rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(_SMALL_SHEET, 100 * filled):
        said = msg(
            "A stray cell stretches a sheet to row {row} and column {column}, though only {n} cells are "
            "filled. Delete that cell, or save the table as CSV.",
            row=rows,
            column=columns,
            n=filled,
        )
        raise InputError(said)


def _check_repeats(pieces: Iterator[bytes], limits: Limits) -> None:
    """OpenDocument writes a run of equal rows or cells once, with a count."""
    row = column = repeat = filled = size = 0
    extents = [[0, 0]]
    for piece in pieces:
        for tag, attributes, inside in _OPEN_DOCUMENT_PART.findall(piece):
            counted = re.search(rb"""-repeated=["']([0-9]{1,12})""", attributes)
            count = int(counted[1]) if counted else 1
            if tag == b"table":
                row = 0
                extents.append([0, 0])
            elif tag == b"table-row":
                row, column, repeat = row + count, 0, count
            else:
                column += count
                if b"value" in attributes or inside.strip():
                    spaces = sum(map(int, re.findall(rb"""text:c=["']([0-9]{1,12})""", inside)))
                    size += (len(inside) + spaces) * count * repeat
                    filled += count * repeat
                    extents[-1] = [row, max(extents[-1][1], column)]
        limits.check_shape(sum(rows * columns for rows, columns in extents), 1, sheet=True)
        limits.check_unpacked(size)
    for rows, columns in extents:
        _check_filled(rows, columns, filled)
