"""What must hold for any table and for any bytes."""

import contextlib
import csv
import gzip
import io
from datetime import datetime

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from stats_core import InputError, read_table
from stats_core.tables import overview
from tests.core.tables.test_formats import FILES

WORDS = st.sampled_from(
    ["alpha", "Hà Nội", "a, b", "c; d", 'say "hi"', "two\nlines", "x|y", "it's", "50/50 mix"]
)
COLUMNS = {
    "count": st.integers(-(10**9), 10**9),
    "amount": st.integers(-(10**9), 10**9).map(lambda cents: cents / 100 + 0.0),
    "label": WORDS,
    "done": st.booleans(),
    "moment": st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)).map(
        lambda at: at.replace(microsecond=0)
    ),
}


@st.composite
def frames(draw):
    names = draw(
        st.permutations(
            ["amount", *draw(st.sets(st.sampled_from(sorted(COLUMNS.keys() - {"amount"}))).map(sorted))]
        )
    )
    rows = draw(st.integers(2, 12))
    columns = {name: draw(st.lists(COLUMNS[name], min_size=rows, max_size=rows)) for name in names}
    if "moment" in columns:  # one date that shows which of day and month comes first
        columns["moment"][-1] = columns["moment"][-1].replace(day=28)
    if "count" in columns:  # and one number that shows what the marks mean
        columns["count"][0] = 1_234_567
    columns["amount"][0] = 1234.56
    return pd.DataFrame(columns)


DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "marks": st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u00a0"), (".", "'")]),
        "date": st.sampled_from(
            ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d %b %Y %H:%M:%S"]
        ),
        "truth": st.sampled_from([("False", "True"), ("no", "yes"), ("Không", "Có")]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "ending": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "title": st.booleans(),
        "packed": st.booleans(),
    }
)


def written(frame, dialect):
    marks = str.maketrans(dict(zip(".,", dialect["marks"], strict=True)))
    spell = {
        "count": lambda value: f"{value:,}".translate(marks),
        "amount": lambda value: f"{value:,.2f}".translate(marks),
        "label": str,
        "done": lambda value: dialect["truth"][value],
        "moment": lambda value: value.strftime(dialect["date"]),
    }
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=dialect["separator"], quoting=dialect["quoting"], lineterminator=dialect["ending"]
    )
    writer.writerows([["Weekly figures"], []] * dialect["title"])
    writer.writerow(frame.columns)
    writer.writerows(zip(*(map(spell[name], frame[name]) for name in frame), strict=True))
    content = text.getvalue().encode(dialect["encoding"])
    return gzip.compress(content) if dialect["packed"] else content


@given(frames(), DIALECTS)
def test_a_table_written_in_any_dialect_reads_back_equal(frame, dialect):
    pd.testing.assert_frame_equal(read_table(written(frame, dialect)).frame, frame, rtol=1e-14)


def reads_or_refuses(content, **options):
    with contextlib.suppress(InputError):
        table = read_table(content, **options)
        assert len(table.frame)
        assert table.frame.columns.is_unique
        assert all(map(str, table.notes))
        assert overview(table.frame).rows == len(table.frame)


PIECES = [
    *',,,;\t|  \n\n\n\r""\'\\#-.:%$()[]{}<>\0é',
    "1",
    "25",
    "1.5",
    "1,234",
    "007",
    "1e999",
    "9" * 20,
    "a",
    "NA",
    "Total",
    "true",
    " ms",
    "2025-01-31",
    "31/1/25",
    " 10:00",
    "time",
    "inf",
    '{"a":',
    "<a ",
    "sep=",
    "```",
    "１",
]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "separator": st.sampled_from([",", " ", "", "|", "\\", "]", "^"]),
        "header_row": st.integers(0, 3),
        "decimal": st.sampled_from(".,"),
        "quotes": st.booleans(),
        "missing": st.lists(st.sampled_from(["1", "(", "1,50", ""])),
        "types": st.dictionaries(
            st.just("Column 1"), st.sampled_from(["number", "time", "yes_no", "labels"])
        ),
    },
)


@settings(max_examples=150)
@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=60).map(lambda parts: "".join(parts).encode()),
    OPTIONS,
)
def test_any_bytes_give_a_table_or_a_sentence(content, options):
    reads_or_refuses(content)
    reads_or_refuses(content, **options)


SAVED = [make() for make in FILES.values()]


@given(st.integers(0, len(SAVED) - 1), st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3))
def test_a_damaged_file_gives_a_table_or_a_sentence(which, where, lost, gained):
    at = int(where * len(SAVED[which]))
    reads_or_refuses(SAVED[which][:at] + gained + SAVED[which][at + lost :])
