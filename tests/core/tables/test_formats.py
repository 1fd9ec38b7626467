"""Every format gives the same table, and a file that cannot be read gets a sentence."""

import gzip
import io
import json
import unicodedata
import zipfile
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from stats_core import InputError, read_table

FRAME = pd.DataFrame(
    {
        "city": ["Hà Nội", "Đà Nẵng, VN", "Huế", None],
        "day": pd.to_datetime(["2025-01-13", "2025-02-01", "2025-03-28", "2025-04-09"]).as_unit("us"),
        "count": [1200, 7, -3, 35000],
        "rate": [0.125, 1.375, None, 2.625],
        "ok": [True, False, True, True],
        "code": ["007", "012", "345", "100"],
    }
)
CSV = FRAME.to_csv(index=False)


def saved(write, **options):
    buffer = io.BytesIO()
    write(buffer, index=False, **options)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_parquet(table):
    buffer = io.BytesIO()
    parquet.write_table(table, buffer)
    return buffer.getvalue()


def as_json(orient, **options):
    return FRAME.to_json(orient=orient, date_format="iso", **options).encode()


FILES = {
    "csv": CSV.encode,
    "bom": lambda: CSV.encode("utf-8-sig"),
    "utf-16": lambda: CSV.encode("utf-16"),
    "utf-16 with no mark": lambda: CSV.encode("utf-16-le"),
    "separate accents": lambda: unicodedata.normalize("NFD", CSV).encode(),
    "cp1258": lambda: (
        CSV.replace("ộ", "ô\u0323").replace("ẵ", "ă\u0303").replace("ế", "ê\u0301").encode("cp1258")
    ),
    "crlf": lambda: CSV.replace("\n", "\r\n").encode(),
    "cr": lambda: CSV.replace("\n", "\r").encode(),
    "padding": lambda: CSV.replace("Huế", "Huế\0").encode(),
    "pasted": lambda: FRAME.to_csv(index=False, sep="\t").strip().encode(),
    "gzip": lambda: gzip.compress(CSV.encode()),
    "zip": lambda: zipped(data=CSV),
    "xlsx": lambda: saved(FRAME.to_excel, engine="openpyxl"),
    "xlsx off the corner": lambda: saved(FRAME.to_excel, engine="openpyxl", startrow=3, startcol=2),
    "ods": lambda: saved(FRAME.to_excel, engine="odf"),
    "parquet": lambda: saved(FRAME.to_parquet),
    "json records": lambda: as_json("records", indent=2),
    "json columns": lambda: as_json("columns"),
    "json split": lambda: as_json("split"),
    "json under a key": lambda: b'{"version": 1, "data": {"rows": %b}}' % as_json("records"),
    "json in a fence": lambda: b"```json\n%b\n```\n" % as_json("records"),
    "json lines": lambda: as_json("records", lines=True),
    "gzip of json lines": lambda: gzip.compress(as_json("records", lines=True)),
    "xml children": lambda: saved(FRAME.to_xml, parser="etree"),
    "xml attributes": lambda: saved(FRAME.to_xml, parser="etree", attr_cols=list(FRAME.columns)),
}


@pytest.mark.parametrize("form", FILES)
def test_every_format_gives_the_same_table(form):
    pd.testing.assert_frame_equal(read_table(FILES[form](), name="any.txt").frame, FRAME)


def test_a_path_is_read(tmp_path):
    (tmp_path / "run.log").write_text(CSV, "utf-8")
    pd.testing.assert_frame_equal(read_table(tmp_path / "run.log").frame, FRAME)
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path)


def test_windows_text_is_named_and_another_encoding_can_be_given():
    table = read_table("name,price\nCafé Müller,£5\nZoë,£7".encode("cp1252"))
    assert table.frame["name"].tolist() == ["Café Müller", "Zoë"]
    assert "cp1252" in str(table.notes[0])
    assert read_table("city\nМосква".encode("cp1251"), encoding="cp1251").frame["city"][0] == "Москва"


def test_a_byte_that_windows_leaves_undefined_does_not_cost_the_file():
    assert read_table(b"name,n\nCaf\xe9,1\nodd \x81,2").frame["name"][0] == "Café"


@pytest.mark.parametrize("cell", ["5 €", "it’s", "a – b", "“x”", "Œuvre", "été…"])
def test_the_signs_that_only_windows_has_are_kept(cell):
    text = "note,n\n" + "plain words,1\n" * 30_000 + f"{cell},2\n"
    assert read_table(text.encode("cp1252")).frame["note"].iloc[-1] == cell
    assert read_table(f"note,n\nplain,1\n{cell},2\n".encode("cp1252")).frame["note"].iloc[-1] == cell


def test_sheets():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame({"Read me": []}).to_excel(book, sheet_name="Cover", index=False)
        FRAME.to_excel(book, sheet_name="Orders", index=False, startrow=2)
        FRAME[["count"]].to_excel(book, sheet_name="Counts", index=False)
    table = read_table(buffer.getvalue())
    assert (table.reading.sheet, table.reading.header_row) == ("Orders", 3)
    assert table.reading.sheets == ("Cover", "Orders", "Counts")
    assert "2 other sheets" in str(table.notes[0])
    assert list(read_table(buffer.getvalue(), sheet="Counts").frame.columns) == ["count"]
    with pytest.raises(InputError, match="no sheet “Nope”"):
        read_table(buffer.getvalue(), sheet="Nope")


def test_a_stored_number_is_never_in_doubt():
    assert not read_table(FILES["xlsx"]()).doubts
    assert not read_table(FILES["json lines"]()).doubts


def test_nested_fields_are_flattened_and_lists_are_text():
    lines = [{"a": {"b": 1, "c": {"d": "x"}}, "tags": ["p", 2]}, {"a": None, "late": 1.5}]
    frame = read_table("\n".join(map(json.dumps, lines)).encode()).frame
    assert list(frame.columns) == ["a.b", "a.c.d", "tags", "late"]
    assert json.loads(frame["tags"][0]) == ["p", 2]
    assert frame["late"].isna().tolist() == [True, False]


def test_a_field_that_first_appears_late_keeps_its_rows():
    lines = ['{"a": 1}'] * 12_000 + ['{"a": 2.5, "b": "x"}']
    frame = read_table("\n".join(lines).encode()).frame
    assert frame.iloc[-1].tolist() == [2.5, "x"]
    assert frame["b"].count() == 1


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("[1.5, 2.5]", {"value": [1.5, 2.5]}),
        ('[["a", "b"], [1, 2], [3, 4]]', {"a": [1, 3], "b": [2, 4]}),
        ('{"loss": [0.9, 0.5], "val_loss": [1.0, 0.7]}', {"loss": [0.9, 0.5], "val_loss": [1.0, 0.7]}),
        ('{"a": {"acc": 0.5}, "b": {"acc": 0.7}}', {"key": ["a", "b"], "acc": [0.5, 0.7]}),
        ('{"a": 1, "b": "x"}\n', {"a": [1], "b": ["x"]}),
        ('[{"id": 12345678901234567890123}]', {"id": ["12345678901234567890123"]}),
        ('[{"text": "half \\ud83d"}]', {"text": ["half ?"]}),
        ("[s],[m]\n1,2\n", {"[s]": [1], "[m]": [2]}),
    ],
)
def test_other_shapes_of_json(text, columns):
    assert read_table(text.encode()).frame.to_dict("list") == columns


def test_a_broken_json_line_costs_only_itself():
    table = read_table(b'{"a": 1}\n{"a": 2}\n{"a": ')
    assert table.frame["a"].tolist() == [1, 2]
    assert "Line 3" in str(table.doubts[0])


def test_only_top_level_xml_records_are_rows():
    text = b"""<?xml version="1.0"?><testResults>
      <sample t="30" lb="page"><httpSample t="10" lb="part"/><httpSample t="20" lb="part"/></sample>
      <httpSample t="5" lb="ping"><assertionResult><failure>false</failure></assertionResult></httpSample>
    </testResults>"""
    assert read_table(text).frame.to_dict("list") == {"t": [30, 5], "lb": ["page", "ping"]}


def test_parquet_types():
    table = pa.table(
        {
            "price": [Decimal("1.50"), None],
            "inner": [{"a": 1}, {"a": 2}],
            "items": [[1, 2], []],
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "took": pa.array([5, 7], pa.duration("ms")),
            "kind": pa.array(["x", "y"]).dictionary_encode(),
            "flag": [True, None],
        }
    )
    read = read_table(as_parquet(table))
    assert read.frame.iloc[0].tolist() == [1.5, 1, "[1, 2]", str(2**63 + 1), 5, "x", True]
    assert read.units == {"took": "ms"}


def with_password():
    archive = bytearray(zipped(data=CSV))
    archive[archive.index(b"PK\x01\x02") + 8] |= 1
    return bytes(archive)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "empty"),
        (lambda: b" \n\n", "empty"),
        (lambda: b",,\n,,\n", "empty"),
        (lambda: b"[]", "empty"),
        (lambda: b"a,b\n", "no rows"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor"),
        (lambda: b"<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        (lambda: FILES["gzip"]()[:-20], "cut short"),
        (lambda: FILES["xlsx"]()[:-200], "cut short"),
        (lambda: FILES["parquet"]()[:-200], "cut short"),
        (lambda: FILES["json records"]()[:-20], "cut short"),
        (lambda: FILES["xml children"]()[:-20], "cut short"),
        (with_password, "password"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (lambda: zipped(**{"content.xml": "?", "META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        (lambda: b'<!DOCTYPE r [<!ENTITY a "aaaa">]><r><s t="&a;"/></r>', "entities"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_sentence(make, cause):
    with pytest.raises(InputError, match=cause):
        read_table(make())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_in_the_last_of_many_rows_is_read(encoding):
    text = "name,n\n" + "plain,1\n" * 600_000 + "Zoë,2\n"
    assert read_table(text.encode(encoding)).frame["name"].iloc[-1] == "Zoë"


def test_broken_json_lines_are_found_among_many():
    lines = [f'{{"n": {n}}}' for n in range(5000)]
    lines[2500], lines[4000] = '{"n": ', "1, 2"
    table = read_table("\n".join(lines).encode())
    assert table.frame["n"].tolist() == [n for n in range(5000) if n not in (2500, 4000)]
    assert "2 lines are not valid JSON and were left out, from line 2,501" in str(table.doubts[0])


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_a_tiny_parquet_file_is_read_and_its_empty_text_is_blank(kind):
    nested = pa.StructArray.from_arrays([pa.array(["a", ""], kind)], ["b"])
    frame = read_table(as_parquet(pa.table({"a": pa.array(["a", ""], kind), "in": nested}))).frame
    assert frame.isna().to_numpy().tolist() == [[False, False], [True, True]]
