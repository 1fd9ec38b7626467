import gc
import gzip
import weakref

import pytest

from signal_or_noise import classroom
from signal_or_noise.web import data_file
from stats_core import read_table
from tests.support import HOSTILE_NAMES, Visit

LINES = [f"{'ab'[n % 2]};{n + 1}.{n:03};{n};2025-01-{n % 28 + 1:02}" for n in range(40)]
TIMES = ("times.csv", "\n".join(["host;latency_ms;size;day", *LINES]).encode())


def loaded(visit):
    return [file.dataset for file in data_file.files_in(visit.workspace).values()]


def test_it_opens_on_an_example_whose_reading_can_be_changed():
    visit = Visit("data")
    assert visit.verdict == "The table has 600 rows and 8 columns."
    assert "with the header in row 3" in visit.text
    assert "“Items” runs from 1 to" in visit.set(view="column").verdict
    assert "“City” is “Hà Nội”" in visit.set(column="City").verdict
    assert "one cell on each line" in visit.set(separator="none").text


def test_overrides_and_filters_reach_the_code_and_every_page(tmp_path, monkeypatch):
    visit = Visit("data").upload(TIMES)
    assert "1 thing to check" in visit.verdict
    keys = {loaded(visit)[0].key}
    for change in (
        {"decimal": ","},
        {"retype": ["size"], "type": "text"},
        {"filter": ["host"], "values": ["a"]},
    ):
        keys.add(loaded(visit.set(**change))[0].key)
    assert len(keys) == 4
    (data,) = loaded(visit)
    assert data.frame["latency_ms"].tolist()[:2] == [1000, 3002]
    monkeypatch.chdir(tmp_path)
    (tmp_path / TIMES[0]).write_bytes(TIMES[1])
    assert eval(data.code, {"read_table": read_table}).frame.equals(data.frame)
    monkeypatch.undo()
    for page in ("latency", "correlation", "data"):
        assert "“host” is “a”: 20 of 40" in visit.go(page).text
    next(button for button in visit.go("latency").app.button if "all rows" in button.label).click()
    assert "Filtered" not in visit.run().text
    assert "40 rows" in visit.go("data").verdict


def test_ranges_of_numbers_and_days():
    visit = Visit("data").upload(TIMES).set(filter=["size", "day"], least=10.0, to="2025-01-12")
    assert "14 rows" in visit.verdict
    assert "cannot be compared" in visit.set(to="soon").text
    assert "No row is left" in visit.set(to="2020-01-01").text
    assert "14 rows" in visit.verdict


def test_a_bad_file_or_override_loses_nothing():
    visit = Visit("data").upload(TIMES, ("empty.csv", b""))
    assert "“empty.csv”: The file is empty." in visit.text
    assert "40 rows" in visit.verdict
    assert "Row 50 is empty" in visit.set(header_row="50").text
    assert "40 rows" in visit.verdict
    assert "41 rows" in visit.set(header_row="0").verdict


def test_an_override_can_mend_a_file_that_was_refused():
    visit = Visit("data").upload(("quote.csv", b'n,text\n1,"a\n2,b\n'))
    assert "never closes" in visit.verdict
    assert "2 rows" in visit.set(quotes=True).verdict


def test_a_file_is_parsed_once_and_freed_when_removed(monkeypatch):
    parsed = []
    monkeypatch.setattr(
        data_file,
        "read_table",
        lambda content, **options: parsed.append(content) or read_table(content, **options),
    )
    visit = (
        Visit("data")
        .upload(TIMES)
        .set(view="column", filter=["host"], values=["b"])
        .go("correlation")
        .go("data")
    )
    assert parsed.count(TIMES[1]) == 1
    table = weakref.ref(loaded(visit)[0].table)
    assert "“Items”" in visit.upload().verdict
    gc.collect()
    assert table() is None


def test_pasted_cells():
    visit = Visit("data")
    visit.app.text_area("pasted_cells").set_value("\t".join(HOSTILE_NAMES[:2]) + "\n1,5\t2\n3,5\t4")
    next(button for button in visit.app.button if "these cells" in button.label).click()
    assert "2 rows and 2 columns" in visit.run().verdict
    assert HOSTILE_NAMES[1] in visit.text
    next(button for button in visit.app.button if "Remove" in button.label).click()
    visit.run().app.button("delete-file").click()
    assert "600 rows" in visit.run().verdict


def test_files_with_one_name_are_told_apart():
    visit = Visit("data").upload(("a.csv", b"x\n1"), ("a.csv", b"x\n2"))
    assert [data.name for data in loaded(visit)] == ["a.csv", "a.csv (2)"]


def test_the_classroom_has_lower_limits(monkeypatch):
    monkeypatch.setenv(classroom.ADDRESS_VARIABLE, "http://127.0.0.1:8501")
    visit = Visit("data").upload(
        ("big.gz", gzip.compress(b"1\n" * 2**20) * 40), *[(f"{n}.csv", TIMES[1]) for n in range(3)]
    )
    assert "unpacks to more than the limit of 60 MB" in visit.text
    assert "3 files at a time" in visit.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("timeStamp,elapsed,label,success\n" + "1736762400000,12,home,true\n" * 9, "load test"),
        (
            "user_id,variant,converted\n"
            + "".join(f"{n},{('control', 'test')[n % 2]},{n % 3 // 2}\n" for n in range(60)),
            "experiment",
        ),
        ("epoch,loss,val_loss\n" + "".join(f"{n},{1 / n},{2 / n}\n" for n in range(1, 12)), "training log"),
    ],
)
def test_links_to_the_pages_that_suit_a_file(content, words):
    visit = Visit("data").upload(("file.csv", content.encode()))
    suggested = [
        link.proto.label for link in visit.app.main.get("page_link") if "looks like" in link.proto.label
    ]
    assert len(suggested) == 1
    assert words in suggested[0]


RATINGS = "\n".join(
    ["rating,spend", *(f"{99 if at < 4 else at % 5 + 1},{at * 7 % 60 + 50}" for at in range(60))]
)


def test_an_answer_about_a_code_holds_on_every_page_and_only_for_its_column():
    asked = Visit("correlation").upload(("ratings.csv", RATINGS.encode()))
    assert "n = 56" in asked.confirm().text
    data = Visit("data", person=asked.person)
    assert "99 counted as a missing value in 4 cells of “rating”." in data.text
    assert "may stand for" in data.click("Forget my answers about codes").text
    assert "may stand for" not in data.click("No, it is real").text
    assert "n = 60" in Visit("correlation", person=asked.person).text


def test_a_column_shows_its_mean_and_standard_deviation():
    text = Visit("data", view="column").upload(("heights.csv", b"height\n160\n170\n180\n174\n")).text
    assert "Mean 171 Standard deviation 8.406" in text
