"""Finding the table in a file: separators, headers, and the rows that are not data."""

import pandas as pd
import pytest

from stats_core import InputError, read_table
from tests.support import HOSTILE_NAMES

ROWS = ["ann,31,4.5", "bob,45,3.25", "cy,27,8.0", "di,52,1.75"]
CLEAN = pd.DataFrame(
    {"name": ["ann", "bob", "cy", "di"], "age": [31, 45, 27, 52], "score": [4.5, 3.25, 8, 1.75]}
)
HEADER = "name,age,score"


def read(*lines, **options):
    return read_table("\n".join([*lines, ""]).encode(), **options)


def notes(table):
    return " ".join(map(str, table.notes))


def test_a_clean_file_has_no_notes():
    table = read(HEADER, *ROWS)
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert table.notes == ()
    assert (table.reading.separator, table.reading.header_row) == (",", 1)


@pytest.mark.parametrize(
    ("lines", "noted"),
    [
        (["Staff report", "", HEADER, *ROWS], "Staff report"),
        (["Staff report,,", ",,", HEADER, *ROWS], "Staff report"),
        (["Staff report, spring, all sites", "", HEADER, *ROWS], "Staff report"),
        (["Exported,2025-01-31", "Rows,4", "Pages,1", HEADER, *ROWS], "Exported"),
        (["Report,Staff", "Rows,4", "Pages,1", "", HEADER, *ROWS], "Report"),
        (["# made by a tool, version 2, on Monday", "# more", HEADER, *ROWS], "made by"),
        (["#group,false,true", "#datatype,long,double", "#default,,", HEADER, *ROWS], "#group"),
        (["sep=,", HEADER, *ROWS], "sep="),
        (["```csv", HEADER, *ROWS, "```"], "```"),
        (["Person,Results,Results", HEADER, *ROWS], "Person"),
        (["Person,Results,", HEADER, *ROWS], "Person"),
        ([HEADER, ",years,points", *ROWS], "units"),
        ([HEADER, *ROWS, "Total,155,17.5"], "Total"),
        ([HEADER, *ROWS, "Tổng cộng,,17.5"], "Tổng"),
        ([HEADER, *ROWS, ",155,17.5"], "155"),
        ([HEADER, *ROWS, "Total,155,17.5", "Average,38.75,4.375"], "2 rows are totals"),
        ([HEADER, *ROWS[:2], "Subtotal,76,7.75", *ROWS[2:], "Subtotal,79,9.75"], "Subtotal"),
        ([HEADER, *ROWS[:2], "Total,76,7.75", *ROWS[2:]], "Row 4"),
        ([HEADER, *ROWS, "", "Figures are provisional"], "provisional"),
        ([HEADER, *ROWS, "Source: our survey, 2025"], "Source"),
        ([HEADER, *ROWS, "* provisional,,"], "provisional"),
        ([HEADER, *ROWS[:2], "# restarted", *ROWS[2:]], "restarted"),
        ([HEADER, *ROWS[:2], HEADER, *ROWS[2:]], "Row 4 repeats"),
        ([HEADER, *ROWS[:2], "", ",,", "  ", *ROWS[2:]], "3 empty rows"),
        ([HEADER, *ROWS, "ed,1,2,3"], "Row 6"),
        ([HEADER, *ROWS, "", "Sites", "site,rooms,area", "north,3,9.5", "south,4,7.5"], "starts in row 8"),
        ([*["A line of the preamble"] * 9, HEADER, *ROWS], "9 rows above"),
        ([HEADER, *ROWS[:2], "ed,1,2,3,4,5,6,7", *ROWS[2:]], "Row 4"),
        ([f"{line},," for line in [HEADER, *ROWS]], "2 empty columns"),
        ([f",{line}" for line in [HEADER, *ROWS]], "1 empty column"),
        ([HEADER, *(f"{line}," for line in ROWS)], "1 empty column"),
        ([line.replace(",", " , ") for line in [HEADER, *ROWS]], "Spaces"),
        ([f"| {line.replace(',', ' | ')} |" for line in [HEADER, "---,---,---", *ROWS]], "---"),
    ],
)
def test_what_is_not_data_is_left_out_and_named(lines, noted):
    table = read(*lines)
    pd.testing.assert_frame_equal(table.frame, CLEAN)
    assert noted in notes(table)


@pytest.mark.parametrize("separator", [";", "\t", "|", " ", "    "])
def test_other_separators(separator):
    table = read(*(line.replace(",", separator) for line in [HEADER, *ROWS]))
    pd.testing.assert_frame_equal(table.frame, CLEAN)


def test_an_extra_cell_far_down_costs_only_its_row():
    table = read("x,y", *(f"{i},{i}" for i in range(500)), "1,2,3,4,5,6", "7,8,,,,,")
    assert table.frame.shape == (501, 2)
    assert "Row 502" in str(table.doubts[0])


@pytest.mark.parametrize(
    "lines",
    [
        ["phase,ms", *[f"{phase},{ms}" for phase, ms in [("dns", 1), ("wait", 2), ("total", 3)] * 4]],
        ["company,sales", "Shell,380", "Total,250", "BP,240", "Eni,130"],
        ["rating,votes", "Good,30", "Poor,5", "Average,9"],
        ["type,name,count", "GET,/a,10", "GET,/b,20", ",Aggregated,30"],
        ["name,score", "ann,1", "bob,2", "cy,"],
        ["name,score", "ann,", "bob,2", "cy,3"],
        ["name,score", "ann,N/A", "bob,2", "cy,3"],
        ["name,score", "ann,absent", "bob,2", "cy,3", "di,4"],
        ["colour,count", "#ff0000,1", "#00ff00,2"],
        ["#,name", "1,ann", "2,bob"],
        ["epoch,step,train,valid", "0,9,0.5,", "0,9,,0.6", "1,,,", "1,19,,0.4"],
        ["address", "12 Main St", "5 High Road"],
        ["took", "1m30s", "2.5s", "300ms"],
        ["city", "New York", "San Jose", "city", "Ha Noi"],
        ["first,last", "Ann,", "Bob,Lee", "Cy,Ng"],
    ],
)
def test_data_that_resembles_a_stray_row_stays(lines):
    table = read(*lines)
    assert list(table.frame.columns) == lines[0].split(",")
    assert len(table.frame) == len(lines) - 1


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (["12", "15", "11"], [12]),
        (["12,5", "13,25", "9"], [12.5]),
        (["120 ms", "130 ms"], [120]),
        (["1,2,3", "4,5,6"], [1, 2, 3]),
        (["a,1.5", "b,2.5", "c,3.5"], ["a", 1.5]),
        (["1.5 2.5", "3.5 4.5"], [1.5, 2.5]),
        (["0 0", "0.5 0.25", "1.5 2.25"], [0, 0]),
        (["5"], [5]),
    ],
)
def test_without_a_header_the_first_row_is_data(lines, first):
    table = read(*lines)
    assert not table.has_header
    assert len(table.frame) == len(lines)
    assert table.frame.iloc[0].tolist() == first
    assert table.frame.columns[0] == "Column 1"


def test_without_a_header_empty_columns_keep_their_places():
    rows = [
        f"{1700000000000000000 + i},200,{1500000 + i},0,12,,aGk=,,{i},GET,http://x/,e30=" for i in range(5)
    ]
    frame = read(*rows).frame
    assert frame.shape == (5, 12)
    assert frame["Column 1"][1] == 1700000000000000001
    assert frame["Column 6"].isna().all()


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (["country,2023,2024", "VN,5.1,7.1", "TH,2.0,2.5"], ["country", "2023", "2024"]),
        (["0,1,2", "0.5,0.1,7", "0.2,0.3,9"], ["0", "1", "2"]),
        (["name,n,50%,99%", "a,1,3,9", "b,2,4,8"], ["name", "n", "50%", "99%"]),
        (["name,50%,99.9%", "a,3,9", "b,4,8"], ["name", "50%", "99.9%"]),
        (["model,1,5,10", "a,0.3,0.5,0.6", "b,0.4,0.7,0.8"], ["model", "1", "5", "10"]),
        ([",x", "0,1.5", "1,2.5"], ["Column 1", "x"]),
        (["x,x,x (2),", "1,2,3,4", "5,6,7,8"], ["x", "x (3)", "x (2)", "Column 4"]),
        (["Old,,New,", "x,y,x,y", "1,2,3,4", "5,6,7,8"], ["Old x", "Old y", "New x", "New y"]),
        (["# x,y", "1,2", "3,4.5"], ["x", "y"]),
        (["# of users,site", "1,a", "3,b"], ["# of users", "site"]),
        (["Source:,n", "web,1", "app,2"], ["Source:", "n"]),
        (["# x y", "1 2", "3 4"], ["x", "y"]),
        (['"a" "b c"', '"1" 2.5 3', '"2" 4.5 5'], ["Column 1", "a", "b c"]),
        (["Timings", "", "ms", "12", "15", "11"], ["ms"]),
        (["response time", "120 ms", "130 ms"], ["response time"]),
        (["value", "12,5", "7,25"], ["value"]),
        (["a,b", "12,5", "7,25"], ["a", "b"]),
        (["giá;số lượng", "12,5;3", "7,25;4"], ["giá", "số lượng"]),
        (["price, net;count", "12,5;3", "7,25;4"], ["price, net", "count"]),
        (["a,b,c", "1,2", "3,4", "5,6,7"], ["a", "b", "c"]),
    ],
)
def test_names(lines, names):
    assert list(read(*lines).frame.columns) == names


def test_short_rows_are_padded_and_a_cut_row_is_dropped():
    padded = read(HEADER, ROWS[0], "bob,45", *ROWS[2:])
    assert padded.frame["score"].isna().tolist() == [False, True, False, False]
    assert "Row 3" in str(padded.doubts[0])
    cut = read_table("\n".join([HEADER, *ROWS, "ed,4"]).encode())
    pd.testing.assert_frame_equal(cut.frame, CLEAN)
    assert "ends in the middle" in str(cut.doubts[0])


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('"a, b"', "a, b"),
        ('"a\nb"', "a\nb"),
        ('"a ""b"""', 'a "b"'),
        ('5" nail', '5" nail'),
        (' "a, b"', "a, b"),
        (r'"a \"b\" c"', 'a "b" c'),
        ('"C:\\"', "C:\\"),
    ],
)
def test_quotation_marks(cell, text):
    assert read("n,text", f"1,{cell}", "2,z").frame["text"].tolist() == [text, "z"]


@pytest.mark.parametrize("later", ["3,c", '3,"c'])
def test_an_unclosed_quotation_is_named_and_can_be_read_as_text(later):
    lines = ["n,text", '1,"a', "2,b", later, "4,d"]
    with pytest.raises(InputError, match="line 2 never closes"):
        read(*lines)
    assert read(*lines, quotes=False).frame["n"].tolist() == [1, 2, 3, 4]


def test_overrides():
    assert read("1,2", "3,4", separator="comma").frame.shape == (2, 2)
    assert list(read("10,20,30", "1,2,3", header_row=1).frame.columns) == ["10", "20", "30"]
    assert read("a,b", "c,d", header_row=0).frame.shape == (2, 2)
    assert read("a:b", "1:2", separator=":").frame.iloc[0].tolist() == [1, 2]
    assert read("a,b", "c,d", separator="none").frame.shape == (1, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header_row": 99}, "Row 99"),
        ({"header_row": -1}, "cannot be the header"),
        ({"header_row": 5}, "no rows"),
        ({"separator": "::"}, "one plain character"),
        ({"decimal": ";"}, "point or a comma"),
        ({"encoding": "klingon"}, "known encoding"),
        ({"encoding": "hex"}, "known encoding"),
        ({"types": {"height": "number"}}, "no column “height”"),
        ({"types": {"age": "colour"}}, "not a column type"),
    ],
)
def test_a_bad_override_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        read(HEADER, *ROWS, **options)


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "<5 ms", "<b>x</b>", "[1]", "[[link]]", "{}", "* note"])
def test_a_first_heading_that_looks_like_another_format_is_a_heading(name):
    frame = pd.DataFrame({name: [1, 2, 3], "b": [4, 5, 6]})
    pd.testing.assert_frame_equal(read_table(frame.to_csv(index=False).encode()).frame, frame)


def test_a_long_file_is_never_cut_inside_a_quotation():
    rows = 100_000
    table = read_table(
        b"n,text\n" + b"".join(b'%d,"one\ntwo\nthree\nfour, five\nsix %d"\n' % (n, n) for n in range(rows))
    )
    assert table.frame["n"].tolist() == list(range(rows))
    assert table.frame["text"].tolist() == [f"one\ntwo\nthree\nfour, five\nsix {n}" for n in range(rows)]


def test_a_late_unclosed_quotation_is_named_by_its_line():
    with pytest.raises(InputError, match="line 600,002 never closes"):
        read_table(b"n,text\n" + b'1,"a b"\n' * 600_000 + b'2,"c\n3,d\n')


@pytest.mark.parametrize(
    "rows",
    [
        ["1,20", "2,25", "3,21,ok", "4,28,ok", "5,22,ok"],
        ["1700000001,20,ok", "1700000002,25,ok", "1700000003,21,ok", "1700000004,28,ok", "1700000005,22,ok"],
    ],
)
def test_a_field_that_the_header_lacks_does_not_shift_the_names(rows):
    table = read("request,latency", *rows)
    assert table.frame["latency"].tolist() == [20, 25, 21, 28, 22]
    assert "more cells than the header" in notes(table)


def test_rows_that_gain_a_field_late_are_kept():
    table = read("name,latency", *["a,20"] * 150, *["b,25,ok"] * 40)
    assert table.frame["latency"].tolist() == [20] * 150 + [25] * 40
    assert "40 rows have more cells" in notes(table)


def test_a_second_heading_above_one_respondent_is_left_out():
    table = read("V1,V2,V3,Q1", "ResponseID,StartDate,Finished,How was it?", "R_1,2024-05-01 08:00:00,1,4")
    assert table.frame["Q1"].tolist() == [4]
