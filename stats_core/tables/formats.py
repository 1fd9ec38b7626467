"""Telling a file's format from its content, and cutting it into cells by that format's rules."""

from dataclasses import dataclass, replace
from os import PathLike
from zipfile import ZipFile

from stats_core.messages import InputError, msg
from stats_core.tables.cells import Account, Sheet
from stats_core.tables.delimited import read_delimited
from stats_core.tables.gatling import is_gatling, read_gatling
from stats_core.tables.limits import Limits
from stats_core.tables.markup import is_html, read_html
from stats_core.tables.records import is_json, is_xml, read_json, read_xml
from stats_core.tables.source import DOCUMENT, EMPTY, as_utf8, choose, load, open_archive
from stats_core.tables.workbooks import is_document, is_workbook, read_workbook


@dataclass(frozen=True)
class File:
    """A source, and those options of `read_table` that bear on its cells."""

    source: str | PathLike[str] | bytes
    sheet: str | None
    encoding: str | None
    separator: str | None
    quotes: bool
    decimal: str | None
    limits: Limits

    def __post_init__(self) -> None:
        if (mark := self.separator) and (len(mark.encode()) != 1 or mark in '"\r\n\0'):
            raise InputError(msg("The separator must be one plain character, not “{text}”.", text=mark))
        if (mark := self.decimal) not in (None, ".", ","):
            raise InputError(msg("The decimal mark must be a point or a comma, not “{text}”.", text=mark))

    def cut(self, account: Account) -> Sheet:
        return self._cut(load(self.source, self.limits), account)

    def _cut(self, content: bytes, account: Account) -> Sheet:
        archive = open_archive(content, self.limits) if content.startswith(b"PK\x03\x04") else None
        if archive and is_document(archive):
            raise InputError(DOCUMENT)
        if archive and not is_workbook(archive):
            return self._cut_member(archive, account)
        if archive or content.startswith(b"\xd0\xcf\x11\xe0"):
            return read_workbook(content, archive, self.sheet, self.decimal, self.limits)
        if content.startswith(b"PAR1\x15") or content[:4] == content[-4:] == b"PARE":
            from stats_core.tables.parquet import read_parquet

            return read_parquet(content, self.limits)
        if content.startswith(b"version https://git-lfs"):
            raise InputError(
                msg("The file is a Git LFS pointer, not the data. Run “git lfs pull” to get it.")
            )
        text, found = as_utf8(content, self.encoding)
        if not self.encoding and not found.startswith("utf"):
            said = msg(
                "The text was read as {encoding}. If letters look wrong, change the encoding.", encoding=found
            )
            account.note(said, doubt=True)
        elif found != "utf-8":
            account.note(msg("The text was read in the encoding {encoding}.", encoding=found))
        cells = self._cut_text(text, account)
        return replace(cells, reading=replace(cells.reading, encoding=found))

    def _cut_member(self, archive: ZipFile, account: Account) -> Sheet:
        members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        members.sort(key=lambda name: -archive.getinfo(name).file_size)
        inner = archive.read(member := choose(members, self.sheet))
        if inner.startswith(b"PK\x03\x04") and not member.lower().endswith((".xlsx", ".ods")):
            raise InputError(msg("The archive holds another archive. Unpack it first."))
        cells = replace(self, sheet=None)._cut(inner, account)
        return replace(cells, reading=replace(cells.reading, sheets=tuple(members), sheet=member))

    def _cut_text(self, text: bytes, account: Account) -> Sheet:
        if not text or text.isspace():
            raise InputError(EMPTY)
        if self.separator is None and is_json(text):
            return read_json(text, self.sheet, self.decimal, self.limits, account)
        if self.separator is None and is_html(text):
            return read_html(text, self.sheet, self.limits)
        if self.separator is None and is_xml(text):
            return read_xml(text, self.limits)
        if self.separator is None and is_gatling(text):
            return read_gatling(text, self.limits, account)
        return read_delimited(text, self.separator, self.quotes, self.limits, account)
