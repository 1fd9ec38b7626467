import os
import sqlite3
import time

import pandas as pd
import psutil
import pytest

from signal_or_noise.export.document import report_html
from signal_or_noise.export.text import report_markdown
from signal_or_noise.language import translator
from signal_or_noise.web import data_file, keeping
from signal_or_noise.workspace import budget, settings, spaces
from signal_or_noise.workspace.access import OWNER
from signal_or_noise.workspace.results import results
from signal_or_noise.workspace.store import Store, StoreError
from stats_core import prepare
from stats_core.messages import msg
from tests.support import Visit, harmful_test

EXAMPLE = "Example data, not yours"
REQUEST = "not in your workspace"
WORDS = b"text\n" + (b"word " * 200 + b"\n") * 1500
OTHER = ("other.csv", b"x,y\n" + b"".join(b"%d,%d\n" % (n * 7 % 11, n * 5 % 13) for n in range(30)))


def restart():
    for person in spaces._open:
        results.forget(person)
    spaces._open.clear()


def reloaded(visit, page):
    return Visit(page, person=visit.person, **visit.link)


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def files(visit):
    return list(data_file.files_in(visit.workspace).values())


def test_a_file_with_its_override_and_filter_outlasts_a_reload_and_a_restart(home):
    visit = Visit("data", person=OWNER).upload(harmful_test())
    visit.set(decimal=".", filter=["country"], values=["VN"]).go("ab", view="file")
    verdict = visit.verdict
    assert verdict.startswith("Harmful")
    assert EXAMPLE not in visit.text
    assert str(home) in visit.text
    assert reloaded(visit, "ab").verdict == verdict
    restart()
    assert Visit("data", person=OWNER).controls()["decimal"].value == "."
    assert reloaded(visit, "ab").verdict == verdict
    assert "“country” is “VN”" in reloaded(visit, "ab").text


def test_a_link_to_a_result_asks_for_its_file_and_then_gives_that_result(home):
    visit = Visit("ab", person=OWNER, view="file", alpha=1).upload(harmful_test())
    other = Visit("ab", **visit.link)
    assert REQUEST in other.verdict
    assert "checkout" not in other.text + str(other.link)
    assert REQUEST in other.run().verdict
    assert other.upload(harmful_test()).verdict == visit.verdict
    assert EXAMPLE in Visit("ab", **visit.link).click("Show an example").text


def test_a_visitors_work_stays_in_memory_for_hours(home):
    visit = Visit("ab", view="file").upload(harmful_test())
    assert "kept in the app’s memory" in visit.text
    assert b"checkout" not in on_disk(home)
    spaces.close_idle()
    assert reloaded(visit, "ab").verdict == visit.verdict
    visit.workspace.seen = time.monotonic() - settings.VISITOR_HOURS * 3600 - 1
    spaces.close_idle()
    assert REQUEST in visit.run().verdict


def test_a_host_can_keep_visitors_work_on_disk(home, monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_STORAGE", "disk")
    visit = Visit("ab", view="file").upload(harmful_test())
    restart()
    assert reloaded(visit, "ab").verdict == visit.verdict
    assert REQUEST in Visit("ab", **visit.link).verdict


def test_visitors_on_disk_have_a_limit_each_and_in_all(home, monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_STORAGE", "disk")
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_MB", "4")
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_DISK_MB", "2.5")
    visit = Visit("data").upload(("a.csv", WORDS), ("b.csv", WORDS))
    assert "“b.csv”: Your files and findings may take 2 MB" in visit.text
    restart()
    assert "no room for more files" in Visit("data").upload(("c.csv", WORDS)).text
    assert "1,500 rows" in Visit("data", person=OWNER).upload(("c.csv", WORDS)).verdict


def test_only_the_work_of_a_visitor_who_stays_away_expires(home, monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_STORAGE", "disk")
    gone, recent, back = (Visit("data").upload(OTHER).person for _ in range(3))
    restart()
    for person, days in ((gone, 31), (recent, 29), (back, 31)):
        os.utime(home / "visitors" / person.id, (time.time() - days * 24 * 3600,) * 2)
    spaces.workspace_of(back)
    for _ in range(2):
        spaces.delete_expired()
        restart()
    assert {folder.name for folder in home.glob("visitors/*")} == {recent.id, back.id}


@pytest.mark.parametrize(("limit", "binds"), [("536870912", True), ("max", False), (str(2**63), False)])
def test_the_memory_budget_keeps_to_a_containers_limit(tmp_path, monkeypatch, limit, binds):
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr(budget, "CONTAINER_LIMITS", (tmp_path / "absent", tmp_path / "limit"))
    monkeypatch.setattr(budget, "machine_memory", budget.machine_memory.__wrapped__)
    assert budget.in_all().memory == (2**28 if binds else psutil.virtual_memory().total // 2)


def test_removing_a_file_deletes_it_and_what_was_said_about_it(home):
    visit = Visit("data", person=OWNER).upload(harmful_test()).set(filter=["country"], values=["VN"])
    assert b"country" in on_disk(home)
    second_tab = reloaded(visit, "data")
    assert EXAMPLE in visit.upload().text
    assert b"country" not in on_disk(home)
    assert b"checkout" not in on_disk(home)
    assert REQUEST in second_tab.run().verdict


def test_one_file_is_current_on_every_page_and_a_bad_one_never_takes_over():
    visit = Visit("data").upload(harmful_test(), OTHER)
    first, _ = files(visit)
    visit.set(example=first.key).add(("empty.csv", b""))
    assert "“empty.csv”: The file is empty." in visit.text
    assert visit.go("ab", view="file").verdict.startswith("Harmful")
    assert Visit("ab", person=visit.person, view="file").verdict == visit.verdict


def test_two_tabs_keep_their_own_files():
    one = Visit("data").upload(harmful_test())
    verdict = one.verdict
    assert "30 rows" in reloaded(one, "data").add(OTHER).verdict
    assert one.run().verdict == verdict == reloaded(one, "data").verdict


def test_a_link_to_an_example_gives_that_example_until_a_file_is_added():
    example = Visit("ab", view="file")
    visit = Visit("data").upload(OTHER).go("ab", **example.link)
    assert visit.verdict == example.verdict
    assert visit.add(harmful_test()).verdict.startswith("Harmful")
    assert reloaded(visit, "ab").verdict == visit.verdict


def test_a_pages_choices_wait_for_the_next_visit_but_never_change_a_link(home):
    link = Visit("ab").link
    Visit("ab", person=OWNER).set(rate=12.0, lang="vi")
    restart()
    assert Visit("ab", person=OWNER).link["rate"] == "12"
    assert Visit("home", person=OWNER).link["lang"] == "vi"
    del link["rate"]
    assert Visit("ab", person=OWNER, **link).link["rate"] == "5"


def test_an_example_is_marked_in_every_export(monkeypatch):
    reports = []
    monkeypatch.setattr(keeping, "export_menu", reports.append)
    visit = Visit("ab", view="file")
    for marked in (True, False):
        outputs = (visit.text, report_html(reports[-1], "en"), report_markdown(reports[-1], translator("en")))
        assert [EXAMPLE in each for each in outputs] == [marked] * 3
        visit.upload(harmful_test())


def test_steps_are_kept_and_hold_on_to_the_files_that_they_need(home):
    visit = Visit("data", person=OWNER).upload(("more.csv", OTHER[1]), OTHER)
    more, other = files(visit)
    other.set_steps([prepare.Drop(columns=("absent",))])
    assert other.steps_problem and not other.steps
    other.set_steps([prepare.Stack(tables=("more.csv",))])
    restart()
    visit = Visit("data", person=OWNER)
    assert "60 rows" in visit.verdict
    assert "Undo that step first" in visit.remove(more.key).text
    assert "60 rows" in visit.verdict


def test_a_large_table_comes_back_from_its_snapshot_as_it_was(home, monkeypatch):
    monkeypatch.setattr(data_file, "_SNAPSHOT_CELLS", 0)
    lines = [
        f"{n:03};{n},5 ms;13.01.2025 0{n % 9}:00;{'yes' if n % 3 else ''};-999;{n}" for n in range(1, 40)
    ]
    content = "\n".join(["Report", "id;time;at;ok;code;n", *lines, "Total;;;;;780"]).encode()
    visit = Visit("data", person=OWNER).upload(("odd.csv", content))
    before, deadline = files(visit)[0].dataset.table, time.monotonic() + 20
    while not visit.workspace.items("snapshots"):
        assert time.monotonic() < deadline
    restart()
    monkeypatch.setattr(data_file, "read_table", None)
    data_file.restore_current()
    monkeypatch.setattr(data_file.snapshots, "load", None)
    assert Visit("data", person=OWNER).text == visit.run().text
    after = files(visit)[0].dataset.table
    pd.testing.assert_frame_equal(after.frame, before.frame)
    assert (after.notes, after.units, after.reading) == (before.notes, before.units, before.reading)
    visit.upload()
    assert not list(home.glob("workspace/files/*"))


def test_with_a_full_disk_work_goes_on_and_the_page_says_that_it_is_not_saved(home, monkeypatch):
    visit, put = Visit("ab", person=OWNER, view="file"), Store.put

    def full(store, *arguments):
        if store.folder:
            raise StoreError(msg("No rows."))
        put(store, *arguments)

    monkeypatch.setattr(Store, "put", full)
    assert visit.upload(harmful_test()).verdict.startswith("Harmful")
    assert "is not saved" in visit.text


@pytest.mark.parametrize("fault", ["newer release", "not a database"])
def test_a_workspace_that_cannot_be_opened_is_left_untouched(home, fault):
    Visit("data", person=OWNER).upload(OTHER)
    restart()
    if fault == "newer release":
        sqlite3.connect(home / "workspace/workspace.sqlite").execute("PRAGMA user_version = 99").close()
    else:
        (home / "workspace/workspace.sqlite").write_bytes(b"garbage " * 500)
    before = on_disk(home)
    visit = Visit("ab", person=OWNER, view="file").upload(harmful_test())
    assert fault in visit.text
    assert visit.verdict.startswith("Harmful")
    assert on_disk(home) == before


def test_an_upload_past_the_budget_is_refused_with_a_sentence(home, monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_MB", "4")
    monkeypatch.setenv("SIGNAL_OR_NOISE_MEMORY_MB", "3.5")
    visit = Visit("data").upload(("a.csv", WORDS), ("b.csv", WORDS))
    assert "“b.csv”: Your files and findings may take 2 MB" in visit.text
    assert "1,500 rows" in visit.verdict
    assert "no room for more files" in Visit("data").upload(("c.csv", WORDS)).text


def weekly(name, rows):
    lines = [f"{('red', 'blue')[n % 2]},{int(n // 2 % 10 < 3 - n % 2)}" for n in range(rows)]
    return name, "\n".join(["variant,converted", *lines]).encode()


def test_the_next_file_with_the_same_columns_needs_no_questions_and_says_why(home):
    visit = Visit("ab", person=OWNER, view="file").upload(weekly("week-1.csv", 2000))
    assert "control" in visit.questions
    first = visit.confirm(control="red").verdict
    restart()
    visit = Visit("ab", person=OWNER, view="file").add(weekly("week-2.csv", 3000))
    assert visit.verdict.startswith("Harmful")
    assert "Your answers for week-1.csv are used again" in visit.text
    assert visit.click("Start afresh").confirm(control="blue").verdict.startswith("Ship")
    assert visit.set(example=files(visit)[0].key).verdict == first
    assert Visit("ab", view="file").upload(weekly("week-2.csv", 3000)).questions


def test_a_filter_on_one_of_two_files_shows_beside_the_verdict():
    def run(name):
        lines = (f"{('/a', '/b')[n % 2]},{100 + n * 37 % 50 + 200 * (n % 2)}" for n in range(400))
        return name, "\n".join(["endpoint,latency_ms", *lines]).encode()

    visit = Visit("data").upload(run("before.csv"), run("after.csv")).set(filter=["endpoint"], values=["/b"])
    visit.go("latency", view="compare")
    while visit.questions:
        assert "“after.csv”: Filtered" in visit.text
        visit.confirm()
    assert "“after.csv”: Filtered" in visit.text
    assert "does not apply to before.csv" in visit.text
    assert "Filtered" not in visit.click("Use all rows").text
