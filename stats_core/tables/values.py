"""What each column holds, decided from all of its cells. Nothing is changed without a note."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core.columns import has_words, name_words
from stats_core.messages import Message, msg, plural
from stats_core.tables import numbers, times
from stats_core.tables.cells import (
    MISSING,
    TEXT,
    Cells,
    Mask,
    among,
    blanked,
    byte_range,
    excerpt,
    has_leading_zeros,
    holds,
    mask,
    matches,
    quoted,
    sample,
    whole,
)
from stats_core.tables.typed import Typed

TYPES = ("number", "yes_no", "time", "text", "labels")
YES = frozenset({"true", "yes", "y", "t", "có", "đúng", "ja", "wahr", "oui", "vrai", "sí", "verdadero"})
NO = frozenset({"false", "no", "n", "f", "không", "sai", "nein", "falsch", "non", "faux", "falso"})
MOST_STRAYS = 0.05
MOST_LABELS = 1000
_CODE_WORDS = {"id", "code", "status", "rc", "sku", "zip", "phone", "number", "no"}
_OUTCOME_WORDS = {"label", "target", "answer"}
_CODE = "0[0-9][0-9 ]*|[+][0-9 ]{9,}|[0-9]+E[0-9]+"
_ADDRESS_OR_PAIR = r"((^|\.)(25[0-5]|2[0-4]\d|1?\d?\d)){4}|\(\d+, ?\d+\)"
_IN_UTC = msg("Times with a zone are given in UTC in {columns}.")
VERSION = r"\d\d?\.[12]?\d"  # such as 1.1 and 1.10
_VERSION_WORDS = ("version", "ver", "release", "build")
_DURATION_WORDS = ("duration", "elapsed", "latency", "spent", "runtime", "took", "time on", "response time")


@dataclass(frozen=True)
class Conventions:
    """How the file as a whole writes things. It settles the columns whose own cells cannot."""

    decimal: str | None = None
    day_first: bool | None = None
    decimal_forced: bool = False
    order_forced: bool = False
    stores_numbers: bool = False
    separator: str | None = None
    missing: tuple[str, ...] = ()


def infer_conventions(columns: Sequence[Cells], given: Conventions) -> Conventions:
    samples = [sample(cells) for cells in columns[:: len(columns) // 50 + 1] if cells.type == TEXT]
    telling = [cell for cells in samples for cell in cells[:: len(cells) // 20 + 1]]
    return replace(
        given,
        decimal=given.decimal or (None if given.stores_numbers else numbers.proven_mark(telling)),
        day_first=times.proven_order(telling) if given.day_first is None else given.day_first,
    )


def type_column(name: str, cells: Cells, kept: Mask, conventions: Conventions, wanted: str | None) -> Typed:
    """Read one column. `kept` marks its rows among the file's."""
    if cells.type != TEXT:
        if not wanted and not conventions.missing:
            return _stored(name, cells)
        cells, conventions = pc.cast(cells, TEXT), replace(conventions, decimal=".", decimal_forced=True)
    if conventions.missing and (coded := matches(cells, "|".join(map(_code, conventions.missing)))).any():
        said = msg("{words} counted as blank in {columns}.", words=list(map(quoted, conventions.missing)))
        cells, conventions = blanked(cells, coded), replace(conventions, missing=())
        return type_column(name, cells, kept, conventions, wanted).remark(said)
    column = _Column(name, cells, kept, conventions, wanted)
    if wanted in ("text", "labels"):
        return column.text()
    if cells.null_count == len(cells):
        return Typed(np.full(len(cells), np.nan))
    filled = [cell for cell in sample(cells) if cell.lower() not in MISSING]
    if not filled:
        filled = sample(blanked(cells, among(pc.utf8_lower(cells), MISSING)))
    probe = filled[:: len(filled) // 20 + 1]
    readers: dict[str, tuple[Callable[[str], object], Callable[[list[str]], Typed | None]]] = {
        "yes_no": (lambda cell: cell.lower() in YES or cell.lower() in NO, column.yes_no),
        "number": (numbers.looks_like_number, column.numbers),
        "time": (times.looks_like_time, column.times),
    }
    if wanted:
        return readers[wanted][1](filled) or column.text()
    if has_words(name, *_DURATION_WORDS):
        readers["stopwatch"] = (re.compile(times.STOPWATCH).fullmatch, column.stopwatch)
    for looks_right, read in readers.values():
        if probe and sum(map(bool, map(looks_right, probe))) * 2 >= len(probe) and (typed := read(filled)):
            return typed
    return column.text()


def name_decides(name: str) -> bool:
    """Whether plain numbers under this name may be times or versions."""
    return has_words(name, *_VERSION_WORDS) or times.names_a_moment(name)


def _code(text: str) -> str:
    """A pattern for a code that stands for a blank. A number matches with either mark and any padding."""
    if number := re.fullmatch(r"[-−]?\d+(?:[.,](\d*?)0*)?", text):
        whole = re.split("[.,]", text)[0].replace("−", "-")
        return f"{whole}[.,]{number[1]}0*" if number[1] else f"{whole}(?:[.,]0*)?"
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)


@dataclass
class _Column:
    name: str
    cells: Cells
    kept: Mask
    conventions: Conventions
    wanted: str | None

    def text(self) -> Typed:
        cells, typed = self.cells, Typed(None)
        if self.wanted == "labels" or len(pc.unique(cells.slice(0, 10 * MOST_LABELS))) <= MOST_LABELS:
            cells = self._compare_case(typed)
        typed.values = pd.array(cells.cast(pa.large_string()), dtype="str")
        return typed

    def _compare_case(self, typed: Typed) -> Cells:
        counted = pc.value_counts(self.cells.drop_null())
        labels = counted.field("values").take(pc.array_sort_indices(counted.field("counts"), "descending"))
        lower = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(labels, "NFKC")), ".")
        commonest = labels.take(pc.index_in(lower, lower))
        differs = mask(pc.not_equal(labels, commonest))
        if not differs.any():
            return self.cells
        alike = labels.filter(pc.equal(commonest, commonest[int(differs.argmax())])).to_pylist()
        facts = {"column": self.name, "labels": list(map(quoted, alike))}
        if self.wanted == "labels":
            typed.remark(
                msg("In “{column}”, labels that differ only in form, such as {labels}, were merged.", **facts)
            )
            return commonest.take(pc.index_in(self.cells, labels))
        said = msg(
            "In “{column}”, {labels} differ only in capitals or form, and count as different "
            "labels. To merge them, set the column’s type to labels.",
            **facts,
        )
        typed.remark(said, doubt=not self.wanted)
        return self.cells

    def yes_no(self, seen: list[str]) -> Typed | None:
        coded = whole(self.cells.dictionary_encode())
        spellings = coded.dictionary.to_pylist()
        yes = [each for each in spellings if each.lower() in YES or (self.wanted and each == "1")]
        no = [each for each in spellings if each.lower() in NO or (self.wanted and each == "0")]
        if not self.wanted:
            words = {each.lower() for each in spellings} - (
                MISSING - {"none"} if len(no + yes) > 2 else MISSING
            )
            # A lone letter is a label ("F" for female) unless its opposite is there too.
            letters = {word for word in words if len(word) == 1}
            if not words <= YES | NO or (letters and not (words >= {"y", "n"} or words >= {"t", "f"})):
                return None
        true = mask(pa.array(among(coded.dictionary, yes)).take(coded.indices))
        unread = ~mask(pa.array(among(coded.dictionary, yes + no)).take(coded.indices))
        typed = Typed(pd.arrays.BooleanArray(true, unread) if unread.any() else true)
        if {each.lower() for each in yes + no} - {"true", "false"}:
            typed.remark(msg("Words were read as yes and no in {columns}."))
        return self._settle(typed, unread)

    def numbers(self, seen: list[str]) -> Typed | None:
        own = numbers.proven_mark(seen[:: len(seen) // 15 + 1])
        conventions = self.conventions
        mark = conventions.decimal if conventions.decimal_forced else own or conventions.decimal
        read = numbers.read_numbers(
            self.cells, mark or self._usual_mark(seen), forced=conventions.decimal_forced
        )
        if not self.wanted and not read.units and (moments := _moments(read.values, self.name)):
            return self._settle(moments, np.isnan(read.values))
        if not self.wanted and (read.rounded or self._holds_codes(seen)):
            said = msg("Codes that only look like numbers were kept as text in {columns}.")
            return self.text().remark(said)
        if read.units and not read.unit and not self.wanted:
            return self._mixed_units(read.units)
        typed = Typed(read.values, read.unit)
        stored = conventions.stores_numbers and re.fullmatch(r".*\.\d\d[1-9]", read.unsure or "")
        # "$34,600" has one reading, where "$3.459" and "34,600 €" have two.
        dollars = read.unit in ("$", "£") and read.grouped and read.mark == "."
        if read.unsure and not (stored or dollars):
            typed.remark(_mark_doubt(read.unsure, read.mark), doubt=True)
        elif read.grouped:
            typed.remark(msg("Thousands separators were removed in {columns}."))
        if read.mark == "," and not read.unsure and holds(self.cells, ","):
            typed.remark(msg("The comma was read as the decimal mark in {columns}."))
        if len(read.units) > 1 and read.unit:
            said = msg("Mixed units were converted to “{unit}” in {columns}.", unit=read.unit)
            typed.remark(said, doubt=True)
        elif read.units:
            units = [quoted(unit) for unit in read.units if unit]
            typed.remark(msg("{units} was taken off the numbers in {columns}.", units=units))
        return self._settle(typed, np.isnan(read.values))

    def _usual_mark(self, seen: list[str]) -> str:
        """The decimal mark where no cell of the file proves one."""
        # Whoever pads 1.2 to "1.200" would pad 7 to "7.000", so beside a bare "7" the mark groups thousands.
        if any(cell.isdigit() and cell != "0" for cell in seen):
            for cell in seen:
                if padded := re.fullmatch(r"\d{1,3}([.,])\d\d0", cell):
                    return numbers.OTHER_MARK[padded[1]]
        return "," if self.conventions.separator == ";" and any("," in cell for cell in seen) else "."

    def _holds_codes(self, seen: list[str]) -> bool:
        """Whether reading the cells as numbers would change what they say."""
        if self._named(_VERSION_WORDS) and any("." in cell for cell in seen):
            return True
        if all(re.fullmatch(_ADDRESS_OR_PAIR, cell) for cell in seen):
            return True
        if all(re.fullmatch(VERSION, cell) for cell in seen):
            spelt = set(pc.unique(self.cells).to_pylist())
            return any(f"{cell}0" in spelt for cell in spelt if cell and not cell.endswith("0"))
        if re.search(r"[.,]\d|[eE][-+]", " ".join(seen)):
            return False
        lowest, highest = byte_range(self.cells)
        only_digits = lowest > ord("+") and highest <= ord("9")
        return (not only_digits or has_leading_zeros(self.cells)) and bool(matches(self.cells, _CODE).any())

    def _mixed_units(self, units: Sequence[str]) -> Typed:
        shown = [quoted(unit) if unit else msg("no unit") for unit in units]
        said = msg("“{column}” was kept as text because it mixes {units}.", column=self.name, units=shown)
        return self.text().remark(said, doubt=True) if 1 < len(units) <= 5 else self.text()

    def times(self, seen: list[str]) -> Typed | None:
        if not self.wanted and self._named(_VERSION_WORDS):
            return None
        if self.wanted and seen and numbers.looks_like_number(seen[0]):
            counts = numbers.read_numbers(self.cells, self.conventions.decimal or ".").values
            if moments := _moments(counts, None):
                return self._settle(moments, np.isnan(counts))
        likely = self.conventions.day_first
        if likely is None and seen and re.match(r"\d+\.", seen[0]):
            likely = True  # nobody writes the month first with dots
        read = times.read_times(self.cells, likely, forced=self.conventions.order_forced)
        typed = Typed(read.values, day_first=read.day_first)
        if read.unsure:
            typed.remark(_order_doubt(bool(read.day_first)), doubt=True)
        elif read.day_first:
            typed.remark(msg("Dates were read with the day first in {columns}."))
        elif read.day_first is not None:
            typed.remark(msg("Dates were read with the month first in {columns}."))
        if read.zoned:
            typed.remark(_IN_UTC)
        return self._settle(typed, np.isnat(read.values))

    def stopwatch(self, seen: list[str]) -> Typed | None:
        typed = Typed(times.stopwatch_seconds(self.cells), "s")
        typed.remark(msg("Hours, minutes and seconds were converted to seconds in {columns}."))
        return self._settle(typed, np.isnan(typed.values))

    def _named(self, words: Iterable[str]) -> bool:
        return not set(words).isdisjoint(name_words(self.name)[-1:])

    def _settle(self, typed: Typed, unread: Mask) -> Typed | None:
        """Account for the filled cells that gave no value. Too many of them, and the column is text."""
        if np.count_nonzero(unread) == self.cells.null_count:
            return typed
        failed = unread & mask(self.cells.is_valid())
        left = self.cells.filter(failed)
        known = among(pc.utf8_lower(left), MISSING)
        typed.blanks = tuple(pc.unique(left.filter(known)).to_pylist())
        strays, good = int((~known).sum()), int((~unread).sum())
        if not strays:
            return typed
        first = int((~known).argmax())
        row = int(np.flatnonzero(self.kept)[np.flatnonzero(failed)[first]]) + 1
        facts = {"column": self.name, "cell": excerpt([left[first].as_py()]), "row": row}
        few = strays <= MOST_STRAYS * good or (strays == 1 and good >= 3)
        # Among 200, 404 and 500, or 1, 2 and 3, a "timeout" or a "4+" is one more label.
        labels = good > 20 and typed.values.dtype.kind != "M" and len(pd.unique(typed.values[~unread])) <= 10
        if self.wanted or (few and not labels and not self._named(_CODE_WORDS | _OUTCOME_WORDS)):
            said = plural(
                "In “{column}”, “{cell}” in row {row} does not fit the column and counts as blank.",
                "In “{column}”, {n} cells do not fit the column and count as blank, such as “{cell}” "
                "in row {row}.",
                n=strays,
                **facts,
            )
            return typed.remark(said, doubt=True)
        said = msg(
            "“{column}” was kept as text because of cells such as “{cell}” in row {row}. To count "
            "those as blank, set the column’s type.",
            **facts,
        )
        return None if strays > good else self.text().remark(said, doubt=True)


def _stored(name: str, cells: Cells) -> Typed:
    """A column whose file format keeps its type."""
    if pa.types.is_boolean(cells.type):
        return Typed(pd.array(cells.to_pandas(), dtype="boolean") if cells.null_count else mask(cells))
    values = cells.to_numpy(zero_copy_only=False)
    if pa.types.is_timestamp(cells.type):
        return Typed(values).remark(_IN_UTC) if cells.type.tz else Typed(values)
    return _moments(values, name) or Typed(values)


def _moments(values: NDArray[Any], name: str | None) -> Typed | None:
    if found := times.times_from_numbers(values, name):
        return Typed(found[0]).remark(msg("Numbers were read as times ({way}) in {columns}.", way=found[1]))
    return None


def _mark_doubt(cell: str, mark: str) -> Message:
    if mark in cell:
        return msg(
            "In {columns}, the mark in numbers such as “{cell}” was read as a decimal mark. If it separates "
            "thousands, change the decimal mark.",
            cell=cell,
        )
    return msg(
        "In {columns}, the mark in numbers such as “{cell}” was read as separating thousands. If it marks "
        "decimals, change the decimal mark.",
        cell=cell,
    )


def _order_doubt(day_first: bool) -> Message:
    if day_first:
        return msg("The dates in {columns} fit either order, and were read with the day first.")
    return msg("The dates in {columns} fit either order, and were read with the month first.")
