"""Numbers as people write them: either decimal mark, grouped thousands, signs, currencies and units."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core.tables.cells import (
    Cells,
    blanked,
    byte_range,
    holds,
    mask,
    matches,
    strict_cast,
    text_cells,
    whole,
)
from stats_core.tables.times import MONTHS

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}
_SCALES = (SECONDS, {"mg": 1e-3, "g": 1.0, "kg": 1e3}, {"mm": 1e-3, "cm": 1e-2, "m": 1.0, "km": 1e3})
_SPELLINGS = {"µs": "us", "μs": "us", "msec": "ms", "mins": "min", "phút": "min", "hr": "h", "giây": "s"} | {
    **dict.fromkeys(("sec", "secs", "second", "seconds"), "s"),
    **dict.fromkeys(("minute", "minutes"), "min"),
    **dict.fromkeys(("hrs", "hour", "hours", "giờ"), "h"),
}
_MONEY = "[A-Z]{0,2}[$]|[€£¥₫₹₩₽฿]|USD|EUR|GBP|VND|VNĐ|CHF|JPY"
# Only a known unit may touch its number: "7B", "1st" and "5G" are labels.
_KNOWN_UNIT = "|".join(
    [_MONEY, "[%‰đ]|°[CF]?|[kKMGT]i?B|lbs?", *_SPELLINGS, *(unit for scale in _SCALES for unit in scale)]
)
_UNIT = rf" ?(?:{_KNOWN_UNIT})| [A-Za-zµμ°][A-Za-z/²³]{{0,11}}"
# Exports for spreadsheets, such as MLflow's, put an apostrophe before a minus sign.
_DRESSED = (
    rf"^'?(?P<open>\(?)(?P<sign>[-+−–]?) ?(?P<money>(?:{_MONEY})?) ?(?P<inner>[-−]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<minus>-?)(?P<unit>(?:{_UNIT})?)(?P<close>\)?)$"
)
_DIGIT = re.compile(r"\d")
_WIDE_DIGIT = "[０-９]"
_INFINITY = "[-+]?(?:[iI]nf(?:inity)?|INF)"
THREE_DIGITS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"
EXACT_IN_FLOAT = 2**53
OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers, with NaN where a cell is blank or is no number.

    `unsure` is a cell such as "35.000" where nothing in the column tells decimals from thousands.
    `units` lists what the cells carried ("" for nothing); the values are in `unit`, if they share one.
    """

    values: NDArray[Any]
    mark: str = "."
    grouped: bool = False
    unsure: str | None = None
    unit: str | None = None
    units: tuple[str, ...] = ()
    rounded: bool = False


def _plain(mark: str) -> str:
    return rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?|{_INFINITY}"


def _grouped(mark: str) -> str:
    groups = [f"(?:[{between}][0-9]{{3}})+" for between in (OTHER_MARK[mark], " ", "'’")]
    if mark == ".":
        groups.append("(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    return rf"[-+]?[1-9][0-9]{{0,2}}(?:{'|'.join(groups)})(?:[{mark}][0-9]+)?"


_POINT, _COMMA = (re.compile(f"{_plain(mark)}|{_grouped(mark)}") for mark in ".,")


def _marks_that_fit(cell: str) -> str:
    if len(cell) > 400:
        return ""
    if (marks := _bare_marks(cell)) or not _DIGIT.search(cell):
        return marks
    narrow = unicodedata.normalize("NFKC", cell) if re.search(_WIDE_DIGIT, cell) else cell
    return _bare_marks(dressed["digits"]) if (dressed := re.match(_DRESSED, narrow)) else ""


def _bare_marks(cell: str) -> str:
    return ("." if _POINT.fullmatch(cell) else "") + ("," if _COMMA.fullmatch(cell) else "")


def looks_like_number(cell: str) -> bool:
    return bool(_POINT.fullmatch(cell) or _marks_that_fit(cell))


def proven_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that most of the telling cells use: "4.5" and "1,234,567" both tell of a point."""
    fits = [_marks_that_fit(cell) for cell in cells if "." in cell or "," in cell]
    points, commas = fits.count("."), fits.count(",")
    return None if points == commas else "." if points > commas else ","


def read_numbers(cells: Cells, likely: str, *, forced: bool = False) -> Numbers:
    """Read a column with the decimal mark that its own cells prove, or else with the `likely` one."""
    lowest, highest = byte_range(cells)
    # Arrow's strict cast reads a plain column far faster than the patterns below.
    # It would take "0x1F" for a number, though.
    plain = lowest > ord("$") and (likely == "." or not holds(cells, "."))
    with suppress(pa.ArrowInvalid):
        if plain and (highest <= ord("9") or not (holds(cells, "x") or holds(cells, "X"))):
            values, rounded = _cast(cells, likely)
            unsure = None if forced or values.dtype.kind == "i" else _unsure(cells, likely)
            return Numbers(values, likely, unsure=unsure, rounded=rounded)
    coded = whole(cells.dictionary_encode())
    digits, negative, units = _undress(coded.dictionary)
    fits = {mark: matches(digits, f"{_plain(mark)}|{_grouped(mark)}") for mark in ".,"}
    mark = likely if forced or fits[likely].sum() >= fits[OTHER_MARK[likely]].sum() else OTHER_MARK[likely]
    digits = blanked(digits, ~fits[mark])
    unsure = None if forced else _unsure(digits, ".,")
    grouped = False
    for between in OTHER_MARK[mark] + " '’":
        if mask(pc.match_substring(digits, between)).any():
            digits, grouped = pc.replace_substring(digits, between, ""), True
    values, rounded = _cast(digits, mark)
    values = np.where(negative, -values, values)
    values, unit, found = _in_one_unit(values, blanked(units, ~fits[mark]))
    by_row = pa.array(values).take(coded.indices).to_numpy(zero_copy_only=False)
    return Numbers(by_row, mark, grouped, unsure, unit, found, rounded)


def _undress(cells: Cells) -> tuple[Cells, NDArray[np.bool_], Cells]:
    """Split cells into their digits, whether they are negative, and their units."""
    dressed = ~matches(cells, rf"[-+]?[0-9.,][0-9.,'’ ]*(?:[eE][-+]?[0-9]+)?|{_INFINITY}")
    odd = cells.filter(dressed)
    if mask(pc.match_substring_regex(odd, _WIDE_DIGIT)).any():
        odd = pc.utf8_normalize(odd, "NFKC")
    found = pc.extract_regex(odd, _DRESSED)
    part = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
    has = {name: mask(pc.not_equal(part[name], "")) for name in ("open", "close", "inner", "minus", "money")}
    negative = np.zeros(len(cells), bool)
    negative[dressed] = has["open"] | has["inner"] | has["minus"] | matches(part["sign"], "[-−–]")
    digits = blanked(part["digits"], has["open"] != has["close"])
    # "$5 million" is not five dollars, so both parts make up the unit.
    unit = pc.ascii_trim(pc.binary_join_element_wise(part["money"], part["unit"], text_cells([""])[0]), " ")
    none = pa.repeat(text_cells([""])[0], len(cells))
    return pc.replace_with_mask(cells, dressed, digits), negative, pc.replace_with_mask(none, dressed, unit)


def _unsure(digits: Cells, marks: str) -> str | None:
    """A cell such as "35.000", if every cell with a mark is like it."""
    first = filter(None, digits[:20].to_pylist())
    if any(marks[0] in cell and not re.fullmatch(THREE_DIGITS, cell) for cell in first):
        return None
    marked = np.logical_or.reduce([mask(pc.match_substring(digits, mark)) for mark in marks])
    if not marked.any() or not matches(digits.filter(marked), THREE_DIGITS).all():
        return None
    return str(digits[int(marked.argmax())].as_py())


def _cast(digits: Cells, mark: str) -> tuple[NDArray[Any], bool]:
    """Whole numbers stay whole where they can. Also says whether a whole number lost digits."""
    if mark == ",":
        digits = pc.replace_substring(digits, ",", ".")
    if not digits.null_count and not holds(digits, "."):
        with suppress(pa.ArrowInvalid):
            return strict_cast(digits, pa.int64(), "int64"), False
    values = strict_cast(digits, pa.float64(), "float64")
    huge = max(-np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)) >= EXACT_IN_FLOAT
    return values, bool(huge and matches(digits, "[-+]?[0-9]+").sum() == len(digits) - digits.null_count)


def _in_one_unit(values: NDArray[Any], units: Cells) -> tuple[NDArray[Any], str | None, tuple[str, ...]]:
    """Convert to the commonest unit, where the units allow it."""
    coded = blanked(units, (values == 0) & matches(units, "")).dictionary_encode()
    names = [_SPELLINGS.get(name, name) for name in coded.dictionary.to_pylist()]
    found = tuple(dict.fromkeys(names))
    named = [name for name in found if name]
    if not MONTHS.keys().isdisjoint(map(str.lower, named)):  # "1 Jan" is a label
        return values, None, found
    if not named:
        return values, None, ()
    if len(found) == 1 or (len(named) == 1 and re.fullmatch(_MONEY, named[0])):
        return values, named[0], tuple(named)
    codes = coded.indices.fill_null(0).to_numpy()
    if named == ["%"]:
        bare = codes == names.index("")
        shares = not (np.abs(values[bare]) > 1).any()
        return (np.where(bare, values * 100, values) if shares else values), "%", found
    if scale := next((scale for scale in _SCALES if scale.keys() >= set(found)), None):
        unit = names[int(np.bincount(codes).argmax())]
        factors = np.array([float(f"{scale[name] / scale[unit]:.15g}") for name in names])
        return values * factors[codes], unit, found
    return values, None, found
