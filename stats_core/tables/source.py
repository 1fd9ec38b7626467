"""From a path or an upload to plain bytes, and from those to UTF-8 text."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import chardet

from stats_core.messages import InputError, msg
from stats_core.tables.limits import MB, Limits

# Latin-1 gives every byte a letter, so a few bytes that Windows leaves undefined do not cost the file.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1258", "latin-1")
DAMAGED = msg("The file is damaged or was cut short. Save or download it again.")
LOCKED = msg("The file is protected by a password. Save a copy without one.")
EMPTY = msg("The file is empty.")
DOCUMENT = msg("The file is a document, not a table. Save the table as CSV or .xlsx.")
_USUAL_PACKING = 20  # tables seldom pack tighter than this


def cannot_open(path: object) -> InputError:
    return InputError(msg("The file “{path}” cannot be opened.", path=str(path)))


def load(source: str | PathLike[str] | bytes, limits: Limits) -> bytes:
    """The bytes of a file, unpacked if it is gzip."""
    if not isinstance(source, bytes):
        try:
            limits.check_file(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                # A pipe has no size, so the limit also bounds what is read.
                source = file.read(-1 if Path(source).is_file() else int(limits.file_mb * MB) + 1)
        except OSError as error:
            raise cannot_open(source) from error
    limits.check_file(len(source))
    return _gunzip(source, limits) if source.startswith(b"\x1f\x8b") else source


def _gunzip(packed: bytes, limits: Limits) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
            content = file.read(min(_USUAL_PACKING * len(packed) + MB, int(limits.unpacked_mb * MB) + 1))
            size = len(content)
            # The rest is measured before it is kept, so a refusal costs no memory.
            while size <= limits.unpacked_mb * MB and (piece := file.read(MB)):
                size += len(piece)
            limits.check_unpacked(size)
            file.seek(0)
            return content if size == len(content) else file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(DAMAGED) from error


def open_archive(content: bytes, limits: Limits) -> zipfile.ZipFile:
    """A zip archive whose members are intact, and together within the limit."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(LOCKED)
        # Other methods cannot be unpacked a piece at a time. A false size fails its checksum here.
        usual = all(member.compress_type <= zipfile.ZIP_DEFLATED for member in archive.infolist())
        if not usual or archive.testzip():
            raise InputError(DAMAGED)
    except InputError:
        raise
    except (zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error) as error:
        raise InputError(DAMAGED) from error
    return archive


def choose(sheets: Sequence[str], wanted: str | None) -> str:
    """The sheet that was asked for, or else the first."""
    if not sheets:
        raise InputError(EMPTY)
    if wanted is not None and wanted not in sheets:
        raise InputError(
            msg("The file has no sheet “{sheet}”. It has {sheets}.", sheet=wanted, sheets=list(sheets))
        )
    return sheets[0] if wanted is None else wanted


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 with no byte-order mark, and the encoding that it was in."""
    # The first accent may come in the last row, so the whole file is looked at.
    found = (
        encoding
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    )
    if found is None:
        raise InputError(msg("The file holds neither text nor a table in a known format."))
    try:
        name = codecs.lookup(found).name
        name = "utf-8" if name in ("ascii", "utf-8-sig") else name
        text = content if name == "utf-8" and not encoding else content.decode(name).encode()
        return text.removeprefix(codecs.BOM_UTF8), name
    except LookupError as error:
        raise InputError(msg("“{encoding}” is not a known encoding.", encoding=found)) from error
    except ValueError as error:
        raise InputError(
            msg("The file is not valid {encoding} text. Choose another encoding.", encoding=name)
        ) from error
