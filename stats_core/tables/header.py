"""Which row names the columns, and what it names them."""

import re
from collections import Counter
from collections.abc import Sequence

import pyarrow.compute as pc

from stats_core.messages import msg
from stats_core.tables.cells import Account, Mask, mask, matches, quoted
from stats_core.tables.grid import Grid, Row, is_known, is_value

_MOST_HEADINGS = 3
_LONGEST_UNIT = 14
_LOOKED_AT = 5000
_FIELD_CODE = re.compile(r"""\{["']ImportId""")  # the last heading row of a Qualtrics export


def find_header(grid: Grid) -> tuple[int | None, int]:
    """The header's place, if there is one, and the place where the data starts."""
    rows = [row for row in grid.head if not row.is_remark and not row.is_rule] or grid.head
    # One row that starts with "#" may be the header. Several above a row of names describe the columns.
    marked = next((at for at, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
    rows = rows[marked:] if marked > 1 and rows[marked].words and not rows[marked].values else rows
    full = [row for row in rows if _breadth(row) * 2 > grid.usual_fill] or rows
    header = full[0]
    for row in full[1:-1][:15] if len(full) > 2 else []:
        if _supersedes(row, header, full, grid):
            header = row
    if _names_columns(header, [row for row in rows if row.at > header.at]):
        return header.at, header.at + 1
    start = next(row for row in rows if row is header or (row.values and not row.words))
    # A header that names few of the columns, or hides in a comment, sits right above the data.
    for above in [row for row in grid.head if row.at < start.at and not row.is_rule][-1:]:
        fits = grid.widths[above.at] - (above.cells[0] == "#") == grid.widths[start.at]
        if above.words and len(above.filled) > 1 and not above.values and fits:
            return above.at, above.at + 1
    return None, start.at


def _breadth(row: Row) -> int:
    """How many columns a row would name. A column of row numbers often has no name."""
    return len(row.filled) + (len(row.cells) > 1 and not row.cells[0] and bool(row.cells[1]))


def _supersedes(row: Row, earlier: Row, full: list[Row], grid: Grid) -> bool:
    """Whether the earlier row was only a title, a detail of the export, or the names of column groups."""
    between = [each for each in full if earlier.at < each.at < row.at]
    data = [each for each in between if each.values and not each.words]
    if row.cells == earlier.cells or row.values or not (row.words or len(earlier.filled) == 1):
        return False
    if len(data) >= 2 and not earlier.values and _breadth(earlier) >= _breadth(row):
        return False
    if _breadth(row) > _breadth(earlier):
        return all(_breadth(each) < _breadth(row) for each in data)
    repeats = len(set(earlier.filled)) < len(earlier.filled) and row.at == earlier.at + 1
    return bool(row.words) and _breadth(row) == _breadth(earlier) and (repeats or not grid.filled[row.at - 1])


def _names_columns(row: Row, below: list[Row]) -> bool:
    """Words above values are names. So are years, or numbers written unlike any below, such as "50%"."""
    if row.words or not row.values:
        return True
    if _counts(row.values):
        return not (below and _counts(below[0].values))
    forms = {_form(value) for each in below for value in each.values}
    distinct = len(set(row.values)) == len(row.values) > 1 and "0" not in row.values
    return distinct and len(below) > 1 and all(_form(cell) in {"", "%", ".%"} - forms for cell in row.values)


def _form(value: str) -> str:
    return re.sub(r"[-+\d]", "", value)


def _counts(cells: list[str]) -> bool:
    years = all(re.fullmatch(r"(19|20)\d\d(-\d\d-\d\d)?", cell) for cell in cells)
    if years and len(cells) > 1:
        return cells in (sorted(set(cells)), sorted(set(cells), reverse=True))
    return len(cells) > 2 and cells == [str(number) for number in range(len(cells))]


def read_names(grid: Grid, header: int, account: Account) -> list[str]:
    """The header's cells. Those that repeat take the name of their group from the row above."""
    names = grid.whole_row(header)
    if names[0] == "#" and grid.widths[header] == grid.width + 1:
        return [*names[1:], ""]
    if names[0].startswith("# ") and not names[0].startswith("# of "):
        names[0] = names[0][2:]
    count, group = Counter(names), ""
    if header and grid.filled[header - 1] > 1:
        for at, above in enumerate(grid.whole_row(header - 1)):
            group = above or group
            if names[at] and count[names[at]] > 1:
                names[at] = f"{group} {names[at]}".strip()
            elif not names[at] and count[""] < len(names) / 2 and not is_value(above):
                names[at] = above
    if _has_row_names(grid, header):
        said = msg("The header is one name short, so the first column was read as row names.")
        account.note(said, doubt=True)
        return ["", *names[:-1]]
    return names


def _has_row_names(grid: Grid, header: int) -> bool:
    """As R writes a table: every row starts with its own name or number, which has no heading.

    A log that gained a field later on has rows as wide as its header, or starts each with a time.
    """
    if grid.widths[header] != grid.width - 1 or (grid.widths[header + 1 :] == grid.width - 1).any():
        return False
    labels, last = grid.columns[0].slice(header + 1, 1000), grid.columns[grid.width - 1]
    named = 0 not in grid.typed or matches(labels, "[0-9]{1,8}").all()
    return bool(named and last.null_count < len(last) / 2 and len(pc.unique(labels)) == len(labels))


def units_row(grid: Grid, start: int) -> tuple[int, list[str]] | None:
    """The place and the cells of a row of units right under the header."""
    row = next((row for row in grid.head[:-1] if row.at >= start), None)
    if row is None or row.values or row.is_remark or row.is_rule:
        return None
    if not (any(not re.search(r"(?<![A-Za-z^])\d", word) for word in row.words) or set(row.filled) == {"-"}):
        return None
    if any(len(cell) > _LONGEST_UNIT or cell.endswith("?") for cell in row.filled):
        return None
    labels = [cell for at, cell in enumerate(row.cells) if is_known(cell) and at not in grid.typed]
    if len(row.words) < 2 and not all(cell[0] in "([" for cell in labels):
        return None
    return row.at, [cell.strip("()[] ") if is_known(cell) else "" for cell in grid.whole_row(row.at)]


def further_headings(grid: Grid, keep: Mask, names: list[str]) -> list[int]:
    """The rows under the header that go on with it, as the question and the field code of a survey do."""
    rows = [row for row in grid.head if keep[row.at] and not row.is_rule and not row.is_remark]
    for count, row in enumerate(rows[:_MOST_HEADINGS], 1):
        if all(map(_FIELD_CODE.match, row.filled)):
            return [each.at for each in rows[:count]]
    found: list[int] = []
    for row in rows[:_MOST_HEADINGS] if len(rows) > _MOST_HEADINGS + 1 else rows[:1]:
        below = [each for each in rows if each.at > row.at]
        if row.values or not _is_heading(row, below, grid, unnamed=names[1:].count("")):
            break
        found.append(row.at)
    return found


def _is_heading(row: Row, below: list[Row], grid: Grid, unnamed: int) -> bool:
    """Whether more of its cells are out of place than are in place. Free text counts for neither."""
    foreign = familiar = 0
    for at, cell in enumerate(row.cells):
        later = [each.cells[at] for each in below[_MOST_HEADINGS - 1 :] or below if each.cells[at]]
        labels = len(later) >= 6 and len(set(later)) <= len(later) / 2
        if not cell:  # such as the respondent's ID
            foreign += at == 0 and at in grid.typed and len(later) >= len(below) - _MOST_HEADINGS
        elif not is_known(cell) or not any(map(str.isalpha, cell)):
            continue
        elif mask(pc.equal(grid.judged[at].slice(row.at + 1, _LOOKED_AT), cell)).any():
            familiar += 1
        else:
            # Above a single respondent, too few rows hold values for the column to count as typed.
            above_value = (
                len(below) == 1 and is_value(below[0].cells[at]) and not any(map(is_value, row.filled))
            )
            foreign += at in grid.typed or labels or above_value
    # The choices of a question head its unnamed columns, and come again below as the answers.
    return foreign >= (2 if grid.typed else 3) and foreign > familiar - unnamed and bool(below)


def joined_names(names: list[str], below: list[str]) -> list[str]:
    """A question that heads several columns is followed in each by the item from the row below."""
    joined, question = list(names), ""
    for at, name in enumerate(names):
        question = name or question
        if below[at] and (not name or names[at + 1 : at + 2] == [""]):
            joined[at] = f"{question} {below[at]}".strip()
    return joined


def unique_names(names: Sequence[str], account: Account) -> list[str]:
    """Number the columns that have no name, and those that share one."""
    given, uses, final, renamed = set(names), Counter[str](), [], []
    for position, wanted in enumerate(names, 1):
        name = base = wanted or f"Column {position}"
        while name in uses or (name != wanted and name in given):
            uses[base] += 1
            name = f"{base} ({max(uses[base], 2)})"
        uses[name] += 1
        final.append(name)
        if wanted and name != wanted:
            renamed.append(quoted(name))
    if renamed:
        account.note(msg("Columns with the same name were told apart: {names}.", names=renamed))
    return final
