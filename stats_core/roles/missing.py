"""Whether a value such as 9999 is real or stands for a gap, in the columns that an analysis uses."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from stats_core.columns import as_floats, numeric_columns
from stats_core.messages import Number, msg, plural
from stats_core.roles.guess import Guess
from stats_core.roles.role import Role, as_text
from stats_core.roles.understanding import Understanding
from stats_core.tables import Table
from stats_core.tables.cells import quoted
from stats_core.tables.codes import MissingCode, blanked_notes, find_codes, without_codes
from stats_core.tables.table import Made

MISSING = Role(
    name="missing",
    label=msg("Missing-value codes"),
    help=msg("Values that stand for “not measured”, and count as blank."),
    column=False,
    many=True,
    switches={"--keep-placeholders": ()},
    of_file=True,
)


def settle_missing(found: Understanding, columns: Iterable[str | None]) -> list[MissingCode]:
    """Ask about doubtful codes in the columns used, and blank the missing ones in `found.table`.

    Call it once, when the columns are known and before their values are read. It gives the codes blanked.
    """
    table, used = found.table, set(columns)
    codes = [each for each in missing_codes(table) if each.column in used]
    doubtful = [each for each in codes if not each.certain]
    found.doubtful = doubtful
    given = found.given.get(MISSING.name, ())
    named = numbers_among(given if isinstance(given, list | tuple) else [given])
    if doubtful or named:
        candidates = tuple(dict.fromkeys(each.code for each in doubtful))

        def where(code: float) -> object:
            same = [each for each in doubtful if each.code == code]
            return plural(
                "{n} cell of {columns}",
                "{n} cells of {columns}",
                n=sum(each.cells for each in same),
                columns=[each.column for each in same],
            )

        question = msg(
            "Does {codes} in {columns} mean “not measured”? Choose each value that does.",
            codes=[Number(code, ".15g") for code in candidates],
            columns=[quoted(name) for name in dict.fromkeys(each.column for each in doubtful)],
        )
        likely = tuple(dict.fromkeys(each.code for each in doubtful if each.likely))
        guess = Guess(likely, "open", why=msg("It lies far from the other values, as a code for a gap does."))
        among = list(dict.fromkeys([*candidates, *named]))
        chosen = found.settle(MISSING, guess, among, question=question, sample=where)
        codes = [each for each in codes if each.certain and each.code not in chosen]
        # A 99 among ratings is no reason to blank the 99 among ages.
        codes += [each for each in doubtful if each.code in chosen]
        codes += _located(table.whole, used, [code for code in chosen if code not in candidates])
    if codes:
        whole = table.filtered_from and replace(table.whole, frame=without_codes(table.whole.frame, codes))
        remote, made = table.remote, Made.of(table, tuple(codes))
        if remote and table.is_sample:
            from stats_core.engines.changes import blanked

            remote, codes = blanked(remote, codes)
        frame = without_codes(table.frame, codes)
        found.table = replace(table, frame=frame, filtered_from=whole, remote=remote, made_by=made)
    codes = [each for each in table.blanked if each.column in used] + codes
    found.left_out += blanked_notes(codes)
    return codes


def missing_codes(table: Table) -> tuple[MissingCode, ...]:
    """The codes still in the unfiltered table. The reader has already blanked those that are certain."""
    whole = table.whole
    if whole.codes is not None:
        return whole.codes
    return tuple(find_codes({name: as_floats(whole.frame[name]) for name in numeric_columns(whole.frame)}))


def numbers_among(values: Iterable[object]) -> list[float]:
    numbers = []
    for value in values:
        with suppress(ValueError):
            numbers.append(float(as_text(value)))
    return numbers


def _located(table: Table, columns: set[str | None], codes: Iterable[float]) -> list[MissingCode]:
    names = [name for name in numeric_columns(table.frame) if name in columns]
    counted = [(name, code, int((table.frame[name] == code).sum())) for code in codes for name in names]
    return [MissingCode(name, code, cells, True) for name, code, cells in counted if cells or table.is_sample]
